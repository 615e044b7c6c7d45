"""The models being served, held in memory and kept in step with the registry."""

import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event, Thread
from typing import Self

from prognos.errors import InputError, describe
from prognos.model.risk_model import RiskModel
from prognos.model.shapley import Explainer
from prognos.tracking.client import redact
from prognos.tracking.registry import Registry, Version

# A registry that hangs raises nothing, so its silence counts as a failure too.
_PATIENCE_SECONDS = 15
_UNREACHABLE = "The registry does not answer, so promotions are not being followed."
_UNLOADABLE = "A Production version will not load. The version before it, if any, still serves."
_ABSENT = "A model that should be served has no Production version."

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Served:
    version: Version
    model: RiskModel
    explainer: Explainer
    preview: bool

    @classmethod
    def load(cls, registry: Registry, version: Version, *, preview: bool = False) -> Self:
        """Building the explainer runs the model, so one that cannot predict never reaches a request."""
        model = registry.load(version)
        return cls(version, model, Explainer(model.function, model.background), preview)


class Champions:
    """`served` is replaced whole and never changed, so a request sees one version from start to end."""

    def __init__(self, registry: Registry, wanted: Collection[str], preview: str | None = None) -> None:
        self._registry, self._wanted, self._preview = registry, wanted, preview
        self._faults: dict[str, str] = {}
        self._asked_at: float | None = None
        self.served: dict[str, Served] = {}
        if preview:
            version = registry.find(preview)
            self.served = {version.name: Served.load(registry, version, preview=True)}
            return
        for name in wanted:
            registry.find(name)
        self.refresh()
        if not self.served:
            raise InputError(
                "\n".join(self._faults)
                or "No model is in Production. `prognos models` shows the versions, and why each one waits."
            )

    @property
    def problems(self) -> list[str]:
        """In words that anyone may read. The details go to standard error."""
        asked_at = self._asked_at
        hangs = asked_at is not None and time.monotonic() - asked_at > _PATIENCE_SECONDS
        return sorted({*self._faults.values(), *[_UNREACHABLE] * hangs})

    @contextmanager
    def following(self, seconds: float, note: Callable[[str], None]) -> Iterator[None]:
        stopped = Event()

        def follow() -> None:
            while not self._preview and not stopped.wait(seconds):
                before = {str(served.version) for served in self.served.values()}
                self.refresh()
                for served in self.served.values():
                    if str(served.version) not in before:
                        note(f"Now serving {served.version}")

        Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            stopped.set()

    def refresh(self) -> None:
        self._asked_at = time.monotonic()
        try:
            versions = {name: self._registry.champion(name) for name in self._wanted or self._registry.names()}
        except Exception as error:  # noqa: BLE001 - whatever the store raises, patients are still answered
            faults = {f"Cannot read the registry: {redact(describe(error))}": _UNREACHABLE}
        else:
            faults = self._adopt(versions)
        if self.served:
            for detail in faults.keys() - self._faults.keys():
                _log.warning(detail)
        self._faults, self._asked_at = faults, None

    def _adopt(self, versions: dict[str, Version | None]) -> dict[str, str]:
        served, faults = {}, {}
        for name, version in versions.items():
            old = self.served.get(name)
            if version is None:
                if self._wanted:
                    faults[f"{name} has no Production version."] = _ABSENT
            elif old and (old.version.number, old.version.run_id) == (version.number, version.run_id):
                served[name] = Served(version, old.model, old.explainer, preview=False)
            else:
                try:
                    served[name] = Served.load(self._registry, version)
                except Exception as error:  # noqa: BLE001 - damaged files fail in many ways
                    # The error's text names a temporary folder, which would make each attempt a new fault.
                    faults[f"{version} will not load ({type(error).__name__}). Check its files."] = _UNLOADABLE
                    if old:
                        served[name] = old
        self.served = served
        return faults
