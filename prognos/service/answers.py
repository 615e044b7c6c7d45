"""From a request's patients to their risks, or to the reasons for refusing it."""

from itertools import islice
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from prognos.config.settings import Service
from prognos.errors import suggest
from prognos.model.contract import WHOLE
from prognos.model.risk_model import TOO_LARGE
from prognos.service.champions import Served

# A refusal stays small, whatever was sent.
_MAX_PROBLEMS, _MAX_UNKNOWN, _MAX_NAME = 100, 20, 100


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)
    patients: list[dict[str, Any]] = Field(min_length=1, fail_fast=True)
    explain: bool = False


class Prediction(BaseModel):
    risk: float
    group: Literal["higher", "lower"] | None
    warnings: list[str]
    contributions: dict[str, float] | None = Field(None, exclude_if=lambda value: value is None)


class Answer(BaseModel):
    model: str
    version: int
    outcome: str
    horizon: float | None
    unit: str | None
    preview: bool
    predictions: list[Prediction]


class Problem(BaseModel):
    patient: int | None = None
    """The position in the request, from 0."""
    field: str
    rule: str
    message: str


class Refusal(BaseModel):
    detail: list[Problem]


class RefusedError(Exception):
    def __init__(self, status: int, *problems: Problem) -> None:
        self.status, self.refusal = status, Refusal(detail=list(problems[:_MAX_PROBLEMS]))


def read_request(body: bytes, limits: Service) -> Request:
    try:
        request = Request.model_validate_json(body)
    except ValidationError as error:
        # pydantic's own text would repeat the patient's values.
        problems = (
            Problem(field=".".join(map(str, each["loc"]))[:_MAX_NAME] or "body", rule=each["type"], message=each["msg"])
            for each in error.errors(include_input=False)[:_MAX_PROBLEMS]
        )
        raise RefusedError(422, *problems) from None
    most = min(limits.max_explained, limits.max_patients) if request.explain else limits.max_patients
    if len(request.patients) > most:
        message = f"send at most {most} patients at once{' with explain' * request.explain}"
        raise RefusedError(422, Problem(field="patients", rule="too_long", message=message))
    return request


def answer(served: Served, request: Request) -> Answer:
    model, question, patients, inputs = served.model, served.model.question, request.patients, served.model.inputs
    _check_names(patients, inputs)
    columns, findings = model.contract.screen({name: [patient[name] for patient in patients] for name in inputs})
    risks, findings = model.assess_screened(columns, findings)
    if problems := [
        Problem(patient=row, field=finding.field, rule=finding.rule, message=finding.message)
        for finding in findings
        if finding.refuses
        for row in finding.rows[:_MAX_PROBLEMS].tolist()
    ]:
        raise RefusedError(422, *problems)
    threshold = question.threshold
    predictions = [
        Prediction(
            risk=risk, group=None if threshold is None else "higher" if risk >= threshold else "lower", warnings=[]
        )
        for risk in risks.tolist()
    ]
    for finding in findings:
        for row in finding.rows.tolist():
            predictions[row].warnings.append(finding.message)
    if request.explain:
        explained = _finite(served.explainer(columns))
        for prediction, shares in zip(predictions, explained.tolist(), strict=True):
            prediction.contributions = dict(zip(served.explainer.names, shares, strict=True))
    return Answer(
        model=served.version.name,
        version=served.version.number,
        outcome=question.outcome,
        horizon=question.horizon,
        unit=question.unit,
        preview=served.preview,
        predictions=predictions,
    )


def _finite(results: np.ndarray) -> np.ndarray:
    if len(rows := (~np.isfinite(results)).nonzero()[0]):
        raise RefusedError(422, Problem(patient=int(rows[0]), field=WHOLE, rule="range", message=TOO_LARGE))
    return results


def _check_names(patients: list[dict[str, Any]], inputs: list[str]) -> None:
    """Reports those of the first patient that has any wrong."""
    expected = set(inputs)
    for row, patient in enumerate(patients):
        if patient.keys() != expected:
            unknown = islice((name[:_MAX_NAME] for name in patient if name not in expected), _MAX_UNKNOWN)
            wrong = [(name, "unknown", f"is not an input. {suggest(name, inputs)}") for name in unknown]
            wrong += [(n, "required", "is required; send null if it is unknown") for n in inputs if n not in patient]
            raise RefusedError(
                422, *(Problem(patient=row, field=n, rule=rule, message=f"{n} {text}") for n, rule, text in wrong)
            )
