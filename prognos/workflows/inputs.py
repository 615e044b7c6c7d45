"""A file as a model's inputs, a block of rows at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from prognos.config.source import Source
from prognos.config.study import PATIENTS, Study
from prognos.errors import InputError
from prognos.model.risk_model import RiskModel
from prognos.tables.arrays import kind_of
from prognos.tables.blocks import BLOCK_CELLS, Block
from prognos.tables.read import read_blocks


def with_marks(source: Source, study: Study) -> Source:
    """A code such as -99 means what it meant in training, unless the source gives marks of its own."""
    marks = {"missing", "not_missing"} - source.model_fields_set
    return source.model_copy(update={key: getattr(study.tables[PATIENTS], key) for key in marks})


def read_inputs(model: RiskModel, source: Source) -> Iterator[pd.DataFrame]:
    """The patients' rows: the id, if the file has it, and the inputs. The contract refuses an unreadable cell."""
    for block in input_blocks(model, source, []):
        if not block.idle.all():
            yield block.frame[~block.idle]


def input_blocks(model: RiskModel, source: Source, notes: list[str], cells: int = BLOCK_CELLS) -> Iterator[Block]:
    """Every row, a patient's or not. The reader adds to `notes`."""
    kinds = {field.name: field.kind for field in model.contract.fields}
    for block in read_blocks(source, Path(), kinds, model.question.id_column, notes, cells):
        for field in model.contract.fields:
            if block.units.get(field.name, field.unit).casefold() != field.unit.casefold():
                raise InputError(
                    f"The cells of '{field.name}' are in {block.units[field.name]}, and the model takes "
                    f"{field.unit or 'plain numbers'}. Convert them to the unit of its training data, and leave it off."
                )
        yield replace(block, frame=as_inputs(model, block.frame, block.unreadable))


def as_inputs(model: RiskModel, frame: pd.DataFrame, unreadable: Mapping[str, np.ndarray]) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for field in model.contract.fields:
        column = frame[field.name]
        if field.name in unreadable:
            unread = np.isin(np.arange(len(frame)), unreadable[field.name]) & ~column.isin(field.bound_values)
            is_number = kind_of(column) == "number"
            frame[field.name] = column.mask(unread, np.inf) if is_number else column.astype(object).mask(unread, "?")
        elif field.kind == kind_of(column) == "text" and any(level.isdecimal() for level in field.levels):
            # A column of codes with a gap in it is saved by pandas and SPSS as 1.0, 2.0.
            whole = column.str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)
            frame[field.name] = column.mask(whole.isin(field.levels) & ~column.isin(field.levels), whole)
    return frame
