"""The words in a name, and those that speak of death."""

import re

DEATH = r"death|mortality|deceased|\b(dead|died|mort|dth|dod|alive|expired?|vital status)\b"


def spaced(name: str) -> str:
    """`VitalStatus_30d` as `vital status d`."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()
