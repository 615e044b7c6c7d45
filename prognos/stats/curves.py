"""The points of ROC, precision-recall and decision curves, for rows from `known_rows`."""

import numpy as np

from prognos.stats.bins import safe_edges, totals_from
from prognos.stats.performance import Tested

# Finer among the highest risks, where a rare outcome's events are.
_RANKS = 1 - np.append(np.geomspace(0.0005, 0.1, 40), np.linspace(0.11, 0.99, 89))


def ranking_curve(tested: Tested, risk: np.ndarray, min_cell: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sensitivity, 1 - specificity and PPV as ever more are flagged. As in AUROC, patients are ranked within folds."""
    rank = np.empty(len(risk))
    for rows in tested.known_by_split:
        place = np.unique(risk[rows], return_inverse=True)[1]
        tied = np.bincount(place, tested.weight[rows])
        rank[rows] = ((np.cumsum(tied) - tied / 2) / tied.sum())[place].round(9)
    edges = safe_edges(rank, _RANKS, tested.patient, min_cell, tested.label)
    events, others = (totals_from(rank, edges, tested.weight * (tested.label == side))[::-1] for side in (1, 0))
    return events / events[-1], others / others[-1], events / (events + others)


def benefit(label: np.ndarray | float, threshold: np.ndarray | float) -> np.ndarray:
    """Of treating a patient: an event gains 1, and a non-event costs the threshold's odds (Vickers and Elkin 2006)."""
    return np.asarray(label - (1 - label) * threshold / (1 - threshold))


def net_benefit(tested: Tested, risk: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Of treating those at or above each of the ascending thresholds."""
    events, others = (totals_from(risk, thresholds, tested.weight * (tested.label == side))[1:] for side in (1, 0))
    return (events + others * benefit(0, thresholds)) / tested.weight.sum()
