"""What a manuscript needs: its methods, the TRIPOD+AI checklist, and how to repeat the run."""

import platform
from importlib import import_module
from importlib.metadata import version

import pandas as pd

from prognos.evaluation.context import Context
from prognos.report.exhibit import Chapter, Exhibit
from prognos.report.methods_text import describe_methods
from prognos.report.tripod import FILLED, checklist

_LIBRARIES = ("prognos", "numpy", "pandas", "scipy", "scikit-learn", "optuna", "onnxruntime", "duckdb")


def chapter(context: Context, command: str, data_digest: str) -> Chapter:
    methods = describe_methods(context)
    items = checklist(context, methods)
    caption = (
        f"The run fills {items['Status'].eq(FILLED).sum()} of the {len(items)} entries, and the rest need the author. "
        "The topics are paraphrased: submit the official checklist (Collins and others, BMJ 2024;385:e078378)."
    )
    facts = {"Command": command, "Seed": str(context.study.seed), "Data digest": data_digest}
    facts |= {"Python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    # Its distribution's name differs between systems.
    facts["xgboost"] = import_module("xgboost").__version__
    repeat = (
        "Run the command in a workspace with the same data and the logged study.yaml and protocol.yaml. "
        "Under a time budget, the result also depends on the machine's speed."
    )
    exhibits = (
        Exhibit("tripod_ai", "TRIPOD+AI checklist", caption, items),
        Exhibit("reproduction", "Repeating this run", repeat, pd.DataFrame(facts.items(), columns=["Item", "Value"])),
    )
    return Chapter("Reporting", (" ".join(filter(None, methods.values())),), exhibits)
