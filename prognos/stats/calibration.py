"""Logistic regression of the outcome on a model's log odds."""

import numpy as np
from scipy.special import expit, logit

# No model is sure of an outcome: this bounds log odds and log loss.
EPSILON = 1e-7


def log_odds(risk: np.ndarray) -> np.ndarray:
    return logit(np.clip(risk, EPSILON, 1 - EPSILON))


def calibration_line(
    label: np.ndarray, score: np.ndarray, weight: np.ndarray, slope_penalty: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Intercept and slope, by Newton's method. NaN where none exists.

    A penalty draws the slope towards 1, and makes it exist even under perfect separation.
    """
    centre = score.mean()
    x = score - centre
    powers = np.stack([np.ones_like(x), x, x * x], axis=1)
    observed = (weight * label) @ powers[:, :2]
    with np.errstate(all="ignore"):
        # A flat start converges where the model's own, possibly wild, log odds would not.
        line = np.array([logit(observed[0] / weight.sum()), 0])
        for _ in range(30):
            risk = expit(line @ powers[:, :2].T)
            expected = weight * risk
            g0, g1 = observed - expected @ powers[:, :2]
            h0, h1, h2 = (expected * (1 - risk)) @ powers
            g1, h2 = g1 - slope_penalty * (line[1] - 1), h2 + slope_penalty
            step = np.array([h2 * g0 - h1 * g1, h0 * g1 - h1 * g0]) / (h0 * h2 - h1 * h1)
            size = abs(step[0]) + abs(step[1]) * x.std()
            line += step / np.maximum(size / 2, 1)
            if not size > 1e-6:
                break
    if not size <= 1e-6:
        line[:] = np.nan
    return line[0] - line[1] * centre, line[1]


def recalibration(label: np.ndarray, score: np.ndarray, weight: np.ndarray) -> tuple[float, float]:
    """The line that turns log odds into calibrated ones. It always exists, and never reverses the ranking."""
    weight = weight / weight.mean()
    intercept, slope = calibration_line(label, score, weight, slope_penalty=1)
    if not slope > 0:
        return float(log_odds(np.average(label, weights=weight))), 0.0
    return float(intercept), float(slope)
