"""joblib's Dask backend, on workers that run our own code and hold the cohort's predictors."""

import logging
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

import joblib
import pandas as pd
from distributed import Client, KilledWorker
from joblib._dask import DaskDistributedBackend

from prognos.errors import InputError, MachineError, describe
from prognos.search.versions import code_versions

WAIT_SECONDS = 20

# A lost connection is reported as an error of ours, without Dask's tracebacks.
logging.getLogger("distributed").setLevel(logging.CRITICAL)


class _Backend(DaskDistributedBackend):
    """joblib's own waits for ever on a task that Dask gives up, and takes a cancellation for a result."""

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        """With one, joblib would work in this process."""
        return max(2, super().effective_n_jobs(n_jobs))

    def submit(self, func: Any, callback: Any = None) -> Future[Any]:
        future = super().submit(func, callback)
        future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        if isinstance(out, KilledWorker):
            raise MachineError("One unit of work killed several workers, most often for want of memory.")
        if isinstance(out, BaseException):
            raise MachineError(f"The cluster gave up a unit of work. {describe(out)}")
        return super().retrieve_result_callback(out)


@contextmanager
def open_cluster(address: str, predictors: pd.DataFrame) -> Iterator[tuple[int, Any, Callable[[], Any]]]:
    """The number of threads, a handle on the predictors, and joblib's configuration."""
    try:
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"'{address}' is not a scheduler's address. Write it as tcp://HOST:PORT.") from error
    except OSError as error:
        raise MachineError(f"No Dask scheduler answers at {address}. Start it, or search here with --jobs.") from error
    with client, warnings.catch_warnings():
        _require_our_code(client, address)
        # As a task, and not scattered: the scheduler then restores it after any worker's death, and forgets it with us.
        warnings.filterwarnings("ignore", "Sending large graph", UserWarning)
        handle = client.submit(_held, predictors, pure=False)
        count = sum(client.nthreads().values())
        yield count, handle, lambda: joblib.parallel_config(_Backend(client=client), n_jobs=-1)


def _require_our_code(client: Client, address: str) -> None:
    try:
        client.wait_for_workers(1, WAIT_SECONDS)
    except TimeoutError as error:
        raise MachineError(f"The scheduler at {address} has no worker. Start one: dask worker {address}") from error
    ours = code_versions()
    try:
        workers = client.run(code_versions)
    except ImportError as error:
        raise InputError(f"A worker of {address} cannot import prognos: {error}. Install it there.") from error
    for worker, theirs in workers.items():
        for name in (name for name in ours if theirs.get(name) != ours[name]):
            raise InputError(
                f"The worker {worker} has {name} {theirs.get(name)}, and this machine has {ours[name]}. Install the "
                "same on both, or their models would differ."
            )


def _held(predictors: pd.DataFrame) -> pd.DataFrame:
    return predictors
