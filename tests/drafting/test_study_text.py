import re
from pathlib import Path

import pandas as pd
from hypothesis import example, given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from prognos.config.section import NAME_PATTERN
from prognos.config.source import Source
from prognos.drafting.draft import Draft
from prognos.drafting.names import safe_name
from prognos.drafting.request import Request
from prognos.drafting.roles import Role
from prognos.drafting.study_text import study_text
from prognos.tables.table import Table


@given(st.lists(st.text(min_size=1), min_size=4, max_size=4, unique=True))
@example(["null", "a: b # c", "x\nknown_at_index: true", '\\"\u2028\x85\xa0é'])
@example(["1e3", "No", "\r- y", "[*&]"])
def test_any_name_survives_the_study_and_none_escapes_a_comment(names):
    outcome, predictor, excluded, suspect = names
    roles = [Role("outcome"), Role("predictor"), Role("excluded", excluded), Role("suspect", suspect)]
    table = Table("t", pd.DataFrame(dict.fromkeys(names, (0.0, 1.0))))
    draft = Draft(Request(Source(file="t.csv"), (outcome,)), table, dict(zip(names, roles, strict=True)))
    text, load = study_text(draft, Path("projects/t")), YAML(typ="safe", pure=True).load

    label = {"label": outcome} if len(outcome.split()) > 1 else {}
    assert load(text) == {
        "format": 1,
        "tables": {"patients": {"file": "../../t.csv"}},
        "outcomes": {safe_name(outcome, "outcome"): {"column": outcome, "event": ["1"], **label}},
        "predictors": [predictor],
    }
    assert load(text.replace("\n  # - ", "\n  - "))["predictors"] == [predictor, excluded, suspect]


@given(st.lists(st.text(), max_size=5))
@example(["Décès", "deces", "死亡", "../.."])
def test_names_are_made_safe_and_distinct(texts):
    taken = []
    for text in texts:
        taken.append(safe_name(text, "outcome", taken))
    assert len(set(taken)) == len(texts)
    assert all(re.fullmatch(NAME_PATTERN, name) for name in taken)
