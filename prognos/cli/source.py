"""FILE and --read on the command line, which say what a table's keys say in a study."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from prognos.errors import InputError, UnsettledError

if TYPE_CHECKING:
    from prognos.config.source import Source

Read = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=VALUE", help="How to read the file, as in a study's table: sheet=Data. May repeat."),
]


def parse_source(file: Path, read: Sequence[str] | None) -> "Source":
    from prognos.config.section import parse_document
    from prognos.config.source import Source

    keys: dict[str, Any] = {}
    for setting in read or ():
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--read takes KEY=VALUE, and got '{setting}'.")
        parsed = _yaml(value) if value.startswith(("[", "{")) else value
        both = isinstance(parsed, dict) and isinstance(keys.get(key), dict)
        keys[key] = keys[key] | parsed if both else parsed
    return parse_document(Source, keys | {"file": str(file)}, "--read")


@contextmanager
def settled_by_options() -> Iterator[None]:
    """Names the option that settles a file or an outcome, since there is no study to edit."""
    from prognos.config.source import Source

    try:
        yield
    except UnsettledError as error:
        if error.key in Source.model_fields:
            value = _yaml(error.example) if error.example.startswith(("'", '"')) else error.example
            options = f"--read {shlex.quote(f'{error.key}={value}')}"
        elif error.key == "event":
            options = "--event VALUE, which may repeat"
        elif error.key == "no_event":
            options = " ".join(f"--no-event {shlex.quote(value)}" for value in error.example[1:-1].split(", "))
        else:
            raise
        raise InputError(f"{error.cause} Settle it with {options}") from error


def _yaml(text: str) -> Any:
    from ruamel.yaml import YAML, YAMLError

    try:
        return YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError) as error:
        raise InputError(f"--read: cannot read {text}. Write a list as [a, b], and pairs as {{a: b}}.") from error
