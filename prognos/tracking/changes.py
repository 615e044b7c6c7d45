"""The record of changes to Production. Each has a tag of its own, so that no writer can overwrite another's."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, Field

Action = Literal["promoted", "approved", "forced", "rolled back", "outside the gate"]


class Change(BaseModel, frozen=True):
    step: int
    """One more than the last step that its writer saw, so the order owes nothing to any machine's clock."""
    token: str
    """Decides between writers who took the same step at once."""
    action: Action
    version: int | None
    previous: int | None
    user: str
    reason: str
    time: datetime = Field(default_factory=lambda: datetime.now(UTC))

    @property
    def key(self) -> str:
        return f"{self.step:06}.{self.token}"

    def told_as(self, verb: str) -> str:
        return f"{verb} by {self.user}: {self.reason}".removesuffix(": ")


def in_effect(changes: Iterable[Change]) -> list[Change]:
    """In order, without those that were overtaken at the same step."""
    return list({change.step: change for change in sorted(changes, key=lambda change: change.key)}.values())


def succession(changes: Iterable[Change]) -> list[int | None]:
    """The champions in order, without those that a rollback undid."""
    line: list[int | None] = []
    for change in in_effect(changes):
        if change.action == "rolled back":
            while line and line.pop() != change.version:
                pass
        line.append(change.version)
    return line


def withdrawn(changes: Iterable[Change]) -> dict[int | None, Change]:
    """The versions that a rollback took out of Production and that have not been back, each with that rollback."""
    found: dict[int | None, Change] = {}
    for change in in_effect(changes):
        found.pop(change.version, None)
        if change.action == "rolled back":
            found[change.previous] = change
    return found
