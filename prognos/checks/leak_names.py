"""Column names that speak of follow-up or of what happened later. Follow-up time and honest age differ only by name."""

import re

from prognos.config.words import DEATH, spaced

_LATER = {
    "follow-up time": r"\b(fu|follow ?up|censor\w*|tte|last (contact|seen)|days? to)\b|\b(fu|obs|os|pfs)?time(?!d\b)",
    "death": DEATH,
    "survival": r"\bsurv(?!ey|eill)",
    "the length of the stay": r"\b[a-z]?los\b|length of stay",
    "the cost of care": r"\b(tot(al)?)?(costs?|charges?)\b|[a-z]cst\b",
    "a later event": r"\b(outcome|incident|relapse\w*|recurrence|readmit\w*|readmission|discharge\w*|post ?op\w*)\b",
}
# These place a column before the index, or make it a measurement.
_EARLIER = re.compile(
    r"\b(prior|prev|previous|past|history|hx|fam|family|father|mother|parents?|pre ?op\w*"
    r"|(?<!since )(?<!from )(?<!after )(?<!post )baseline"
    r"|prothrombin|thromboplastin|clotting|bleeding|refill|sleep|screen|sitting)\b"
)
# These do so too, but not for a death or for survival: `died_before_discharge`.
_RELATIVE = re.compile(r"\b(before|times|since(?! (baseline|index|randomi|enrol)))\b")
_FINAL = ("death", "survival")
# Beside other words, these two have many meanings: a band of time from onset, no doctor because of cost.
_LOOSE = re.compile(r"\b(time|cost)\b")
_PLAIN = re.compile(r"^\w+$|\b(os|obs|pfs|event|to|tot|total|days?|weeks?|months?|years?|yrs?)\b")


def later_meaning(name: str, *, loosely: bool = True) -> str | None:
    """What the name speaks of, if that is known only after the index. `loosely` counts any word `time` or `cost`."""
    words = spaced(name)
    if _EARLIER.search(words):
        return None
    if not loosely and not _PLAIN.search(words):
        words = _LOOSE.sub("", words)
    meanings = _FINAL if _RELATIVE.search(words) else _LATER
    return next((meaning for meaning in meanings if re.search(_LATER[meaning], words)), None)
