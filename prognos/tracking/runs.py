"""MLflow runs that always end, written in batches."""

import getpass
import math
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from mlflow.entities import Metric, Param, RunTag
from mlflow.utils.git_utils import get_git_commit

from prognos import __version__
from prognos.stats.estimate import Estimate
from prognos.tables.durable import flush
from prognos.tracking.claims import Claim
from prognos.tracking.client import StoreError
from prognos.tracking.database import local_path
from prognos.tracking.store import Store

_UNDEFINED = "undefined."


class Run:
    """As a context: FINISHED, or FAILED after an error, or KILLED after Ctrl-C."""

    def __init__(self, store: Store, experiment: str, run_id: str, claim: Claim, is_child: bool = False) -> None:
        self._store, self.experiment, self.id = store, experiment, run_id
        self._claim, self._is_child, self._ended = claim, is_child, False

    @classmethod
    def start(cls, store: Store, experiment: str, name: str, tags: Mapping[str, str] | None = None) -> Self:
        with _claiming(store, experiment) as claim:
            return cls(store, experiment, _create(store, experiment, name, {**claim.tags, **(tags or {})}, 0), claim)

    @classmethod
    def reopen(cls, store: Store, experiment: str, run_id: str) -> Self:
        with _claiming(store, experiment) as claim:
            run = cls(store, experiment, run_id, claim)
            run.log(tags=claim.tags)
            store.client.update_run(run_id, "RUNNING")
            return run

    def child(self, name: str, tags: Mapping[str, str], seconds: float) -> "Run":
        """`seconds` is how long the work took, which was done before it is logged."""
        tags = {"mlflow.parentRunId": self.id, **self._claim.tags, **tags}
        run_id = _create(self._store, self.experiment, name, tags, seconds)
        return Run(self._store, self.experiment, run_id, self._claim, is_child=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if error is None:
            self.end()
        elif not self._ended:
            self._end_after(error)

    def end(self, status: str = "FINISHED") -> None:
        if not self._ended:
            self._store.client.set_terminated(self.id, status)
            self._ended = True
            if not self._is_child:
                self._claim.release(all_ended=status == "FINISHED")

    def _end_after(self, error: BaseException) -> None:
        """What the store cannot be told now, the next command tells it."""
        with suppress(StoreError):
            if not isinstance(error, StoreError):
                self.end("FAILED" if isinstance(error, Exception) else "KILLED")
                self._store.close_abandoned()
        if not self._ended and not self._is_child:
            self._claim.release(all_ended=False)

    def log(
        self,
        params: Mapping[str, object] | None = None,
        metrics: Mapping[str, float | None] | None = None,
        tags: Mapping[str, str] | None = None,
    ) -> None:
        now = int(time.time() * 1000)
        defined = {key: value for key, value in (metrics or {}).items() if value is not None and math.isfinite(value)}
        self._store.client.log_batch(
            self.id,
            metrics=[Metric(key, value, now, 0) for key, value in defined.items()],
            params=[Param(key, str(value)) for key, value in (params or {}).items()],
            tags=[RunTag(key, value) for key, value in (tags or {}).items()],
        )

    def log_estimates(self, estimates: Mapping[str, Estimate]) -> None:
        """What is undefined gets no metric, and a tag that says why."""
        reasons = {_UNDEFINED + name: each.reason for name, each in estimates.items() if each.reason}
        self.log(metrics=flatten(estimates), tags=reasons)

    def log_folder(self, folder: Path, to: str | None = None) -> None:
        self._store.client.log_artifacts(self.id, str(folder), to)
        # The database's commits survive a power cut, so the files that they speak of must too.
        if stored := local_path(self.artifacts):
            for file in (file for file in folder.rglob("*") if file.is_file()):
                flush(stored / (to or "") / file.relative_to(folder))

    @property
    def artifacts(self) -> str:
        return self._store.client.get_run(self.id).info.artifact_uri

    def log_json(self, document: Mapping[str, object], file: str) -> None:
        self._store.client.log_dict(self.id, document, file)


@contextmanager
def _claiming(store: Store, experiment: str) -> Iterator[Claim]:
    """Ctrl-C may come when the store has a run whose id we do not know yet."""
    claim = store.claim(experiment)
    try:
        yield claim
    except KeyboardInterrupt:
        claim.release(all_ended=False)
        store.close_abandoned()
        raise


def _create(store: Store, experiment: str, name: str, tags: Mapping[str, str], seconds: float) -> str:
    tags = {"mlflow.user": user(), "mlflow.source.name": f"prognos {__version__}", **tags}
    return store.client.create_run(experiment, int((time.time() - seconds) * 1000), tags, name).info.run_id


def flatten(estimates: Mapping[str, Estimate]) -> dict[str, float | None]:
    flat = {}
    for name, each in estimates.items():
        flat[name] = each.value
        if each.low is not None:
            flat |= {f"{name}_low": each.low, f"{name}_high": each.high}
    return flat


def read_estimates(store: Store, run_id: str) -> dict[str, Estimate]:
    data = store.client.get_run(run_id).data
    reasons = {key.removeprefix(_UNDEFINED): text for key, text in data.tags.items() if key.startswith(_UNDEFINED)}
    get = data.metrics.get
    return {
        name: Estimate(get(name), get(f"{name}_low"), get(f"{name}_high"), reasons.get(name, ""))
        for name in (*data.metrics, *reasons)
    }


def link_from_launcher(store: Store, runs: Mapping[str, Run]) -> None:
    """`mlflow run` makes a run of its own, in the Default experiment. Points from there to ours."""
    if launcher := os.environ.get("MLFLOW_RUN_ID"):
        links = [f"- [{name}](#/experiments/{run.experiment}/runs/{run.id})" for name, run in runs.items()]
        tags = {"mlflow.note.content": "\n".join(links), **{f"run.{name}": run.id for name, run in runs.items()}}
        store.client.log_batch(launcher, tags=[RunTag(key, value) for key, value in tags.items()])


def code_tags(workspace: Path) -> dict[str, str]:
    commit = get_git_commit(str(workspace.resolve()))
    return {"prognos.version": __version__} | ({"mlflow.source.git.commit": commit} if commit else {})


def user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
