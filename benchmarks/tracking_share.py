"""The share of the default run's CPU time that goes to MLflow: python -m benchmarks.tracking_share

It counts MLflow's import, the making of the database, every call of its client, and the saving of models.
"""

import inspect
import resource
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from joblib.externals.loky import get_reusable_executor

import prognos
from prognos.config.workspace import Workspace
from prognos.workflows.init import lay_example

spent, inside = Counter[str](), threading.local()


def counted(function: Callable) -> Callable:
    @wraps(function)
    def call(*arguments, **keywords):
        if getattr(inside, "call", False):
            return function(*arguments, **keywords)
        inside.call, started = True, time.thread_time()
        try:
            return function(*arguments, **keywords)
        finally:
            inside.call = False
            spent[function.__name__] += time.thread_time() - started

    return call


def main() -> None:
    client = counted(import_module)("mlflow").MlflowClient
    flavour = counted(import_module)("prognos.tracking.flavour")
    flavour.save_mlflow_model = counted(flavour.save_mlflow_model)
    for name, method in list(vars(client).items()):
        if inspect.isfunction(method):
            setattr(client, name, counted(method))
    with TemporaryDirectory(prefix="prognos-") as folder:
        lay_example(Workspace(Path(folder)), "elderly")
        prognos.run(workspace=folder)
    # A child's time is known once it has ended.
    get_reusable_executor(reuse=True).shutdown(wait=True)
    total = sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(f"{spent.total():.1f} of {total:.1f} CPU seconds: {spent.total() / total:.1%}")
    print(", ".join(f"{name} {seconds:.1f}" for name, seconds in spent.most_common(8)))


if __name__ == "__main__":
    main()
