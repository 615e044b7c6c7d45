"""Whether arms differ by more than chance."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from prognos.analyses import _ways as ways
from prognos.evaluation.context import Context
from prognos.report.exhibit import Exhibit
from prognos.stats.influence import Scorer
from prognos.stats.multiplicity import holm
from prognos.stats.paired import paired_test
from prognos.stats.performance import Draws

TITLE = "Tests between arms"


def analyse(context: Context, *, metrics: Sequence[str] = ("auroc", "brier")) -> list[Exhibit]:
    names, assessment = ways.metric_names(metrics, ways.TITLES, "pairwise_tests' 'metrics'"), context.assessment
    readings = {arm: ways.readings(assessment, arm) for arm in ways.scored_arms(assessment)}
    if len(readings) < 2:
        return [Exhibit("pairwise_tests", TITLE, f"Only one arm was fitted.{ways.failed_text(assessment)}")]
    scorer, splits = Scorer(assessment.tested), assessment.scheme.splits
    test_over_train = float(np.mean([split.test.sum() / split.train.sum() for split in splits]))
    families = []
    for name in names:
        for way in (ways.OURS,) if name == "auroc" else (ways.PAPER, ways.OURS):
            found = {arm: scorer.measure(name, each[way].risk, each[way].flagged) for arm, each in readings.items()}
            families.append(_family(found, test_over_train, Metric=ways.TITLES[name], Way=way))
    error = "by patient"
    if len(splits) > 1:
        error = "the larger of that by patient and Nadeau and Bengio's for overlapping splits"
    caption = (
        f"{ways.splits_text(assessment)} Each difference is the first arm less the second, on the same patients, with "
        f"an unadjusted 95% interval. Its standard error is {error}. Holm's adjustment covers all pairs within one "
        f"metric and way. {ways.WAYS_TEXT}{ways.failed_text(assessment)}"
    )
    return [Exhibit("pairwise_tests", TITLE, caption, pd.concat(families, ignore_index=True))]


def _family(found: dict[str, Draws], test_over_train: float, **keys: str) -> pd.DataFrame:
    rows = []
    for first, second in combinations(found, 2):
        difference, p = paired_test(found[first], found[second], test_over_train)
        figures = {"Difference": difference.value, "Low": difference.low, "High": difference.high, "p": p}
        rows.append({**keys, "First": first, "Second": second, **figures, "Notes": difference.reason})
    table = pd.DataFrame(rows).astype(dict.fromkeys(("Difference", "Low", "High"), float))
    table.insert(len(table.columns) - 1, "p (Holm)", holm(table["p"].to_numpy()))
    return table
