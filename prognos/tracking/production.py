"""Keeps a model's alias and stages in line with its last recorded change.

MLflow has no transactions, and a file lock binds one machine only. So a writer declares an intent, writes the alias
and then the stage, and reads them again until they agree with the last change, whoever made it.
"""

import hashlib
import socket
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import uuid4

from mlflow.exceptions import MlflowException
from pydantic import BaseModel

from prognos.errors import InputError
from prognos.tracking.changes import Action, Change
from prognos.tracking.client import redact
from prognos.tracking.runs import user
from prognos.tracking.store import Store

ALIAS, PRODUCTION = "champion", "Production"
INTENT, _CHANGE = "prognos.intent.", "prognos.change."
_ATTEMPTS = 30
# Another machine's writer may still be at work for this long.
_GRACE_SECONDS = 60


class Intent(BaseModel):
    change: Change
    machine: str
    since: float


@dataclass(frozen=True)
class _State:
    alias: int | None
    stages: dict[int, str]
    recorded: list[Change]
    intents: dict[str, Intent]

    @property
    def last(self) -> Change | None:
        changes = [*self.recorded, *(intent.change for intent in self.intents.values())]
        return max(changes, key=lambda change: change.key, default=None)

    @property
    def wanted(self) -> int | None:
        return last.version if (last := self.last) and last.version in self.stages else None

    @property
    def staged(self) -> list[int]:
        return sorted(number for number, stage in self.stages.items() if stage == PRODUCTION)

    @property
    def agrees(self) -> bool:
        return self.alias == self.wanted and self.staged == ([self.alias] if self.alias else [])

    def next(self, token: str, action: Action, version: int | None, who: str, reason: str) -> Change:
        step, previous = (last.step + 1, last.version) if (last := self.last) else (1, None)
        return Change(
            step=step, token=token, action=action, version=version, previous=previous, user=who, reason=reason
        )


class Production:
    def __init__(self, store: Store, name: str) -> None:
        self._store, self._client, self._name = store, store.client, name
        self._machine = hashlib.sha256(f"{socket.gethostname()}{store.home}".encode()).hexdigest()[:12]

    def champion(self) -> int | None:
        """Completes an unfinished intent, and follows a change by hand. Otherwise it only reads, with no lock."""
        state = self._read()
        if state.intents or not state.agrees:
            with self._store.lock("registry"):
                state = self._settled()
        return state.alias

    def changes(self) -> list[Change]:
        self.champion()
        return self._read().recorded

    def replace(self, champion: int | None, version: int, action: Action, reason: str) -> bool:
        """False if `champion` is no longer the champion, or if another machine's change won the same step."""
        with self._store.lock("registry"):
            if (state := self._settled()).alias != champion:
                return False
            change = state.next(uuid4().hex, action, version, user(), reason)
            rivals = [each for each in self._carry_out(change).recorded if each.step == change.step]
            return rivals[-1].key == change.key

    def _settled(self) -> _State:
        state = self._read()
        if state.intents and state.last:
            return self._carry_out(state.last)
        return state if state.agrees else self._carry_out(_by_hand(state))

    def _carry_out(self, change: Change) -> _State:
        intent = Intent(change=change, machine=self._machine, since=time.time())
        self._client.set_registered_model_tag(self._name, INTENT + uuid4().hex, intent.model_dump_json())
        failure = "other writers keep changing it"
        for attempt in range(_ATTEMPTS):
            state = self._read()
            try:
                if not (writes := self._writes(state)):
                    self._clear(state)
                    return state
                for write in writes:
                    write()
            except MlflowException as error:
                # Two writers that create one alias or tag at once break a unique key.
                failure = redact(str(error))
                time.sleep(0.01 * attempt)
        raise InputError(f"Cannot finish changing {self._name}: {failure}. The next command will try again.")

    def _writes(self, state: _State) -> list[Callable[[], object]]:
        unrecorded = {intent.change.key: intent.change for intent in state.intents.values()}
        for change in state.recorded:
            unrecorded.pop(change.key, None)
        tag = self._client.set_registered_model_tag
        writes: list[Callable[[], object]] = [
            partial(tag, self._name, _CHANGE + key, change.model_dump_json()) for key, change in unrecorded.items()
        ]
        return writes if state.agrees else [*writes, partial(self._align, state)]

    def _align(self, state: _State) -> None:
        if state.wanted:
            self._client.set_registered_model_alias(self._name, ALIAS, str(state.wanted))
            move(self._store, self._name, state.wanted, PRODUCTION)
            return
        self._client.delete_registered_model_alias(self._name, ALIAS)
        for number in state.staged:
            move(self._store, self._name, number, "Archived")

    def _clear(self, state: _State) -> None:
        # We hold this machine's lock, so none of its other writers is still at work.
        for key, intent in state.intents.items():
            if intent.machine == self._machine or time.time() - intent.since > _GRACE_SECONDS:
                self._client.delete_registered_model_tag(self._name, key)

    def _read(self) -> _State:
        """The stages are a second query, so the tags and alias must be the same before and after it."""
        model = self._client.get_registered_model(self._name)
        while True:
            versions = self._client.search_model_versions(f"name = '{self._name}'")
            before, model = model, self._client.get_registered_model(self._name)
            if (before.tags, before.aliases) == (model.tags, model.aliases):
                break
        tags = sorted(model.tags.items())
        return _State(
            int(model.aliases.get(ALIAS, 0)) or None,
            {int(each.version): each.current_stage for each in versions},
            [Change.model_validate_json(text) for key, text in tags if key.startswith(_CHANGE)],
            {key: Intent.model_validate_json(text) for key, text in tags if key.startswith(INTENT)},
        )


def _by_hand(state: _State) -> Change:
    """Whichever of alias and stage has left the record is what the person changed. The alias goes first."""
    moved, version = "alias", state.alias
    if state.alias == state.wanted:
        moved, version = "stage", max((number for number in state.staged if number != state.alias), default=None)
    # With a fixed token, all who notice it write the same record.
    return state.next("hand", "outside the gate", version, "unknown", f"its {moved} was changed in MLflow")


def move(store: Store, name: str, number: int, stage: str) -> Any:
    with warnings.catch_warnings():
        # Stages are deprecated in MLflow, but `models:/NAME/Production` is part of our interface.
        warnings.filterwarnings("ignore", ".*transition_model_version_stage", FutureWarning)
        return store.client.transition_model_version_stage(name, str(number), stage, stage == PRODUCTION)
