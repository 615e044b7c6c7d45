"""Each model's own operation in the OpenAPI document, typed from its contract."""

from collections.abc import Iterable
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic.json_schema import models_json_schema

from prognos.config.settings import Service
from prognos.model.contract import Contract
from prognos.service.answers import Answer, Refusal
from prognos.service.catalogue import Input, inputs
from prognos.service.champions import Served

_REFERENCE = "#/components/schemas/{model}"
_DENIALS = {"401": "The token is missing or wrong", "403": "The Host header names another machine"}
_REFUSALS = _DENIALS | {
    "404": "The model is no longer served",
    "413": "The body is too large",
    "415": "The body is not declared as JSON",
    "422": "A field breaks a rule",
}


def document(app: FastAPI, models: Iterable[Served], limits: Service, *, token: bool) -> dict[str, Any]:
    whole = get_openapi(title=app.title, version=app.version, routes=app.routes)
    schemas = whole["components"]["schemas"]
    shared = models_json_schema([(Answer, "serialization"), (Refusal, "serialization")], ref_template=_REFERENCE)
    schemas |= shared[1]["$defs"]
    whole["paths"]["/models"]["get"]["responses"] |= _refusals(_DENIALS)
    for served in models:
        name = served.version.name
        schemas[f"{name}.Patient"] = _patient(served.model.contract)
        whole["paths"][f"/models/{name}/predict"] = {"post": _operation(served, limits)}
    if token:
        whole["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        whole["security"] = [{"token": []}]
        whole["paths"]["/health"]["get"]["security"] = []
    return whole


def _operation(served: Served, limits: Service) -> dict[str, Any]:
    name = served.version.name
    patients = {"type": "array", "items": _named(f"{name}.Patient"), "minItems": 1, "maxItems": limits.max_patients}
    explain = f"Add each predictor's contribution in log odds, for up to {limits.max_explained} patients."
    request = {
        "type": "object",
        "properties": {"patients": patients, "explain": {"type": "boolean", "default": False, "description": explain}},
        "required": ["patients"],
        "additionalProperties": False,
    }
    return {
        "operationId": f"predict.{name}",
        "summary": f"Risk of {served.model.question.text}",
        "requestBody": {"required": True, **_json(request)},
        "responses": {"200": {"description": "A risk for each patient", **_json(_named("Answer"))}}
        | _refusals(_REFUSALS),
    }


def _refusals(causes: dict[str, str]) -> dict[str, Any]:
    return {status: {"description": text, **_json(_named("Refusal"))} for status, text in causes.items()}


def _patient(contract: Contract) -> dict[str, Any]:
    closed = {rule.columns[0] for rule in contract.rules if rule.critical and rule.kind == "in_set"}
    properties = {each.name: _property(each, closed=each.name in closed) for each in inputs(contract)}
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _property(field: Input, *, closed: bool) -> dict[str, Any]:
    kind = "number" if field.kind == "number" else "string"
    schema: dict[str, Any] = {
        "type": [kind, "null"] if field.nullable else kind,
        "title": field.label,
        "description": "; ".join(filter(None, [field.unit, *map(": ".join, field.meanings.items())])) or None,
    }
    if field.kind == "number":
        schema |= {"minimum": field.minimum, "maximum": field.maximum}
    if field.bounds:
        schema["anyOf"] = [{"type": schema.pop("type")}, {"enum": list(field.bounds)}]
    if field.kind == "date":
        schema["format"] = "date"
    elif closed and field.choices:
        schema["enum"] = [*field.choices, *[None] * field.nullable]
    else:
        schema["examples"] = field.choices or list(field.levels) or None
    return {key: value for key, value in schema.items() if value is not None}


def _named(model: str) -> dict[str, str]:
    return {"$ref": _REFERENCE.format(model=model)}


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}
