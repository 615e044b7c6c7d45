"""Maps units over the processes of this machine or of a cluster, and keeps what they finish."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import joblib
import pandas as pd
import psutil
from joblib.externals.loky.process_executor import TerminatedWorkerError

from prognos.cohort.sample import compact
from prognos.errors import InputError, MachineError
from prognos.evaluation.units import ArmResult, Unit, run_unit
from prognos.search.cache import Cache

_Found = tuple[int, list[ArmResult]]


@dataclass(frozen=True)
class Workers:
    count: int
    index: pd.Index
    """The cohort's rows."""
    predictors: Any
    """Their predictors, or a handle on those that a cluster already holds."""
    config: Callable[[], Any]
    share_our_disk: bool

    def map(self, units: Sequence[Unit], caches: Sequence[Cache], budget: float | None) -> Generator[list[ArmResult]]:
        """Results in the order of the units. A budget is shared out equally among the units that search."""
        searching = sum(any(learner.space for arm in unit.arms for learner in arm.learners) for unit in units)
        seconds = None if budget is None else budget * min(1, self.count / max(searching, 1))
        found = {place: kept for place, cache in enumerate(caches) if (kept := cache.get("results"))}
        waiting = [place for place in range(len(units)) if place not in found]
        fits = [cache.part("fits") if self.share_our_disk else Cache() for cache in caches]
        tasks = (
            joblib.delayed(_work)(place, self._light(units[place]), self.predictors, seconds, fits[place])
            for place in waiting
        )
        with closing(self._finished(tasks)) as finished:
            for wanted in range(len(units)):
                while wanted not in found:
                    place, found[place] = next(finished)
                    caches[place].put(found[place], "results")
                    fits[place].clear()
                yield found.pop(wanted)

    def _light(self, unit: Unit) -> Unit:
        """With its rows' places in the cohort, and without their predictors."""
        rows = unit.sample.predictors.index
        places = pd.RangeIndex(len(rows)) if rows.equals(self.index) else self.index.get_indexer(rows)
        assert places.min() >= 0, "a unit's rows must be the cohort's"
        return replace(unit, sample=replace(unit.sample, predictors=pd.DataFrame(index=places)))

    def _finished(self, tasks: Iterable[Any]) -> Generator[_Found]:
        with self.config():
            # Without max_nbytes=None, joblib puts large arrays in files, which would hold patients' data after a kill.
            parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1, max_nbytes=None)
            try:
                results = parallel(tasks)
            except RuntimeError as error:
                # joblib fails in its own clean-up when Ctrl-C comes while the workers start.
                raise error.__context__ if isinstance(error.__context__, KeyboardInterrupt) else error from None
        try:
            while (result := next(results, None)) is not None:
                yield result
        except TerminatedWorkerError as error:
            raise MachineError(
                "A worker was killed, most often for want of memory. Fewer workers need less: try --jobs 1."
            ) from error
        finally:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*tasks .*(cancelled|not used)", UserWarning)
                results.close()


@contextmanager
def open_workers(predictors: pd.DataFrame, jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    """Every unit's sample must be rows of `predictors`."""
    if not scheduler:
        count = joblib.effective_n_jobs(jobs or -1)
        start = {"initializer": _follow_the_driver, "initargs": (os.getpid(),)}
        config = partial(joblib.parallel_config, "loky", n_jobs=count, inner_max_num_threads=1, **start)
        yield Workers(count, predictors.index, compact(predictors), config, share_our_disk=True)
        return
    try:
        from prognos.evaluation.cluster import open_cluster
    except ImportError as error:
        raise InputError('A scheduler needs Dask. In a checkout of prognos, run: pip install ".[dask]"') from error
    with open_cluster(scheduler, compact(predictors)) as (count, handle, on_cluster):
        yield Workers(count, predictors.index, handle, on_cluster, share_our_disk=False)


def _work(place: int, unit: Unit, predictors: pd.DataFrame, seconds: float | None, cache: Cache) -> _Found:
    places = unit.sample.predictors.index
    sample = replace(unit.sample, predictors=predictors if places.equals(predictors.index) else predictors.iloc[places])
    return place, run_unit(replace(unit, sample=sample), seconds, cache)


def _follow_the_driver(driver: int) -> None:
    """Ctrl-C is the driver's to handle, and a worker must not search on after the driver is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(driver)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
