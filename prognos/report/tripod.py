"""The items of TRIPOD+AI (Collins and others, BMJ 2024;385:e078378), paraphrased, with what a run can answer."""

from collections.abc import Mapping

import pandas as pd

from prognos.evaluation.appraisal import MODEL
from prognos.evaluation.context import Context
from prognos.search.plan import LOGISTIC
from prognos.stats.metrics import METRICS

FILLED, PARTLY, AUTHOR = "Filled from the run", "Author to complete", "Author to write"
_ITEMS = {
    "1": "A title that names the model's purpose, population and outcome",
    "2": "An abstract",
    "3a": "The clinical setting, the need for a model, and existing ones",
    "3b": "For whom and what the model is meant, where in their care, and who will use it",
    "3c": "Known inequalities in health between groups",
    "4": "The aim: development, validation or both",
    "5a": "Where the data came from, why, and whom they represent",
    "5b": "When patients were recruited and followed",
    "6a": "The setting and its centres",
    "6b": "Who was eligible",
    "6c": "Treatments, and how they were handled",
    "7": "Cleaning and checking of the data, and whether it differed between groups",
    "8a": "The outcome, its horizon, and how it was ascertained",
    "8b": "Who judged the outcome, if it took judgement",
    "8c": "Blinding of the outcome's assessment",
    "9a": "How the candidate predictors were chosen",
    "9b": "Each predictor's definition, timing and blinding",
    "9c": "Who judged the predictors, if they took judgement",
    "10": "Why the sample is large enough",
    "11": "Missing data",
    "12a": "How the data were divided and used",
    "12b": "Coding and transformation of predictors",
    "12c": "The kind of model, its building, tuning and internal validation",
    "12d": "Differences between centres",
    "12e": "Measures and plots of performance",
    "12f": "Any updating after the evaluation",
    "12g": "How the evaluated risks were calculated",
    "13": "Any correction of class imbalance",
    "14": "What was done about fairness",
    "15": "The model's output and thresholds",
    "16": "How development and evaluation data differ in design",
    "17": "Ethical approval and consent",
    "18a": "Funding, and the funders' role",
    "18b": "Competing interests",
    "18c": "Where the study's protocol is",
    "18d": "Registration of the study",
    "18e": "Access to the data",
    "18f": "Access to the code",
    "19": "Involvement of patients and the public",
    "20a": "The flow of patients, their events and follow-up",
    "20b": "The patients' characteristics",
    "20c": "Evaluation patients beside development patients",
    "21": "Patients and events in each analysis",
    "22": "The model in full, so that others can use it",
    "23a": "Performance with intervals, overall and in subgroups",
    "23b": "Performance across centres",
    "24": "Results of any updating",
    "25": "What the results mean, with fairness and earlier studies in mind",
    "26": "Limitations",
    "27a": "What to do with poor or missing inputs in use",
    "27b": "What users must do and know",
    "27c": "Next steps for research",
}


def checklist(context: Context, methods: Mapping[str, str]) -> pd.DataFrame:
    answers = {item: (PARTLY, text) for item, text in _begun(context, methods).items()}
    answers |= {item: (FILLED, text) for item, text in _answered(context, methods).items()}
    rows = [(item, topic, *answers.get(item, (AUTHOR, ""))) for item, topic in _ITEMS.items()]
    return pd.DataFrame(rows, columns=["Item", "Topic", "Status", "From this run"])


def _answered(context: Context, methods: Mapping[str, str]) -> dict[str, str]:
    unchanged = "This run did not update the model in the light of its test patients."
    return {
        "4": f"Development and internal validation of a model for {context.model.question.text}.",
        "11": methods["missing"],
        "12a": methods["evaluation"],
        "12c": f"{methods['search']} Item 12a gives the internal validation.",
        "12e": f"{methods['measures']} The report has ROC, precision-recall, calibration and decision curves.",
        "12f": unchanged,
        "12g": "Each test patient's risk came from the model that the split's training patients fitted and chose.",
        "13": methods["imbalance"],
        "15": methods["threshold"],
        "16": f"Both came from one cohort, with the same definitions, and were split ({context.assessment.text}).",
        "23a": f"{_performance(context)} The chapters from discrimination to subgroups give the rest.",
        "24": unchanged,
    }


def _begun(context: Context, methods: Mapping[str, str]) -> dict[str, str]:
    study, validation = context.study, context.validation
    which = "the registered model" if context.assessment.chosen.name == LOGISTIC else "the logistic baseline"
    timing = "declares" if study.known_at_index else "does not declare"
    begun = {
        "1": f"A prediction model for {context.model.question.text}: development and internal validation.",
        "6b": f"{methods['eligibility']} The cohort's flow lists every exclusion.".strip(),
        "7": f"The data were checked against {len(validation.checks)} rules, with {len(validation.warnings)} warnings.",
        "8a": methods["outcome"],
        "9b": f"study.yaml defines the predictors, and {timing} that all are known at the moment of prediction.",
        "10": f"{methods['size']} The chapter on the cohort applies Riley's criteria.",
        "12b": f"{methods['predictors']} protocol.yaml names the steps of each arm.",
        "18f": "study.yaml, protocol.yaml, the command and the versions are logged with the run.",
        "20a": f"{methods['size']} The chapter on the cohort has the flow diagram.",
        "20b": "The chapter on the cohort has the baseline table.",
        "21": methods["size"],
        "22": f"The model is saved as model.json and risk.onnx. logistic_equation.csv is the equation of {which}.",
        "27a": "The saved model checks each patient's inputs, and gives a reason in place of a risk for refused ones.",
    }
    if methods["dates"]:
        begun["5b"] = methods["dates"]
    if context.protocol.evaluation.scheme == "site":
        begun["12d"] = f"The procedure was evaluated by {context.assessment.text}."
        begun["23b"] = "The chapter on subgroups and sites has each site's performance."
    return begun


def _performance(context: Context) -> str:
    found = context.assessment.performance[MODEL]
    return " ".join(f"{METRICS[name].title} {found[name].text()}." for name in ("auroc", "calibration_slope", "brier"))
