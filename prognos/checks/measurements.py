"""Well-known measurements, and the values that nobody can have."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from prognos.config.study import ColumnSpec


@dataclass(frozen=True)
class Scale:
    """One unit of a measurement. The limits lie beyond the extremes of case reports."""

    medians: tuple[float, float]
    """Where a cohort's median lies in this unit."""
    low: float
    high: float
    slip: float | None = None
    """A nearer limit, on one side. Beyond it, a value is far more often in the other unit than real."""

    def limits(self, values: np.ndarray) -> tuple[float, float]:
        """`slip` applies only to a table that stays well clear of it: in intensive care, extremes are real.

        A few values that lie far beyond it are slips themselves, for the gate to find.
        """
        if self.slip is None:
            return self.low, self.high
        possible, is_floor = values[(values >= self.low) & (values <= self.high)], self.slip < self.medians[0]
        near = (possible > self.slip / _CLEAR) & (possible < self.slip * _CLEAR)
        beyond = possible < self.slip if is_floor else possible > self.slip
        if near.any() or beyond.sum() > _STRAY_SHARE * len(possible):
            return self.low, self.high
        return (self.slip, self.high) if is_floor else (self.low, self.slip)


@dataclass(frozen=True)
class Measurement:
    names: str
    """A pattern for the whole name, in lower case, without spaces, units or qualifiers."""
    scales: tuple[Scale, ...]
    zero_in_arrest: bool = False
    in_percent: bool = False


def _known(names: str, *scales: tuple[float, ...], arrest: bool = False, percent: bool = False) -> Measurement:
    return Measurement(names, tuple(Scale((a, b), *limits) for a, b, *limits in scales), arrest, percent)


_BP = "(bp|(blood|arterial)?pressure)"
_AGE = "age(at[a-z]*)?"
# Each scale is the least and greatest median, then the limits, then any limit against a slip of unit.
_MEASUREMENTS = (
    _known(_AGE, (1, 105, 0, 125), (1, 1260, 0, 1500), (1, 38000, 0, 46000)),  # years, months, days
    SYSTOLIC := _known(f"sbp|sys(t|tolic)?{_BP}|systolic|{_BP}sys(t|tolic)?|aphi", (50, 220, 25, 400), arrest=True),
    DIASTOLIC := _known(f"dbp|dia(s|st|stolic)?{_BP}|diastolic|{_BP}dia(s|st|stolic)?|aplo", (30, 130, 0, 300)),
    _known(f"map|mbp|{_BP}", (35, 220, 0, 400)),
    _known("hr|hrt|heartra?te|pulse(rate)?", (40, 200, 0, 400)),
    _known("resp|resp(iratory|iration)?rate", (8, 70, 0, 200)),
    _known("(body)?temp(erature)?", (33, 41, 10, 47), (91, 106, 50, 117)),  # Celsius, Fahrenheit
    _known("spo2|sao2|o2sat|(oxygen|o2)saturation", (0.6, 1, 0, 1), (60, 100, 0, 100, 2), percent=True),
    _known("(lv)?ef|(lv|leftventricular)?ejectionfraction", (0.15, 0.8, 0, 1), (15, 80, 0, 100, 2), percent=True),
    _known("bmi|bodymass", (12, 60, 5, 260)),
    _known("(body|standing)?height", (1, 2, 0.2, 2.8), (4.5, 6.5, 0.6, 9.2), (18, 200, 8, 280)),  # m, ft, in or cm
    _known("(body)?weight", (30, 150, 0.2, 650), (60, 330, 0.4, 1450), (500, 5000, 150, 300000)),  # kg, lb, g
    _known("(tot|total)?chol(esterol)?(total)?", (2, 10, 0, 100, 50), (80, 400, 5, 4000, 20)),  # mmol/L, mg/dL
    _known("(hdl|ldl)(c|chol|cholesterol)?", (0.5, 10, 0, 100, 25), (20, 400, 0, 4000, 5)),
    _known("triglycerides?|trigs?", (0.4, 10, 0, 350, 50), (35, 900, 0, 30000, 8)),  # mmol/L, mg/dL
    # mmol/L, mg/dL; a meter can read 0
    _known("(blood)?(glucose|gluc|glu)", (3, 35, 0, 160, 60), (55, 650, 0, 2900, 20)),
    _known("(hb|ha?emoglobin)?a1c", (4, 14, 0, 30), (20, 130, 0, 300, 15), percent=True),  # %, mmol/mol
    _known(
        "creat?|creatinine", (0.2, 15, 0, 80, 35), (20, 1300, 0, 50000, 10)
    ),  # mg/dL, µmol/L; urine has the same name
    _known("sodium|sod", (125, 155, 70, 260)),
    _known("potassium", (3, 6, 0.5, 16)),
    _known("ha?emoglobin|hgb|hb", (5, 19, 0, 30), (50, 190, 0, 300, 20)),  # g/dL or mmol/L, g/L
    _known("(arterial|blood)?ph", (7.05, 7.6, 0, 14)),
    _known("gcs(total)?|glasgowcoma(scale|score)", (3, 15, 3, 15)),
)
# Words that leave a measurement what it is. Any other word, such as `change`, `log` or `group`, makes it unknown.
_NEUTRAL = re.compile(
    r"serum|plasma|fasting|resting|baseline|base|bl|admission|adm|index|initial|patient|pt|level|value|in|of"
    r"|first|last|mean|avg|average|median|min|max|minimum|maximum|\d+[dwmy]?"
    r"|years?|yrs?|y|mm|hg|mmhg|bpm|kg|lbs?|g|cm|m|m2|inches|mg|dl|l|mmol|umol|mol|meq|c|f|pct|percent"
)
_SHORT_TIME = {"month", "months", "mo", "mos", "week", "weeks", "wks", "day", "days"}
# Below this share of possible values, the column is taken to be something else: centred, say.
_FITTING = 0.9
_CLEAR = 1.25
_STRAY_SHARE = 0.01


def words_of(name: str) -> list[str]:
    # The compatibility form also makes m² into m2, and the micro sign into mu.
    letters = unicodedata.normalize("NFKD", name).replace("\N{GREEK SMALL LETTER MU}", "u")
    name = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).casefold())


def qualifiers(name: str) -> list[str]:
    """What tells one reading of a measurement from another: `baseline`, `max`, `2`."""
    return [word for word in words_of(name) if _NEUTRAL.fullmatch(word)] + re.findall(r"\d+", name)


def recognise(name: str, spec: ColumnSpec) -> Measurement | None:
    """By the column's name, or else by its label up to any bracket or comma."""
    for text in name, re.split(r"[(\[,]", spec.label or "")[0]:
        words = words_of(text)
        kept = "".join(word for word in words if not _NEUTRAL.fullmatch(word) and word not in _SHORT_TIME)
        for known in _MEASUREMENTS:
            if re.fullmatch(f"({known.names})\\d?", kept):
                # `bmi_pct` is a percentile, or a share of something.
                if not known.in_percent and {"pct", "percent"} & {*words}:
                    return None
                if known.names == _AGE and _SHORT_TIME & {*words_of(f"{name} {spec.label} {spec.unit}")}:
                    return Measurement(_AGE, known.scales[-1:])
                return known if known.names == _AGE or not _SHORT_TIME & {*words} else None
    return None


def scale_of(known: Measurement, values: np.ndarray) -> Scale | None:
    """The narrowest unit that the sorted values are plausibly in. None for a standardised or coded column."""
    if not len(values):
        return None
    median = values[len(values) // 2]
    coded = values[-1] <= 20 and not (values % 1).any() and values[0] >= 0
    fitting = [
        scale
        for scale in known.scales
        if scale.medians[0] <= median <= scale.medians[1]
        and np.mean((values >= scale.low) & (values <= scale.high)) >= (1 if coded else _FITTING)
    ]
    return next((scale for scale in fitting if not _runs_past(values, scale.high)), fitting[-1] if fitting else None)


def _runs_past(values: np.ndarray, limit: float) -> bool:
    """Errors stand apart from the rest; a tail that reaches the limit is in a smaller unit."""
    return len(np.unique(values[(values > 0.88 * limit) & (values < 1.12 * limit)])) >= 3
