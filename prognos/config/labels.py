"""When two labels are the same."""

from collections.abc import Mapping

INITIALS = {"y": "yes", "n": "no"}

# The words for one answer, and those for its opposite.
_OPPOSITES = (("yes", "true", "1"), ("no", "false", "0")), (("male", "m"), ("female", "f"))


def fold_label(label: str) -> str:
    folded = label.casefold()
    return INITIALS.get(folded, folded)


def synonyms(levels: Mapping[str, str]) -> dict[str, str]:
    """Other words for folded levels, where both answers are among them: `true` for Yes beside No."""
    found: dict[str, str] = {}
    for answers in _OPPOSITES:
        # A code such as 1 or M says little by itself, so a column of such codes must hold nothing else.
        used = [[word for word in words if word in levels] for words in answers]
        if all(len(each) == 1 for each in used) and (len(levels) == 2 or all(len(each[0]) > 1 for each in used)):
            found |= {word: levels[own] for words, (own,) in zip(answers, used, strict=True) for word in words}
    return found
