"""Calibration and discrimination of a released model, period by period."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import binomtest

from prognos.cohort.sample import Sample
from prognos.stats.censoring import MIN_FOLLOWED
from prognos.stats.estimate import Estimate
from prognos.stats.multiplicity import holm
from prognos.stats.performance import Tested, measure
from prognos.tables.arrays import kind_of

FIGURES = ("oe_ratio", "calibration_slope", "auroc")
# Miscalibration inside these bounds raises no alarm, however certain it is.
TOLERATED = {"oe_ratio": (0.8, 1.25), "calibration_slope": (0.7, 1.4)}
_MAX_PERIODS, _EVENTS_PER_PERIOD = 12, 25
# Wald's test of the slope needs this many of each class.
_MIN_FOR_SLOPE = 20


@dataclass(frozen=True)
class Period:
    name: str
    patients: int
    events: int
    figures: dict[str, Estimate]
    p: dict[str, float] = field(default_factory=dict)
    """Against perfect calibration, adjusted for every period."""
    alarms: tuple[str, ...] = ()


def over_time(sample: Sample, risk: np.ndarray, when: pd.Series | None, alpha: float) -> tuple[Period, ...]:
    """Everyone together, then each period in order."""
    parts = {} if when is None else _periods(when.reset_index(drop=True), sample.events)
    periods = [_period("all", sample, risk)]
    for name, rows in parts.items() if len(parts) > 1 else ():
        part = sample.take(rows)
        weights = part.followed.weights() if part.followed else None
        if weights and weights.followed < MIN_FOLLOWED:
            unknown = Estimate(None, reason="too few were followed to the horizon")
            periods.append(Period(name, len(part), part.events, dict.fromkeys(FIGURES, unknown)))
        else:
            periods.append(_period(name, part.with_weights(weights.values) if weights else part, risk[rows]))
    adjusted = iter(holm(np.array([p for period in periods for p in period.p.values()])).tolist())
    return tuple(_judged(period, {name: next(adjusted) for name in period.p}, alpha) for period in periods)


def _judged(period: Period, p: dict[str, float], alpha: float) -> Period:
    def beyond(name: str) -> bool:
        (low, high), value = TOLERATED[name], period.figures[name].value
        return value is not None and not low <= value <= high

    return replace(period, p=p, alarms=tuple(name for name in p if p[name] <= alpha and beyond(name)))


def _period(name: str, sample: Sample, risk: np.ndarray) -> Period:
    once = np.zeros(len(sample), int)
    tested = Tested(sample.patient, once, once, sample.label, sample.weight)
    draws = measure(tested, risk, FIGURES)
    figures = {figure: found.estimate() for figure, found in draws.items()}
    if not sample.weight.any():
        return Period(name, len(sample), sample.events, figures)
    observed, expected = (float(np.average(each, weights=sample.weight)) for each in (sample.label, risk))
    if figures["oe_ratio"].value is None and expected:
        # No events where many were expected is miscalibration too.
        figures["oe_ratio"] = Estimate(observed / expected, reason=figures["oe_ratio"].reason)
    # Exact, so that it holds for a few events; unequal risks only make it cautious (Hoeffding 1956).
    patients = round(tested.effective_patients(sample.weight))
    p = {"oe_ratio": float(binomtest(round(observed * patients), patients, expected).pvalue)}
    if min(sample.events, sample.non_events) >= _MIN_FOR_SLOPE and figures["calibration_slope"].low is not None:
        slope = draws["calibration_slope"]
        p["calibration_slope"] = float(2 * ndtr(-abs(slope.value - 1) / slope.error))
    return Period(name, len(sample), sample.events, figures, p)


def _periods(when: pd.Series, events: int) -> dict[str, np.ndarray]:
    """Months, quarters or years, the shortest that hold enough events. Numbers are cut into equal groups."""
    most, known = min(_MAX_PERIODS, max(2, events // _EVENTS_PER_PERIOD)), when.dropna()
    if kind_of(when) == "date":
        calendars = [known.dt.to_period(length) for length in "MQY"]
        keys = next((each for each in calendars if each.nunique() <= most), calendars[-1])
        parts = {str(key): part.index.to_numpy() for key, part in known.groupby(keys)}
    else:
        keys = known if known.nunique() <= _MAX_PERIODS else pd.qcut(known, most, labels=False, duplicates="drop")
        parts = {
            " to ".join(dict.fromkeys(f"{end:.10g}" for end in (part.min(), part.max()))): part.index.to_numpy()
            for _, part in known.groupby(keys)
        }
    return parts | ({"no date": np.flatnonzero(when.isna())} if when.hasnans else {})
