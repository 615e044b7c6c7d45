"""How often the 95% intervals cover the truth, in seeded synthetic cohorts with known risks.

python benchmarks/coverage.py fixed|recipe|noise [--cohorts N]
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from prognos.cohort.folds import id_keys
from prognos.cohort.sample import Followed, Sample
from prognos.config.protocol import Evaluation, Protocol
from prognos.config.settings import Policy
from prognos.evaluation.assessment import MODEL, Assessment, assess
from prognos.evaluation.criteria import judge
from prognos.evaluation.splits import plan_splits
from prognos.evaluation.units import plan_units, run_unit
from prognos.search.plan import plan_arms
from prognos.stats.censoring import Status, censoring_weights
from prognos.stats.estimate import Estimate
from prognos.stats.metrics import METRICS
from prognos.stats.performance import Tested, measure
from prognos.tables.arrays import to_arrays

EFFECTS = np.array([0.7, 0.5, 0.4, 0.3, 0.1])
HEADLINE = ("auroc", "brier", "calibration_slope")
# Losses to follow-up for each patient and horizon: a third are lost before it.
LOSS_RATE = 0.4


@dataclass(frozen=True)
class Setting:
    events: int
    censored: bool
    strength: float
    """The standard deviation of the true log odds."""

    def __str__(self) -> str:
        return f"| {self.events} | {'yes' if self.censored else 'no'}"

    def population(self, size: int, random: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
        values = random.normal(size=(size, len(EFFECTS)))
        return pd.DataFrame(values, columns=list("abcde")), expit(-2 + self.strength * values @ EFFECTS)

    def cohorts(self, count: int) -> Iterator[Sample]:
        random = np.random.default_rng([self.events, self.censored, int(self.strength * 10)])
        seen = (1 - np.exp(-LOSS_RATE)) / LOSS_RATE if self.censored else 1
        size = round(self.events / seen / self.population(100_000, random)[1].mean())
        patient = id_keys(pd.Series(range(size)))
        for _ in range(count):
            predictors, risk = self.population(size, random)
            event = random.random(size) < risk
            end = np.where(event, random.random(size), 1)
            lost = random.exponential(1 / LOSS_RATE, size) if self.censored else np.full(size, np.inf)
            time, status = np.minimum(end, lost), np.where(lost < end, Status.CENSORED, event)
            followed = Followed(time, status, predictors[[]]) if self.censored else None
            label = (status == Status.EVENT).astype(np.int8)
            yield Sample(predictors, patient, label, censoring_weights(time, status).values, followed)


def settings(strength: float) -> list[Setting]:
    return [Setting(events, censored, strength) for events, censored in product((70, 500), (False, True))]


def true_value(name: str, risk: np.ndarray, truth: np.ndarray) -> float:
    """Each person is both an event and a non-event, weighted by their true risk, so no outcome is drawn."""
    with np.errstate(all="ignore"):
        label = np.repeat([1.0, 0.0], len(risk))
        return float(METRICS[name].compute(label, np.tile(risk, 2), np.append(truth, 1 - truth)))


def covers(found: Estimate, truth: float) -> bool:
    """A missing interval counts as a miss."""
    return found.low is not None and found.high is not None and found.low <= truth <= found.high


def header(*titles: str) -> None:
    print(f"| Events | Censored | {' | '.join(titles)} |\n{'|---' * (len(titles) + 2)}|")


def fixed(cohorts: int) -> None:
    def risk_of(predictors: pd.DataFrame, strength: float) -> np.ndarray:
        """Too extreme, and blind to two predictors."""
        return expit(-2 + 1.2 * strength * predictors.to_numpy()[:, :3] @ EFFECTS[:3])

    header("True AUROC", *(metric.title for metric in METRICS.values()), "AUROC in 5 folds")
    for strength in 1.0, 2.5, 8.0:
        people, truth = settings(strength)[0].population(1_000_000, np.random.default_rng(1))
        values = {name: true_value(name, risk_of(people, strength), truth) for name in METRICS}
        for setting in settings(strength):
            hits = []
            for sample in setting.cohorts(cohorts):
                zeros = np.zeros(len(sample), int)
                tested = Tested(sample.patient, zeros, zeros, sample.label, sample.weight)
                risk, fold = (
                    risk_of(sample.predictors, strength),
                    np.argsort(sample.stratum, kind="stable").argsort() % 5,
                )
                found = *measure(tested, risk).items(), *measure(replace(tested, fold=fold), risk, ["auroc"]).items()
                hits.append([covers(each.estimate(), values[name]) for name, each in found])
            shares = " | ".join(f"{share:.1%}" for share in np.mean(hits, axis=0))
            print(f"{setting} | {values['auroc']:.2f} | {shares} |", flush=True)


def assessed(sample: Sample, seed: int) -> Assessment:
    """The constant and logistic regression, under the default scheme."""
    arms, scheme = plan_arms(Protocol.model_construct(), Path()), plan_splits(sample, Evaluation(), seed)
    results = [result for unit in plan_units("event", sample, arms, scheme, seed) for result in run_unit(unit)]
    return assess(sample, arms, scheme, results)


def recipe(cohorts: int) -> None:
    header("Cohorts", *(f"{METRICS[name].title}: bias, coverage" for name in HEADLINE))
    for setting in settings(1):
        people, truth = setting.population(50_000, np.random.default_rng(1))
        errors, hits = [], []
        for seed, sample in enumerate(setting.cohorts(cohorts)):
            assessment = assessed(sample, seed)
            final = assessment.chosen.ensemble
            assert final is not None
            risk = final.risk_and_raw(to_arrays(people, people.columns))[0]
            pairs = [(assessment.draws[MODEL][name], true_value(name, risk, truth)) for name in HEADLINE]
            errors.append([found.value - value for found, value in pairs])
            hits.append([covers(found.estimate(), value) for found, value in pairs])
        figures = zip(np.nanmean(errors, axis=0), np.mean(hits, axis=0), strict=True)
        print(f"{setting} | {cohorts} | {' | '.join(f'{bias:+.4f}, {hit:.0%}' for bias, hit in figures)} |", flush=True)


def noise(cohorts: int) -> None:
    header("Cohorts", "Gain above zero", "Promoted")
    for setting in settings(0):
        gains = promoted = 0
        for seed, sample in enumerate(setting.cohorts(cohorts)):
            estimates = assessed(sample, seed).estimates() | {"events": Estimate(sample.events)}
            # The floor on events alone would refuse every small cohort.
            met = {each.name: each.met for each in judge(estimates, True, "", Policy(min_events=0))}
            gains, promoted = gains + met["log_loss_gain"], promoted + all(met.values())
        print(f"{setting} | {cohorts} | {gains} | {promoted} |", flush=True)


def main() -> None:
    parts = {"fixed": fixed, "recipe": recipe, "noise": noise}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--cohorts", type=int, default=1000, help="for each setting")
    options = parser.parse_args()
    parts[options.part](options.cohorts)


if __name__ == "__main__":
    main()
