"""Who is flagged against who had the event, for each arm, both ways."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from prognos.analyses._arm_lines import arm_label
from prognos.analyses._ways import WAYS_TEXT, failed_text, readings, scored_arms
from prognos.evaluation.context import Context
from prognos.report.exhibit import Exhibit
from prognos.report.masking import count_text, masking_text
from prognos.report.style import SKY

# Whether they had the event, and whether they are flagged.
CELLS = {"True positives": (1, 1), "False negatives": (1, 0), "False positives": (0, 1), "True negatives": (0, 0)}
ARMS_ACROSS = 3


def analyse(context: Context) -> list[Exhibit]:
    assessment, tested = context.assessment, context.assessment.tested
    first = (tested.repeat == 0) & (tested.weight > 0)
    patient, label, rows = tested.patient[first], tested.label[first], []
    for arm in scored_arms(assessment):
        for way, reading in readings(assessment, arm).items():
            flagged = reading.flagged[first]
            cells = {name: (label == event) & (flagged == flag) for name, (event, flag) in CELLS.items()}
            rows.append({"Arm": arm, "Way": way} | {name: len(pd.unique(patient[of])) for name, of in cells.items()})
    table, patients = pd.DataFrame(rows), len(pd.unique(patient))
    caption = (
        f"The {patients:,} test patients with a known outcome{' in the first repeat' * bool(tested.repeat.any())}, "
        f"unweighted. Shading is the share of each row. {WAYS_TEXT}{failed_text(assessment)}"
    )
    if patients < len(patient):
        caption += " A patient with several rows counts once in each cell that any of them falls in."
    counts, min_cell = table[list(CELLS)].to_numpy(), context.study.min_cell
    # Every matrix has the same events, and the same non-events, so a small count takes its partner with it.
    mask = ((counts > 0) & (counts < min_cell)).reshape(-1, 2, 2).any(axis=2).repeat(2, axis=1)
    figure = _figure(table, mask, assessment.chosen.name, min_cell)
    for name, values, hide in zip(CELLS, counts.T, mask.T, strict=True):
        if hide.any():
            table[name] = table[name].astype(object).mask(hide, [count_text(each, min_cell, True) for each in values])
    caption += f" {masking_text(min_cell)}" * bool(mask.any())
    return [Exhibit("confusion_matrices", "Confusion matrices", caption, table, figure, counts=tuple(CELLS))]


def _figure(table: pd.DataFrame, mask: np.ndarray, registered: str, min_cell: int) -> Figure:
    """All on one pair of axes, since laying out a pair for each matrix takes seconds."""
    arms = table.groupby("Arm", sort=False)
    across, down = min(ARMS_ACROSS, len(arms)), -(-len(arms) // ARMS_ACROSS)
    width, height = 6 * across + 0.2, 4.4 * down + 0.2
    figure = Figure(figsize=(0.62 * width, 0.36 * height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    shades = LinearSegmentedColormap.from_list("shades", ["#F6F6F6", SKY])

    def write(x: float, y: float, text: str, size: float = 8, weight: str = "normal") -> None:
        axes.text(x, y, text, ha="center", va="center", size=size, weight=weight)

    for place, (arm, ways) in enumerate(arms):
        left, top = 6 * (place % across) + 1.4, 4.4 * (place // across) + 2.2
        write(left + 2.15, top - 1.5, textwrap.fill(arm_label(str(arm), registered), 40), 9, "bold")
        write(left - 0.55, top + 0.5, "Event")
        write(left - 0.55, top + 1.5, "No event")
        for x, title, cells, row_mask in zip(
            (left, left + 2.3), ("Paper's way", "Ours"), ways[list(CELLS)].to_numpy(), mask[ways.index], strict=True
        ):
            counts, hide = cells.reshape(2, 2), row_mask.reshape(2, 2)
            shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1) * ~hide.any(axis=1, keepdims=True)
            axes.pcolormesh(x + np.arange(3), top + np.arange(3), shares, cmap=shades, vmin=0, vmax=1, edgecolor="w")
            write(x + 1, top - 0.75, title, 8.5)
            write(x + 0.5, top - 0.25, "Flagged", 7.5)
            write(x + 1.5, top - 0.25, "Not", 7.5)
            for (row, column), count in np.ndenumerate(counts):
                write(
                    x + column + 0.5,
                    top + row + 0.5,
                    count_text(count, min_cell, hide[row, column]),
                    7 if hide[row, column] else 9,
                )
    return figure
