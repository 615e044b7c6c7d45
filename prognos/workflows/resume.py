"""The folder from which a stopped run continues. It is named for all that the results depend on."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from prognos.errors import MachineError
from prognos.search.cache import Cache, short_hash
from prognos.search.versions import code_versions
from prognos.tracking.store import Store
from prognos.workflows.check import Checked
from prognos.workflows.job import Job
from prognos.workflows.progress import Progress

KEPT_DAYS = 30


@contextmanager
def resumable(store: Store, job: Job, checked: Checked, progress: Progress) -> Iterator[Cache]:
    """The cache outlives any failure, and is removed when the run ends well."""
    inputs, command = _inputs_key(job, checked), short_hash((job.outcomes, job.options))
    folder = store.local("work", job.project.name) / f"{inputs}.{command}.{_recipe_key(job)}"
    lock = _lock(store, folder)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress.note("The same run is under way in another process. This one waits for it.")
        lock.acquire()
    try:
        for other in set(folder.parent.iterdir()) - {folder}:
            if not other.name.startswith(inputs) or f".{command}." in other.name or _is_old(other):
                with suppress(Timeout), _lock(store, other).acquire(blocking=False):
                    _discard(other)
        if folder.exists():
            progress.note("Continuing the run that was stopped.")
        yield Cache(folder)
        _discard(folder)
    except MachineError as error:
        raise MachineError(f"{error} Finished work is kept, and the same command continues from it.") from error
    finally:
        lock.release()


def _inputs_key(job: Job, checked: Checked) -> str:
    cohort = checked.cohort
    data = hashlib.sha256(pd.util.hash_pandas_object(cohort.frame, index=False).to_numpy().tobytes())
    for at_risk in cohort.outcomes.values():
        for array in at_risk.rows, at_risk.time, at_risk.status, at_risk.weight:
            data.update(array.tobytes())
    study = job.project.study.model_dump_json(), job.project.suite_file.read_bytes()
    return short_hash((data.digest(), list(cohort.frame), cohort.flow, study, code_versions()))


def _recipe_key(job: Job) -> str:
    methods = [(file.name, file.read_bytes()) for file in sorted(job.workspace.root.glob("methods/*.py"))]
    return short_hash((job.protocol.model_dump_json(), methods))


def _lock(store: Store, folder: Path) -> FileLock:
    return FileLock(store.local("locks") / f"{folder.name}.lock")


def _is_old(folder: Path) -> bool:
    with suppress(OSError):
        return time.time() - folder.stat().st_mtime > KEPT_DAYS * 86_400
    return False


def _discard(folder: Path) -> None:
    """Renamed first, so that a kill cannot leave half of it to be resumed."""
    with suppress(FileNotFoundError):
        Cache(folder.rename(folder.with_name(f"discarded-{time.time_ns()}"))).clear()
