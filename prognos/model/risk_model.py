"""A model as it is saved: one JSON file and one ONNX graph."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, ValidationError

from prognos.config.expression import Columns
from prognos.config.section import Document, Section, refuse_newer_format
from prognos.errors import InputError
from prognos.model.contract import WHOLE, Contract, Finding, RawColumns
from prognos.model.encoder import Encoder
from prognos.model.function import RiskFunction
from prognos.model.histories import Histories
from prognos.model.reference import Reference
from prognos.model.shapley import Background
from prognos.tables.table import require_columns

# A column without limits lets through numbers that overflow inside the model.
TOO_LARGE = "a value is too large for the model to calculate with"


class Question(Section):
    """What the risk is a risk of."""

    outcome: str
    label: str
    horizon: float | None = None
    unit: str | None = None
    average_risk: float
    threshold: float | None = None
    """The risk from which a patient is in the higher-risk group."""
    id_column: str | None = None
    source: str = ""
    """Whose patients it was trained on."""
    definition: dict[str, Any] = Field(default_factory=dict)
    """The study's keys that say what the event is, what competes with it, and from when it is counted."""

    @property
    def text(self) -> str:
        if self.horizon is None:
            return self.label
        years = self.horizon / 365.25
        amount, unit = (
            (round(years), "years")
            if self.unit == "days" and years >= 1 and abs(years - round(years)) < 0.01
            else (self.horizon, self.unit)
        )
        return f"{self.label} within {amount:g} {str(unit).removesuffix('s') if amount == 1 else unit}"


class _Manifest(Document):
    question: Question
    contract: Contract
    encoder: Encoder
    background: Background
    reference: Reference | None = None
    histories: Histories = Histories()
    graph_sha256: str


@dataclass(frozen=True)
class RiskModel:
    question: Question
    contract: Contract
    function: RiskFunction
    background: Background
    """Synthetic patients, against which a risk is explained."""
    reference: Reference | None = None
    """Aggregates of the training patients, against which new ones are compared."""
    histories: Histories = field(default_factory=Histories)

    @property
    def inputs(self) -> list[str]:
        return [each.name for each in self.contract.fields]

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`risk`, `warnings` and `reason` for each row. A refused row has a reason and no risk."""
        require_columns(map(str, frame.columns), self.inputs, "The table of patients")
        risk, findings = self.assess({name: frame[name] for name in self.inputs})
        warnings, reason = (
            _joined([f for f in findings if f.refuses == refuses], len(frame)) for refuses in (False, True)
        )
        warnings[np.isnan(risk)] = ""
        return pd.DataFrame({"risk": risk, "warnings": warnings, "reason": reason}, index=frame.index)

    def assess(self, raw: RawColumns) -> tuple[np.ndarray, list[Finding]]:
        return self.assess_screened(*self.contract.screen(raw))

    def assess_screened(self, columns: Columns, findings: list[Finding]) -> tuple[np.ndarray, list[Finding]]:
        risk = self.function(columns)
        overflowed = np.isnan(risk)
        for finding in findings:
            if finding.refuses:
                risk[finding.rows], overflowed[finding.rows] = np.nan, False
        if overflowed.any():
            findings = [*findings, Finding(WHOLE, "range", TOO_LARGE, True, overflowed.nonzero()[0])]
        return risk, findings

    def save(self, folder: Path) -> None:
        manifest = _Manifest(
            question=self.question,
            contract=self.contract,
            encoder=self.function.encoder,
            background=self.background,
            reference=self.reference,
            histories=self.histories,
            graph_sha256=hashlib.sha256(self.function.graph).hexdigest(),
        )
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "model.json").write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
        (folder / "risk.onnx").write_bytes(self.function.graph)

    @classmethod
    def load(cls, folder: Path, name: str | None = None) -> Self:
        name = name or f"The model in {folder}"
        try:
            data, graph = dict(json.loads((folder / "model.json").read_bytes())), (folder / "risk.onnx").read_bytes()
        except (OSError, ValueError, TypeError) as error:
            raise _damaged(name, "model.json or risk.onnx cannot be read") from error
        refuse_newer_format(data.get("format"), name)
        try:
            manifest = _Manifest.model_validate(data)
        except ValidationError as error:
            raise _damaged(name, "model.json is not as it was saved") from error
        if hashlib.sha256(graph).hexdigest() != manifest.graph_sha256:
            raise _damaged(name, "risk.onnx does not match its checksum")
        function = RiskFunction(manifest.encoder, graph)
        return cls(
            manifest.question, manifest.contract, function, manifest.background, manifest.reference, manifest.histories
        )


def _damaged(name: str, how: str) -> InputError:
    return InputError(f"{name} is damaged: {how}. Restore its files from a backup, or use another version.")


def _joined(findings: list[Finding], rows: int) -> np.ndarray:
    """Each row's messages. Rows share a string, so a million of them take little memory."""
    texts, text_of_row = [""], np.zeros(rows, dtype=int)
    for finding in findings:
        before, position = np.unique(text_of_row[finding.rows], return_inverse=True)
        text_of_row[finding.rows] = len(texts) + position
        texts += [f"{texts[number]}; {finding.message}".removeprefix("; ") for number in before]
    return np.array(texts, dtype=object)[text_of_row]
