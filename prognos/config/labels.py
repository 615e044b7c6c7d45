"""When two labels are the same."""

INITIALS = {"y": "yes", "n": "no"}


def fold_label(label: str) -> str:
    folded = label.casefold()
    return INITIALS.get(folded, folded)
