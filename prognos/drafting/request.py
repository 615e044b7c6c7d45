"""What the user says about a table. All the rest is drafted."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from prognos.config.source import Source
from prognos.drafting.names import safe_name


@dataclass(frozen=True)
class Request:
    source: Source
    """Its files are relative to the current folder."""
    outcomes: tuple[str, ...]
    name: str | None = None
    id: str | None = None
    exclude: tuple[str, ...] = ()
    event: tuple[str, ...] = ()
    """Each is VALUE for every outcome, or COLUMN=VALUE for one; and so are the next two."""
    no_event: tuple[str, ...] = ()
    competing_event: tuple[str, ...] = ()
    time: str | None = None
    index: str | None = None
    horizon: float | None = None
    unit: str | None = None
    known_at_index: bool = False

    @property
    def file(self) -> Path:
        return _absolute(str(self.source.file))

    @property
    def project(self) -> str:
        stem = Path(self.file.name.removesuffix(".gz").removesuffix(".zip")).stem
        return safe_name(stem, "study") if self.name is None else self.name

    def source_from(self, folder: Path) -> dict[str, Any]:
        """The table's keys in a study that lies in `folder`."""
        keys = self.source.model_dump(exclude_unset=True)
        for key in "file", "names":
            if isinstance(keys.get(key), str):
                keys[key] = _seen_from(folder.resolve(), _absolute(keys[key])).as_posix()
        return keys

    def values_for(self, column: str, values: tuple[str, ...]) -> list[str]:
        prefixes = tuple(f"{outcome}=" for outcome in self.outcomes)
        own = (value for value in values if value.startswith(f"{column}=") or not value.startswith(prefixes))
        return [value.removeprefix(f"{column}=") for value in own]


def _absolute(file: str) -> Path:
    """A link keeps its own name."""
    return Path(file).parent.resolve() / Path(file).name


def _seen_from(folder: Path, file: Path) -> Path:
    """On Windows, no relative path leads to another drive or a network share."""
    return Path(os.path.relpath(file, folder)) if Path(file.anchor) == Path(folder.anchor) else file
