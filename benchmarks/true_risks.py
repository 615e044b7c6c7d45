"""How far the registered models' risks are from the true risks, on synthetic patients that they never saw.

python benchmarks/true_risks.py [claims] [frailty] [--protocol NAME] [--size PEOPLE] [--trials N] [--outcome NAME]
"""

import argparse
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import prognos
from prognos.cohort.build import Cohort, build_cohort, read_patients
from prognos.config.workspace import Workspace
from prognos.model.risk_model import RiskModel
from prognos.workflows.init import lay_example

FRESH_PATIENTS = 50_000


def set_keys(study: Path, **values: int) -> None:
    text = study.read_text("utf-8")
    for key, value in values.items():
        text = re.sub(rf", {key}: \d+", f", {key}: {value}", text)
    study.write_text(text, "utf-8")


def fresh_cohort(workspace: Workspace, example: str) -> Cohort:
    set_keys(workspace.study_file(example), size=FRESH_PATIENTS, seed=1)
    project = workspace.project(example)
    return build_cohort(project, read_patients(project))


def errors(model: RiskModel, fresh: Cohort, outcome: str) -> str:
    patients, label = fresh.rows(outcome), fresh.sample(outcome).label
    risk = model.predict(patients)["risk"].to_numpy()
    given = ~np.isnan(risk)
    risk, label, truth = risk[given], label[given], patients[f"true_risk_{outcome}"].to_numpy()[given]
    constant = model.question.average_risk
    figures = [np.abs(each - truth).mean() for each in (risk, constant)]
    figures += [np.square(each - label).mean() for each in (risk, truth, constant)]
    return " | ".join([*(f"{figure:.5f}" for figure in figures), f"{(~given).sum():,}"])


def measure(example: str, options: argparse.Namespace) -> None:
    with TemporaryDirectory(prefix="prognos-") as folder:
        workspace = Workspace(Path(folder))
        lay_example(workspace, example)
        if options.size:
            set_keys(workspace.study_file(example), size=options.size)
        result = prognos.run(
            example, outcome=options.outcome, protocol=options.protocol, trials=options.trials, workspace=folder
        )
        fresh = fresh_cohort(workspace, example)
        for each in result.outcomes:
            model = prognos.load(f"{each.model}/{each.version}", workspace=folder)
            print(f"| {each.model} | {each.arm} | {each.events:,} | {errors(model, fresh, each.outcome)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="*", default=["claims", "frailty"])
    parser.add_argument("--protocol", help="by default, the study's")
    parser.add_argument("--size", type=int, help="people to train on; by default, the study's")
    parser.add_argument("--trials", type=int)
    parser.add_argument("--outcome")
    options = parser.parse_args()
    print(f"On {FRESH_PATIENTS:,} fresh synthetic people. MAE is the mean absolute error against their true risks.\n")
    print("| Model | Arm | Events | MAE | Constant's MAE | Brier | True risks' Brier | Constant's Brier | Refused |")
    print("|---" * 9 + "|")
    for example in options.examples:
        measure(example, options)


if __name__ == "__main__":
    main()
