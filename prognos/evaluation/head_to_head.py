"""A challenger against the champion, on the same patients, with neither scored on what it was trained on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from prognos.cohort.sample import Sample
from prognos.evaluation.evidence import input_keys, patient_keys
from prognos.model.risk_model import RiskModel
from prognos.stats.estimate import Estimate
from prognos.stats.metrics import patient_log_loss
from prognos.stats.performance import MIN_IN_CLASS, Draws

# Inputs tell patients apart when this share of the rows is distinct.
_DISTINCT = 0.9


@dataclass(frozen=True)
class Patients:
    """Those on whom two models are compared, with their outcomes as they are known now."""

    rows: pd.DataFrame
    """`patient`, `label` and `weight`, as in an evidence file."""
    source: str | None
    """Whose ids `patient` holds. None where it holds no ids."""
    frame: pd.DataFrame | None = None
    """Their columns. Without them nothing is predicted, and `rows` has their `inputs` keys."""

    @classmethod
    def of(cls, sample: Sample, frame: pd.DataFrame, id_column: str | None, source: str) -> Self:
        """`frame` has a row for each of the sample's."""
        keys = patient_keys(sample, frame[id_column] if id_column else None)
        rows = pd.DataFrame({"patient": keys, "label": sample.label, "weight": sample.weight})
        return cls(rows, source if id_column else None, frame)


@dataclass(frozen=True)
class Contender:
    model: RiskModel
    evidence: pd.DataFrame | None
    """None where every patient is taken to be new to it."""

    @property
    def source(self) -> str | None:
        return self.model.question.source if self.model.question.id_column else None


@dataclass(frozen=True)
class Comparison:
    gain: Estimate
    """The champion's log loss less the challenger's."""
    champion_loss: float = 0
    patients: int = 0
    events: int = 0
    new_share: float = 0
    """The share of the challenger's own cohort that the champion never saw."""
    on: str = ""


def compare(challenger: Contender, champion: Contender, patients: Patients, on: str) -> Comparison:
    ours, _ = _losses(challenger, patients)
    theirs, known = _losses(champion, patients)
    fair = ~np.isnan(ours + theirs) & (patients.rows["weight"].to_numpy() > 0)
    rows, gain = patients.rows[fair], (theirs - ours)[fair]
    events, others = (rows["patient"][rows["label"] == label].nunique() for label in (1, 0))
    if min(events, others) < MIN_IN_CLASS:
        return Comparison(Estimate(None, reason="too few patients have an out-of-sample risk from both"))
    share = rows["weight"].to_numpy() / rows["weight"].sum()
    mean, place = float(share @ gain), pd.factorize(rows["patient"])[0]
    estimate = Draws(mean, np.bincount(place, share * (gain - mean))).estimate()
    return Comparison(estimate, float(share @ theirs[fair]), int(place.max()) + 1, events, float(1 - known.mean()), on)


def training_rows(evidence: pd.DataFrame) -> pd.DataFrame:
    """Each row once, with its loss for either outcome. Losses are averaged over repeats, and risks never are."""
    risk = evidence["risk"].to_numpy()
    # One patient's rows share a fold, so they come in the same order in each repeat.
    rows = evidence.assign(
        inputs=evidence["inputs"].fillna(0).astype("uint64"),
        visit=evidence.groupby(["patient", "repeat"]).cumcount(),
        if_event=patient_log_loss(np.ones_like(risk), risk),
        if_none=patient_log_loss(np.zeros_like(risk), risk),
    )
    columns = {"inputs": "first", "label": "first", "weight": "mean", "if_event": "mean", "if_none": "mean"}
    return rows.groupby(["patient", "visit"], sort=False).agg(columns).reset_index()


def _losses(contender: Contender, patients: Patients) -> tuple[np.ndarray, np.ndarray]:
    """Each row's loss, NaN where the model has no fair risk; and whether it may have been trained on the patient."""
    rows, frame, model = patients.rows.reset_index(drop=True), patients.frame, contender.model
    if frame is not None:
        rows = rows.assign(inputs=input_keys(frame[model.inputs]))
    loss, known = np.full(len(rows), np.nan), np.zeros(len(rows), dtype=bool)
    if contender.evidence is not None:
        same_ids = patients.source is not None and patients.source == contender.source
        loss, known = _remembered(training_rows(contender.evidence), rows, same_ids)
    if frame is not None and not known.all():
        risk = model.assess({name: frame[name][~known] for name in model.inputs})[0]
        loss[~known] = patient_log_loss(rows["label"].to_numpy()[~known], risk)
    return loss, known


def _remembered(trained: pd.DataFrame, rows: pd.DataFrame, same_ids: bool) -> tuple[np.ndarray, np.ndarray]:
    """A kept risk holds only for the inputs that it came from. Without shared ids, the inputs name the patient."""
    by_id, by_inputs = (rows[key].isin(trained[key]).to_numpy() for key in ("patient", "inputs"))
    # An extract may have been given fresh pseudonyms.
    if by_inputs.any() and trained["inputs"].nunique() >= _DISTINCT * len(trained):
        renamed = (by_inputs & ~by_id).sum() > by_inputs.sum() / 2
        same_ids = same_ids and not renamed
    keys = ["patient", "inputs"] if same_ids else ["inputs"]

    def numbered(table: pd.DataFrame) -> pd.DataFrame:
        # Rows that look alike pair off only if there are as many as before: else nobody can tell which are new.
        alike = table.sort_values("label", kind="stable").groupby(keys)
        return table.assign(place=alike.cumcount(), alike=alike["label"].transform("size"))

    on = [*keys, "place", "alike"]
    found = numbered(rows)[on].merge(numbered(trained), "left", on)
    return np.where(rows["label"] == 1, found["if_event"], found["if_none"]), by_id if same_ids else by_inputs
