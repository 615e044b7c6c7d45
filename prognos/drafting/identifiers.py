"""Which columns identify a person or a row, and which of them is the patient id."""

import re
from enum import Enum

import numpy as np
import pandas as pd

from prognos.drafting.names import words
from prognos.model.encoder import MIN_LEVEL_COUNT
from prognos.tables.arrays import kind_of

_PERSON = "patient|pat|pt|subject|subj|usubj|person|participant|respondent|member|bene|beneficiary|client|study|rand"
_PERSON_ID = re.compile(
    rf"(unique|anon)?({_PERSON})(id|identifier|uid|key|code|nbr|nr|no|num|number)?"
    r"|.*(patient|subject|person|participant)id|pid|eid|seqn|mrn|ssn|(nhs|chi|medicalrecord)(no|nr|num|number)"
)
_ID_WORDS = {"id", "uid", "uuid", "guid", "identifier", "nbr"}
_SERIAL = re.compile(r"(record|case|encounter|visit|admission|chart|account|serial|claim|sample)(nr|no|num|number)")
_WORD_IN_ID = re.compile(r"(oid|acid|lipid|fluid|liquid|solid|aid|covid|valid|morbid|carotid|cuspid|rapid|gravid|mid)$")
_EPISODE = re.compile(r"encounter|visit|adm|stay|episode|claim|sample|row")
_NAME = re.compile(rf"({_PERSON})?s?(first|last|middle|given|family|full|sur|fore|maiden|f|l)?names?")
_CONTACT = {"email", "mail", "phone", "telephone", "fax", "address", "street", "postcode", "postal", "zip", "zipcode"}
_CONTACT |= {"initials", "passport", "surname"}
_CODE = re.compile(r"diag.*|dx|icd.*|atc|drg|cpt|hcpcs|proc.*|snomed|loinc|ndc|drug|medication|specialty")


class Identifier(Enum):
    """In the order in which they are preferred as the patient id."""

    PERSON = "its name is that of a patient id"
    NAMED = "its name is that of an id"
    EPISODE = "its name is that of an episode's id"
    SHAPED = "its values look like ids"


def is_personal(name: str, column: pd.Series) -> bool:
    """A person's name or contact details; but not a flag such as has_phone."""
    parts = words(name)
    return bool(_NAME.fullmatch("".join(parts)) or (_CONTACT.intersection(parts) and column.nunique() > 2))


def is_row_number(column: pd.Series) -> bool:
    if len(column) < 20 or not is_whole(column) or not column.is_unique:
        return False
    return bool(column.max() - column.min() < 1.5 * len(column))


def is_whole(column: pd.Series) -> bool:
    return kind_of(column) == "number" and bool((column.dropna() % 1 == 0).all())


def has_id_name(name: str) -> bool:
    parts = words(name) or [""]
    last = next((part for part in reversed(parts) if not part.isdigit()), "")
    joined = last.endswith("id") and not _WORD_IN_ID.search(last)
    return joined or last in _ID_WORDS or parts[0] == "id" or bool(_SERIAL.fullmatch("".join(parts)))


def has_code_name(name: str) -> bool:
    return any(_CODE.fullmatch(word) for word in words(name))


def is_mostly_rare(values: pd.Series) -> bool:
    counts = values.value_counts()
    return bool(counts[counts < MIN_LEVEL_COUNT].sum() > len(values) / 2)


def identifier(name: str, column: pd.Series) -> Identifier | None:
    values, joined = column.dropna(), "".join(words(name))
    is_text, distinct = kind_of(column) == "text", values.nunique()
    if distinct < 3 or not (is_text or is_whole(values)):
        return None
    # Alone, these are as likely a prothrombin time or a trial's arm.
    if _PERSON_ID.fullmatch(joined) and joined not in ("pt", "rand", "study") and distinct >= min(20, len(values) / 10):
        return Identifier.PERSON
    if has_code_name(name) and distinct < 0.9 * len(values):
        return None
    if has_id_name(name) and (joined == "id" or is_mostly_rare(values) or distinct > max(50, len(values) / 50)):
        return Identifier.EPISODE if _EPISODE.search(joined) else Identifier.NAMED
    if is_text:
        coded = distinct >= 20 and values.head(1000).str.fullmatch(r"\S*\d\S*").mean() > 0.9
        # A patient's visits are about equally many for everyone, whereas a few codes account for many rows.
        shaped = coded and values.value_counts().iloc[0] <= max(1, len(values) / 50) and distinct > len(values) / 20
    else:
        shaped = distinct == len(values) >= 50 and values.min() >= 1e6 and values.max() < 10 * values.min()
    return Identifier.SHAPED if shaped else None


def is_shared_code(name: str, frame: pd.DataFrame) -> bool:
    """Whether a repeating `code` is a diagnosis, say, and no patient's: a patient's rows agree on sex or birth."""
    if words(name)[-1:] not in (["code"], ["cd"]) or frame[name].nunique() >= 0.9 * frame[name].count():
        return False
    rows = frame.dropna(subset=name).sort_values(name, kind="stable")
    repeated = rows[name].duplicated().to_numpy()[1:]
    for other in frame.columns.drop(name):
        level, distinct = pd.factorize(rows[other])
        known = level[level >= 0]
        # A code's description agrees with it too.
        if not len(known) or (kind_of(rows[other]) == "text" and len(distinct) > 3):
            continue
        pairs = repeated & (level[1:] >= 0) & (level[:-1] >= 0)
        by_chance = ((np.bincount(known) / len(known)) ** 2).sum()
        if (level[1:] != level[:-1])[pairs].sum() < 0.1 * (1 - by_chance) * pairs.sum():
            return False
    return True


def choose_id(frame: pd.DataFrame, found: dict[str, Identifier]) -> str | None:
    """Among equals, the one that repeats most, since keeping too many rows in one fold does no harm."""
    order = list(Identifier)
    # Rows without an id leave the cohort, so a column with gaps must be worth it.
    usable = [
        name
        for name in found
        if not frame[name].hasnans
        or (found[name] is not Identifier.SHAPED and frame[name].isna().mean() < 0.1 and _repeats(frame[name]))
    ]

    def rank(name: str) -> tuple[int, bool, int]:
        return order.index(found[name]), frame[name].hasnans, frame[name].nunique()

    return min(usable, key=rank, default=None)


def _repeats(column: pd.Series) -> bool:
    return not column.dropna().is_unique
