"""A laboratory's limit, such as `<5`, as a number. As a gap, it would teach a model that every unknown value is low."""

import math
import re

_BOUND = re.compile(r"([<>]=?) *(\S.*)")


def with_plain_sign(text: str) -> str:
    return text.strip().replace("≤", "<=").replace("≥", ">=")


def bound_text(cell: str, number: float) -> str:
    """One spelling for `< 5,0` and `<5`."""
    sign = with_plain_sign(cell)[:2]
    return f"{sign if sign.endswith('=') else sign[0]}{number!r}".removesuffix(".0")


def bound_value(text: str) -> float:
    """`<5` is just under 5. Raises ValueError for anything but a bound."""
    if not (found := _BOUND.fullmatch(with_plain_sign(text))):
        raise ValueError
    sign, number = found[1], float(found[2])
    return number if sign.endswith("=") else math.nextafter(number, math.inf if sign == ">" else -math.inf)
