import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from prognos.cohort.flow import FlowStep, after
from prognos.report.exhibit import Exhibit
from prognos.report.masked_records import mask_flow, mask_text
from prognos.report.masking import hidden_cells, mask_table, pooled_runs


def test_a_small_count_takes_the_next_smallest_and_their_shares_with_it():
    table = pd.DataFrame({"Group": list("abc"), "Events": [2, 30, 9], "Share": [0.1, 0.2, 0.3]})
    masked = mask_table(Exhibit("t", "T", table=table, counts=("Events",)), 5).table
    assert masked.to_numpy().tolist() == [["a", "<5", "masked"], ["b", 30, 0.2], ["c", "masked", "masked"]]


@given(arrays(int, (4, 3), elements=st.integers(1, 40)))
def test_no_total_gives_a_cell_away(counts):
    mask = hidden_cells(counts, 5)
    assert mask[counts < 5].all()
    assert 1 not in [*mask.sum(axis=0), *mask.sum(axis=1)]


def test_remainders_do_not_give_a_small_loss_away():
    flow = after((FlowStep("read", 0, 100),), "young", 2)
    assert mask_flow(after(flow, "1 impossible value of age made missing", 0), 5)[-1][0].startswith("<5 impossible")
    assert mask_flow(flow, 5) == [("read", 0, "masked"), ("young", "<5", 98)]
    assert mask_flow(after(flow, "old", 20), 5) == [("read", 0, 100), ("young", "<5", "masked"), ("old", "masked", 78)]


def test_counts_in_sentences_are_masked_and_other_numbers_are_not():
    assert mask_text("3 of 1,200 rows fail", 5) == "<5 rows fail"
    assert mask_text("1,198 of 1,200 rows fail", 5) == "all but <5 rows fail"
    for text in "1,003 of 1,200 rows fail", "the header is row 2", "2 columns without a name":
        assert mask_text(text, 5) == text


def test_groups_are_joined_until_none_has_a_small_count():
    labels = [np.arange(25) < events for events in (0, 1, 4, 10, 2)]
    assert pooled_runs(labels, 5) == [slice(0, 1), slice(1, 3), slice(3, 5)]
