"""The base of every settings object, and how a YAML file becomes one."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, GetPydanticSchema, ValidationError, model_validator
from ruamel.yaml import YAML, YAMLError

from prognos.errors import InputError, suggest

FORMAT = 1

T = TypeVar("T")

# Safe as a folder, as part of a registered model's name and in a URL.
NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,79}$"
Name = Annotated[str, Field(pattern=NAME_PATTERN)]


def _or_one_item(schema: Any, describe: Any) -> dict[str, Any]:
    several = describe(schema)
    return {"anyOf": [several, several["items"]]}


OneOrMore = Annotated[
    tuple[T, ...],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    GetPydanticSchema(get_pydantic_json_schema=_or_one_item),
]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, use_attribute_docstrings=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            for key in data:
                if key not in cls.model_fields:
                    raise ValueError(f"unknown key '{key}'. {suggest(str(key), cls.model_fields)}")
        return data


class Document(Section):
    format: int = Field(FORMAT, ge=1, le=FORMAT)
    """The version of this file's layout."""


D = TypeVar("D", bound=Document)
S = TypeVar("S", bound=Section)


def load_document(kind: type[D], path: Path) -> D:
    try:
        # YAML 1.2, so that `no` and `on` stay text; a repeated key is an error.
        data = YAML(typ="safe", pure=True).load(path) or {}
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    except ValueError as error:
        # The parser lets the error of a date such as 2021-02-30 through.
        raise InputError(f"{path} has a value that cannot be read: {error}. Mend it, or put it in quotes.") from error
    if isinstance(data, dict):
        refuse_newer_format(data.get("format"), str(path))
    return parse_document(kind, data, str(path))


def parse_document(kind: type[S], data: Any, origin: str) -> S:
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise InputError("\n".join(f"{origin}: {_explain(problem)}" for problem in error.errors())) from error


def refuse_newer_format(version: object, what: str) -> None:
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"{what} has format {version}, and this prognos reads up to {FORMAT}. Upgrade prognos.")


def _explain(problem: Any) -> str:
    where = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    if problem["type"] == "missing":
        return f"the key '{where}' is required."
    if problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    elif problem["type"] == "string_pattern_mismatch":
        message = f"{problem['input']!r} cannot be a name. Use letters, digits, _ and -."
    elif problem["type"] in ("model_type", "dict_type"):
        message = f"expected keys with values, got {problem['input']!r}."
    else:
        message = f"{problem['msg']}, got {problem['input']!r}."
    return f"{where}: {message}" if where else message
