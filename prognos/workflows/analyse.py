"""Finds and runs the analyses that a protocol names."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module

from prognos import analyses
from prognos.config.protocol import Protocol
from prognos.errors import FATAL, InputError, describe, suggest
from prognos.evaluation.context import Context
from prognos.report.exhibit import Exhibit
from prognos.search.plan import LOGISTIC, stem
from prognos.workflows.progress import Progress

Analyses = Mapping[str, Callable[[Context], list[Exhibit]]]


def plan_analyses(protocol: Protocol) -> Analyses:
    known = [module.name for module in pkgutil.iter_modules(analyses.__path__) if not module.name.startswith("_")]
    planned = {}
    for step in protocol.analyses:
        if step.method not in known:
            raise InputError(f"'{step.method}' is not among the analyses. {suggest(step.method, known)}")
        analyse = import_module(f"{analyses.__name__}.{step.method}").analyse
        valid = list(inspect.signature(analyse).parameters)[1:]
        for key in step.settings.keys() - valid:
            raise InputError(f"In the protocol, {step.method} has no setting '{key}'. {suggest(key, valid)}")
        arm, arms = step.settings.get("arm"), [*protocol.arms, LOGISTIC]
        if arm is not None and stem(str(arm)) not in arms:
            raise InputError(f"In the protocol, {step.method} names no arm: '{arm}'. {suggest(str(arm), arms)}")
        planned[step.method] = partial(analyse, **step.settings)
    return planned


def run_analyses(planned: Analyses, context: Context, progress: Progress) -> list[Exhibit]:
    exhibits = []
    for name, analyse in planned.items():
        try:
            exhibits += analyse(context)
        except FATAL:
            raise
        except Exception as error:  # noqa: BLE001  An extra table must not cost the user a finished search.
            progress.note(f"{context.outcome}: the analysis {name} failed. {describe(error)}")
            exhibits.append(Exhibit(name, name.replace("_", " ").capitalize(), f"It failed. {describe(error)}"))
    return exhibits
