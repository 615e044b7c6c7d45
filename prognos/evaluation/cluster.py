"""joblib's Dask backend, on workers that run our own code and hold the cohort's predictors."""

import logging
import socket
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import joblib
import pandas as pd
from distributed import Client, KilledWorker
from joblib._dask import DaskDistributedBackend

from prognos.errors import InputError, MachineError, PrognosError, describe
from prognos.search.versions import code_versions

WAIT_SECONDS = 20


class _Backend(DaskDistributedBackend):
    """joblib's own waits for ever on a task that Dask gives up, and takes a cancellation for a result."""

    def __init__(self, client: Client, versions: dict[str, str]) -> None:
        super().__init__(client=client)
        self._versions = versions

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        """With one, joblib would work in this process."""
        return max(2, super().effective_n_jobs(n_jobs))

    def submit(self, func: Any, callback: Any = None) -> Future[Any]:
        # A worker may have joined since the start.
        func.items = [(partial(_checked_work, self._versions, work), *given) for work, *given in func.items]
        future = super().submit(func, callback)
        future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        if isinstance(out, KilledWorker):
            raise MachineError("One unit of work killed several workers, most often for want of memory.")
        if isinstance(out, BaseException) and not isinstance(out, PrognosError):
            raise MachineError(f"The cluster gave up a unit of work. {describe(out)}")
        return super().retrieve_result_callback(out)


@contextmanager
def open_cluster(address: str, predictors: pd.DataFrame) -> Iterator[tuple[int, Any, Callable[[], Any]]]:
    """The number of threads, a handle on the predictors, and joblib's configuration."""
    _silence_dask()
    try:
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"'{address}' is not a scheduler's address. Write it as tcp://HOST:PORT.") from error
    except OSError as error:
        raise MachineError(f"No Dask scheduler answers at {address}. Start it, or search here with --jobs.") from error
    with client, warnings.catch_warnings():
        _require_our_code(client, address, versions := code_versions())
        # As a task, and not scattered: the scheduler then restores it after any worker's death, and forgets it with us.
        warnings.filterwarnings("ignore", "Sending large graph", UserWarning)
        handle = client.submit(_held, predictors, pure=False)
        count = sum(client.nthreads().values())
        yield count, handle, lambda: joblib.parallel_config(_Backend(client, versions), n_jobs=-1)


def _silence_dask() -> None:
    """A lost connection is reported as an error of ours. Dask gives each of these its own level and handler."""
    for name in "distributed", "distributed.client", "distributed.gc", "tornado.application":
        logging.getLogger(name).setLevel(logging.CRITICAL)


def _require_our_code(client: Client, address: str, versions: dict[str, str]) -> None:
    try:
        client.wait_for_workers(1, WAIT_SECONDS)
    except TimeoutError as error:
        raise MachineError(f"The scheduler at {address} has no worker. Start one: dask worker {address}") from error
    try:
        client.run(_require_versions, versions)
    except ImportError as error:
        raise InputError(f"A worker of {address} cannot import prognos: {error}. Install it there.") from error


@cache
def _workers_versions() -> dict[str, str]:
    """A worker keeps the code that it imported, so its source is hashed once."""
    return code_versions()


def _require_versions(wanted: dict[str, str]) -> None:
    """Runs on a worker."""
    own = _workers_versions()
    for name in (name for name in wanted if own.get(name) != wanted[name]):
        raise InputError(
            f"A worker on {socket.gethostname()} has {name} {own.get(name)}, and this machine has {wanted[name]}. "
            "Install the same on both, or their models would differ."
        )


def _checked_work(versions: dict[str, str], work: Callable[..., Any], *arguments: Any) -> Any:
    _require_versions(versions)
    return work(*arguments)


def _held(predictors: pd.DataFrame) -> pd.DataFrame:
    return predictors
