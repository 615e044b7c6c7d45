"""Risks from a registered model."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import cpu_count

from prognos.cohort.eligibility import Reasons
from prognos.config.source import Source
from prognos.config.workspace import Project, Workspace
from prognos.errors import InputError
from prognos.model.risk_model import RiskModel
from prognos.tables.blocks import BLOCK_CELLS
from prognos.tables.write import require_writable, write_blocks
from prognos.tracking.logged_study import logged_study
from prognos.tracking.registry import Registry
from prognos.tracking.store import Store
from prognos.workflows.inputs import input_blocks, with_marks
from prognos.workflows.study_inputs import open_study, study_files, study_inputs

# Each thread holds a block in memory.
MAX_THREADS = 8

_IDLE = "the row is empty, or is a header, total or note"

# Rows, and the reasons for refusing some of them that the contract cannot see.
_Rows = tuple[pd.DataFrame, Reasons]


@dataclass(frozen=True)
class Predicted:
    model: str
    version: int
    out: str
    rows: int
    refused: dict[str, int]
    """How many rows got no risk, by reason."""
    warned: dict[str, int]
    """How many rows got a risk with a warning, by warning."""
    notes: tuple[str, ...]


def load(model: str, *, workspace: str | Path = ".") -> RiskModel:
    """`NAME` for its Production version, or `NAME/VERSION`."""
    registry = Registry(Store(Workspace(Path(workspace))))
    return registry.load(registry.find(model))


def predict_file(workspace: Workspace, model: str, source: Source, out: Path) -> Predicted:
    """The source is a table, or a study file."""
    project = _study_in(source)
    tables = [Path(name) for name in (source.file, source.names) if isinstance(name, str)]
    _require_safe(out, study_files(project) if project else tables)
    registry = Registry(Store(workspace))
    version = registry.find(model)
    loaded = registry.load(version)
    notes: list[str] = []
    if project:
        blocks, id_column = _study_blocks(loaded, project, notes), project.study.id
    else:
        source = with_marks(source, logged_study(registry.store, version))
        blocks = ((block.frame, {_IDLE: block.idle}) for block in input_blocks(loaded, source, notes))
        id_column = loaded.question.id_column
    rows, refused, warned = 0, Counter[str](), Counter[str]()
    with write_blocks(out) as write:
        for answers in _scored(loaded, blocks, id_column):
            write(answers)
            rows += len(answers)
            refused.update(answers["reason"].value_counts().drop("", errors="ignore").to_dict())
            for text, count in answers["warnings"].value_counts().items():
                warned.update(dict.fromkeys(filter(None, str(text).split("; ")), count))
    return Predicted(version.name, version.number, str(out), rows, dict(refused), dict(warned), tuple(notes))


def _study_in(source: Source) -> Project | None:
    if not source.is_study:
        return None
    if source != Source(file=source.file):
        raise InputError(f"--read is for a table. Give those keys under the table in {source.file}.")
    return open_study(Path(str(source.file)))


def _require_safe(out: Path, inputs: Iterable[Path]) -> None:
    for file in inputs:
        if out.exists() and file.exists() and out.samefile(file):
            raise InputError(f"--out names the input file, {file}. Choose another.")
    require_writable(out)


def _study_blocks(model: RiskModel, project: Project, notes: list[str]) -> Iterator[_Rows]:
    frame, reasons = study_inputs(model, project, notes)
    step = max(1, BLOCK_CELLS // len(model.inputs))
    for start in range(0, len(frame), step):
        rows = slice(start, start + step)
        yield frame.iloc[rows], {reason: applies[rows] for reason, applies in reasons.items()}


def _scored(model: RiskModel, blocks: Iterable[_Rows], id_column: str | None) -> Iterator[pd.DataFrame]:
    """In order, reading no further ahead than keeps the threads busy."""
    threads = min(cpu_count(), MAX_THREADS)
    waiting: deque[Future[pd.DataFrame]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for frame, reasons in blocks:
            waiting.append(pool.submit(_answers, model, frame, reasons, id_column))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)


def _answers(model: RiskModel, frame: pd.DataFrame, reasons: Reasons, id_column: str | None) -> pd.DataFrame:
    answers = model.predict(frame).astype({"warnings": "str", "reason": "str"})
    # The first reason that applies is the one left standing.
    for reason, applies in reversed(reasons.items()):
        answers.loc[applies, ["risk", "warnings", "reason"]] = np.nan, "", reason
    if id_column in frame:
        answers.insert(0, "id" if id_column in answers else id_column, frame[id_column])
    return answers
