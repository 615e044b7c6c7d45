"""Where a table comes from, and how its file is read."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from prognos.config.section import OneOrMore, Section


class Source(Section):
    file: str | None = None
    """A path, relative to the study file."""
    url: str | None = None
    """An address to download the file from, once."""
    sha256: str | None = None
    """The checksum that the file must have, or its `member` where one is named."""
    package: Literal["survival"] | None = None
    """An installed package that ships the table."""
    synthetic: Literal["claims", "frailty"] | None = None
    """A cohort of synthetic people, made when it is read."""
    dataset: str | None = None
    """The table's name in that package or synthetic cohort."""
    size: int | None = Field(None, ge=1, le=2_000_000)
    """The number of synthetic people."""
    seed: int | None = Field(None, ge=0)
    """Another seed gives other synthetic people."""
    member: str | None = None
    """The file to read in a zip archive."""
    sheet: str | None = None
    """The sheet to read in a workbook."""
    skip: int | None = Field(None, ge=0, le=1000)
    """The number of rows above the header."""
    header: bool | None = None
    """Whether the first row names the columns."""
    names: str | tuple[str, ...] | None = None
    """The columns' names, or a file with one on each line, for a table without a header."""
    delimiter: str | None = None
    """The character between cells, or `tab` or `space`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, which says what 1,234 and 1.234 mean."""
    encoding: str | None = None
    """The text's encoding, where it is not UTF-8."""
    date_format: str | None = None
    """How dates are written, such as %d/%m/%Y."""
    missing: OneOrMore[str] = ()
    """Cells that mean missing, besides the usual ones."""
    not_missing: OneOrMore[str] = ()
    """Usual marks of a missing cell that are real values here, such as NA for sodium."""
    types: dict[str, Literal["number", "text", "date"]] = Field(default_factory=dict)
    """Columns whose type is not left to the reader."""

    @property
    def is_study(self) -> bool:
        """Where a command takes a table, it also takes a study file that maps one."""
        return str(self.file).lower().endswith((".yaml", ".yml"))

    @field_validator("delimiter", mode="before")
    @classmethod
    def _spell_delimiter(cls, value: object) -> object:
        mark = {"tab": "\t", "\\t": "\t", "space": " "}.get(str(value), value)
        if isinstance(mark, str) and (len(mark) != 1 or mark in '"\r\n'):
            raise ValueError("give one character other than a quote, or tab or space.")
        return mark

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if sum(origin is not None for origin in (self.file, self.url, self.package, self.synthetic)) != 1:
            raise ValueError("give either 'file', 'url', 'package' or 'synthetic'.")
        if ((self.package or self.synthetic) is None) != (self.dataset is None):
            raise ValueError(f"'{'synthetic' if self.synthetic else 'package'}' and 'dataset' go together.")
        if (self.synthetic is None) != (self.size is None):
            raise ValueError("'synthetic' and 'size' go together.")
        if self.seed is not None and self.synthetic is None:
            raise ValueError("only a 'synthetic' table has a 'seed'.")
        if self.url is not None and not self.url.startswith(("https://", "http://")):
            raise ValueError("a 'url' starts with https:// or http://.")
        if self.sha256 is not None and not re.fullmatch(r"[0-9a-fA-F]{64}", self.sha256):
            raise ValueError("'sha256' must be 64 hexadecimal digits.")
        if self.url and not self.sha256:
            raise ValueError("a 'url' needs its 'sha256', so that the data cannot change unnoticed.")
        return self
