"""Whether a version's own figures meet the promotion policy."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from prognos.config.settings import Policy
from prognos.stats.estimate import Estimate


@dataclass(frozen=True)
class Criterion:
    name: str
    met: bool
    text: str


@dataclass(frozen=True)
class Verdict:
    promoted: bool
    reason: str
    criteria: tuple[Criterion, ...]


def judge(
    estimates: Mapping[str, Estimate], known_at_index: bool, strongest: str, policy: Policy
) -> tuple[Criterion, ...]:
    def figure(name: str) -> Estimate:
        return estimates.get(name, Estimate(None, reason="it was not recorded"))

    events, gain, slope = int(figure("events").value or 0), figure("log_loss_gain"), figure("calibration_slope")
    least, most = policy.slope
    ratio, value = figure("oe_ratio"), replace(slope, low=None, high=None).text(2)
    interval = "is not estimable" if slope.low is None else f"is {slope.low:z.2f} to {slope.high:z.2f}"
    comparator = "the existing score" if "score_log_loss" in estimates else "the constant"
    return (
        Criterion("events", events >= policy.min_events, f"{events:,} events; needs {policy.min_events:,}"),
        Criterion(
            "log_loss_gain",
            gain.low is not None and gain.low > policy.min_log_loss_gain,
            f"log-loss gain over {comparator} {gain.text(4)}; needs an interval above {policy.min_log_loss_gain:g}",
        ),
        Criterion(
            "slope",
            slope.value is not None and least <= slope.value <= most,
            f"calibration slope {value}; needs a value from {least:g} to {most:g}",
        ),
        _overlap("slope_interval", f"the slope's 95% interval {interval}", slope, policy),
        _overlap("oe_interval", f"observed over expected {ratio.text(2)}", ratio, policy),
        Criterion(
            "known_at_index",
            known_at_index,
            "the study says that every predictor is known at the index"
            if known_at_index
            else "the study does not yet say 'known_at_index: true', that every predictor is known when the risk is "
            f"asked for. No rule finds every leak, so think first about the strongest: {strongest}",
        ),
    )


def _overlap(name: str, found: str, estimate: Estimate, policy: Policy) -> Criterion:
    least, most = policy.calibration_overlap
    met = estimate.low is not None and estimate.high is not None and estimate.low <= most and estimate.high >= least
    return Criterion(name, met, f"{found}; needs an interval that reaches {least:g} to {most:g}")
