import numpy as np
import pandas as pd

from prognos.cohort import sample
from prognos.tables.arrays import to_array


def test_a_compact_sample_is_smaller_and_keeps_every_value():
    columns = {"flag": [0.0, 1, 1], "large": [1, 200, 3], "gap": [1, np.nan, 0], "part": [0.5, 1, 2], "text": [*"aba"]}
    frame = pd.DataFrame(columns, index=[7, 2, 5])
    compact = sample.compact(frame)
    assert compact["flag"].dtype == np.int8
    for name in frame:
        np.testing.assert_array_equal(to_array(compact[name]), to_array(frame[name]))
