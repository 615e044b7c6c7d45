"""Each group's discrimination and calibration, side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from prognos.report.style import BLUE, GREY, ORANGE
from prognos.stats.estimate import Estimate
from prognos.stats.metrics import METRICS

NAMES = ("auroc", "calibration_slope", "oe_ratio")
_ROW_INCHES, _WIDTH, _LEFT = 0.24, 9.5, 0.38


@dataclass(frozen=True)
class Line:
    variable: str
    level: str
    patients: str
    events: str
    estimates: Mapping[str, Estimate]


def forest_plot(lines: Sequence[Line], overall: Mapping[str, Estimate]) -> Figure:
    """Margins are fixed, since a layout engine would double the time to draw it."""
    rows: list[str | Line] = []
    for at, line in enumerate(lines):
        rows += [line] if at and lines[at - 1].variable == line.variable else [line.variable, line]
    height = _ROW_INCHES * len(rows) + 0.95
    figure = Figure(figsize=(_WIDTH, height))
    margins = {"left": _LEFT, "right": 0.985, "bottom": 0.6 / height, "top": 1 - 0.35 / height, "wspace": 0.14}
    panels = figure.subplots(1, len(NAMES), gridspec_kw=margins)
    for axes, name in zip(panels, NAMES, strict=True):
        axes.set(xlabel=METRICS[name].title, ylim=(len(rows) - 0.4, -0.5), yticks=[])
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        if name != "auroc":
            axes.axvline(1, color=GREY, linewidth=0.8)
        if (value := overall[name].value) is not None:
            axes.axvline(value, color=ORANGE, linestyle="--", linewidth=1)
        for y, row in enumerate(rows):
            if isinstance(row, str):
                continue
            if (found := row.estimates[name]).value is None:
                axes.text(0.02, y, "not estimable", transform=axes.get_yaxis_transform(), va="center", size=8, c=GREY)
                continue
            axes.plot(found.value, y, "s", color=BLUE, markersize=4.5)
            if found.low is not None:
                axes.plot([found.low, found.high], [y, y], color=BLUE)

    def write(x: float, y: float, text: str, align: str = "left", weight: str = "normal") -> None:
        place = (x, panels[0].transData.transform((0, y))[1] / figure.bbox.height)
        figure.text(*place, text, ha=align, va="center", size=9, weight=weight, parse_math=False)

    write(_LEFT - 0.015, -1, "Events / patients", "right", "bold")
    for y, row in enumerate(rows):
        if isinstance(row, str):
            write(0.01, y, _cut(row, 42), weight="bold")
        else:
            write(0.02, y, _cut(row.level, 27))
            write(_LEFT - 0.015, y, f"{row.events} / {row.patients}", "right")
    return figure


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
