"""A new version whose risks are brought into line with new patients."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from prognos.config.section import NAME_PATTERN
from prognos.config.source import Source
from prognos.config.workspace import Workspace
from prognos.errors import InputError
from prognos.evaluation.aggregates import describe_training, histogram
from prognos.evaluation.appraisal import MODEL, Appraisal
from prognos.evaluation.assessment import choose_threshold
from prognos.evaluation.criteria import Criterion
from prognos.evaluation.evidence import evidence
from prognos.evaluation.recalibration import Line, appraise_line, fit_line
from prognos.model.risk_model import RiskModel
from prognos.report.chapters import verdict as verdict_chapter
from prognos.tables.write import write_table
from prognos.tracking.logged_study import fetch_study
from prognos.tracking.registry import Registry, Version
from prognos.tracking.store import Store
from prognos.workflows.evaluate import Evaluated, body, publish, start_run, subject_of, summarise
from prognos.workflows.external import External, external_patients
from prognos.workflows.known_patients import elsewhere_file, evidence_file, known_patients
from prognos.workflows.other_patients import patients_of
from prognos.workflows.progress import SILENT, Progress
from prognos.workflows.promote import promote

# Two in each of five folds.
FEWEST = 10


@dataclass(frozen=True)
class Recalibrated(Evaluated):
    recalibrated_from: str
    intercept: float
    slope: float
    promoted: bool
    reason: str
    criteria: tuple[Criterion, ...]


def recalibrate(
    workspace: Workspace,
    model: str,
    source: Source,
    *,
    slope: bool = False,
    name: str | None = None,
    source_name: str | None = None,
    progress: Progress = SILENT,
) -> Recalibrated:
    policy, registry = workspace.policy(), Registry(store := Store(workspace))
    parent = registry.find(model)
    progress.step("Reading the patients")
    found = external_patients(workspace, registry, parent, source, source_name)
    name = _checked_name(registry, parent, found, name or parent.name)
    _require_fit(found)
    line = fit_line(found.sample, found.risk, slope)
    appraisal = appraise_line(found.sample, found.risk, slope, found.study, found.score)
    subject = subject_of(found, _with_line(found, line, appraisal), appraisal)
    origin = (
        f"It is {parent}, recalibrated on patients of '{found.source}': the new log odds are {line.intercept:.3f} + "
        f"{line.slope:.3f} times the old."
    )
    progress.step("Writing the report")
    chapters = body(found, subject, progress)
    with start_run(workspace, store, parent, "recalibrate", found, appraisal) as run:
        run.log(params={"intercept": line.intercept, "slope": line.slope})
        run.log_folder(fetch_study(store, parent, store.local("reports", name, run.id)).parent)
        _keep_evidence(store, run.id, parent, found, appraisal)
        tags = {key: parent.tags[key] for key in ("known_at_index", "strongest_predictors") if key in parent.tags}
        tags |= {"validation": "recalibration, out of fold", "recalibrated_from": str(parent)}
        version = registry.register(name, run, subject.model, tags, verdict_chapter.model_card(subject))
        # A name's first version has no callers yet, whose risks it could put wrong.
        doubt = "" if source_name or source.is_study or version.number == 1 else _doubt_of_source(found)
        # As other patients, so that it must be better: the margin for a refit does not apply.
        verdict = promote(registry, version, policy, on=patients_of(found), doubt=doubt)
        opening = verdict_chapter.chapter(subject, str(version), verdict)
        chapters.insert(0, replace(opening, paragraphs=(*opening.paragraphs, origin)))
        report = publish(store, run, version, subject, chapters, f"Recalibration to {found.source}")
    return Recalibrated(
        **vars(summarise(version, run, found, subject, chapters, report)),
        recalibrated_from=str(parent),
        intercept=line.intercept,
        slope=line.slope,
        promoted=verdict.promoted,
        reason=verdict.reason,
        criteria=verdict.criteria,
    )


def _checked_name(registry: Registry, parent: Version, found: External, name: str) -> str:
    question = found.model.question
    if not all(re.fullmatch(NAME_PATTERN, part) for part in name.split(".", 1)):
        raise InputError(f"--as: '{name}' cannot name a model. Use letters, digits, _ and -, as in north.death.")
    own_name = "Give the recalibrated model a name of its own with --as NAME, which leaves the other alone."
    if name == parent.name and found.study.absent:
        raise InputError(f"These data lack '{found.study.absent[0]}', which {name}'s callers send. {own_name}")
    if name in registry.names() and (versions := registry.versions(name)):
        held = question if name == parent.name else registry.load(versions[-1]).question
        if (held.source, held.outcome) != (found.source, question.outcome):
            raise InputError(
                f"{name} is for {held.outcome} in the source '{held.source}', and this would be for "
                f"{question.outcome} in '{found.source}'. {own_name}"
            )
    return name


def _require_fit(found: External) -> None:
    if found.unchecked:
        raise InputError(
            f"{found.unchecked} So it was not recalibrated. Use data with ids, on the machine that trained the model."
        )
    sample = found.sample
    events, others = (len(np.unique(sample.patient[sample.stratum == stratum])) for stratum in (2, 1))
    if min(events, others) < FEWEST:
        raise InputError(
            f"Recalibration needs {FEWEST} new patients with the event and {FEWEST} without, and there are "
            f"{events:,} and {others:,}. Give more patients."
        )


def _doubt_of_source(found: External) -> str:
    """A table does not say whose patients it holds, and another hospital's calibration would be wrong at home."""
    if not (found.drift and found.drift.alarm):
        return ""
    differing = ", ".join(list(dict.fromkeys(shift.name for shift in found.drift.shifts if shift.alarm))[:3])
    return (
        f"these patients differ from the training patients ({differing}). If they are not of '{found.source}', "
        "recalibrate again with --source NAME --as NAME. If they are"
    )


def _with_line(found: External, line: Line, appraisal: Appraisal) -> RiskModel:
    model, sample, study = found.model, found.sample, found.study
    threshold = choose_threshold(sample.label, line(found.risk), sample.weight, study.threshold)
    changes = {
        "average_risk": sample.observed_risk,
        "threshold": threshold if threshold < 1 else None,
        "source": found.source,
        "id_column": study.id and (model.question.id_column or study.id),
    }
    risks = histogram(appraisal.risks[MODEL], appraisal.tested.patient, study.min_cell)
    return replace(
        model,
        question=model.question.model_copy(update=changes),
        function=line.after(model.function),
        reference=describe_training(model.contract, found.inputs, sample.patient, risks, study.min_cell),
    )


def _keep_evidence(store: Store, run_id: str, parent: Version, found: External, appraisal: Appraisal) -> None:
    """The parent's patients stay known. They have no risk, since the new version was never tested on them."""
    known = known_patients(store, parent, found.model.question.source)
    assert known is not None
    here = known["source"] == found.source
    earlier = known.loc[here, ["patient", "inputs"]].assign(repeat=0, fold=-1, label=0, weight=0.0, risk=np.nan)
    own = evidence(found.sample, appraisal, found.ids, found.inputs)
    write_table(pd.concat([own, earlier], ignore_index=True), evidence_file(store, run_id))
    if not here.all():
        write_table(known[~here], elsewhere_file(store, run_id))
