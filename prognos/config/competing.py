"""Which outcome rules out which. Taken for loss to follow-up, deaths would inflate the other outcomes' risks."""

import re
from collections.abc import Mapping

from prognos.config.outcome import Outcome
from prognos.config.words import DEATH, spaced

NOTHING = "none"

# An outcome with one of these names is death from any cause.
_ANY_DEATH = "death", "died", "dead", "mortality", "deceased"


def competitor_of(name: str, outcomes: Mapping[str, Outcome]) -> str | None:
    own = outcomes[name]
    if own.competing or own.loss_of_contact:
        return None if own.competing == NOTHING else own.competing
    death = next((other for word in _ANY_DEATH for other in outcomes if other.casefold() == word), None)
    return None if death == name else death


def is_settled(name: str, outcomes: Mapping[str, Outcome]) -> bool:
    """Whether it is known what competes with this outcome, if anything."""
    own = outcomes[name]
    stated = own.competing or own.competing_event or own.loss_of_contact
    return bool(stated or competitor_of(name, outcomes)) or name.casefold() in _ANY_DEATH


def choice(other: str) -> str:
    return f"Add `competing: {other}`, or `competing: {NOTHING}`."


def require_deaths_settled(outcomes: Mapping[str, Outcome]) -> None:
    deaths = [name for name, each in outcomes.items() if re.search(DEATH, spaced(f"{name} {each.column} {each.date}"))]
    for name in outcomes:
        other = next((death for death in deaths if death != name), None)
        if other and not is_settled(name, outcomes):
            raise ValueError(
                f"outcomes.{name}: '{other}' looks like a death, after which it cannot happen. {choice(other)}"
            )
