"""One in-memory Optuna study: the portfolio first, then the sampler's trials, pruned fold by fold."""

import warnings
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from itertools import product

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState

from prognos.config.protocol import Dimension
from prognos.search.effort import Effort
from prognos.search.folds import Folds
from prognos.search.plan import Arm, Learner
from prognos.search.trial import Trial, TrialRecord

# Trials are asked for and told in batches of a fixed size, so that the number of threads cannot change them.
BATCH = 2

optuna.logging.set_verbosity(optuna.logging.ERROR)


class Tuner:
    def __init__(self, arm: Arm, folds: Folds, effort: Effort, pool: Executor) -> None:
        self._arm, self._folds, self._effort, self._pool = arm, folds, effort, pool
        self._tunable = {learner.name: learner for learner in arm.learners if learner.space}
        self._study = optuna.create_study(
            direction="minimize",
            sampler=optuna.samplers.TPESampler(seed=folds.seed, n_startup_trials=6),
            pruner=optuna.pruners.MedianPruner(n_startup_trials=2),
        )
        self._cache = effort.cache.part(arm.name)
        self._reference: dict[int, float] = {}
        self.trials: list[Trial] = []
        self.records: list[TrialRecord] = []

    @property
    def complete(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.state == "complete"]

    def run(self) -> None:
        self._run_portfolio()
        remaining = self._arm.search.trials if self._tunable and self.complete else 0
        while remaining > 0 and not self._effort.spent:
            self._run_batch(min(BATCH, remaining))
            remaining -= BATCH

    def importances(self) -> dict[str, float]:
        """Optuna's view of which settings mattered. Empty where too few complete trials differ."""
        with warnings.catch_warnings(), suppress(ValueError, RuntimeError):
            warnings.filterwarnings("ignore", module="optuna|prognos", category=UserWarning)
            return optuna.importance.get_param_importances(self._study)
        return {}

    def _run_portfolio(self) -> None:
        # Each learner's first entry comes before any second one, so a deadline leaves the most varied ensemble.
        entries = [
            (rank, learner, each) for learner in self._arm.learners for rank, each in enumerate(learner.portfolio)
        ]
        entries.sort(key=lambda entry: entry[0])
        trials = [Trial(learner, each, self._folds, self._cache) for _, learner, each in entries]

        def fit(task: tuple[Trial, int]) -> None:
            trial, fold = task
            # The first entry always runs, and one that has begun is finished.
            if trial is trials[0] or trial.chains or not self._effort.spent:
                trial.fit(fold)

        list(self._pool.map(fit, product(trials, self._folds.numbers)))
        for trial in trials:
            if trial.error or len(trial.chains) == len(self._folds.numbers):
                trial.state = "failed" if trial.error else "complete"
                self.records.append(trial.record(len(self.trials), "portfolio"))
                self.trials.append(trial)
        if self.complete and self._tunable:
            best = min(self.complete, key=lambda trial: trial.loss(self._folds.numbers[-1]))
            self._reference = {fold: best.loss(fold) for fold in self._folds.numbers}
            for trial in self.complete:
                self._tell_portfolio(trial)

    def _tell_portfolio(self, trial: Trial) -> None:
        if trial.learner.name not in self._tunable:
            return
        settings = trial.learner.step.estimator(0, trial.settings).get_params()
        params, distributions = {"learner": trial.learner.name}, self._learner_axis()
        for key, axis in trial.learner.space.items():
            if axis.holds(settings[key]):
                params[_key(trial.learner, key)] = settings[key]
                distributions[_key(trial.learner, key)] = _distribution(axis)
        self._study.add_trial(
            optuna.trial.create_trial(
                params=params,
                distributions=distributions,
                value=trial.loss(self._folds.numbers[-1]),
                intermediate_values={fold: self._excess(trial, fold) for fold in self._folds.numbers},
            )
        )

    def _run_batch(self, size: int) -> None:
        batch = [self._ask() for _ in range(size)]
        for fold in self._folds.numbers:
            alive = [(asked, trial) for asked, trial in batch if trial.state == "running"]
            self._fit([trial for _, trial in alive], fold)
            for asked, trial in alive:
                if trial.state == "running":
                    asked.report(self._excess(trial, fold), fold)
                    if fold == self._folds.numbers[-1]:
                        trial.state = "complete"
                    elif self._effort.spent or asked.should_prune():
                        trial.state = "pruned"
        for asked, trial in batch:
            record = trial.record(len(self.trials), "sampler")
            state = {"complete": TrialState.COMPLETE, "pruned": TrialState.PRUNED}.get(trial.state, TrialState.FAIL)
            self._study.tell(asked, record.log_loss, state)
            if trial.state != "complete":
                trial.chains.clear()
            self.records.append(record)
            self.trials.append(trial)

    def _fit(self, trials: Sequence[Trial], fold: int) -> None:
        list(self._pool.map(lambda trial: trial.fit(fold), trials))

    def _ask(self) -> tuple[optuna.Trial, Trial]:
        asked = self._study.ask(self._learner_axis())
        learner = self._tunable[asked.params["learner"]]
        settings = {key: _suggest(asked, _key(learner, key), axis) for key, axis in learner.space.items()}
        return asked, Trial(learner, settings, self._folds, self._cache)

    def _learner_axis(self) -> dict[str, BaseDistribution]:
        return {"learner": CategoricalDistribution(list(self._tunable))}

    def _excess(self, trial: Trial, fold: int) -> float:
        """Loss over the best portfolio entry's. Folds differ more than trials do, which would mislead the pruner."""
        return trial.loss(fold) - self._reference[fold]


def _key(learner: Learner, setting: str) -> str:
    return f"{learner.name}.{setting}"


def _distribution(axis: Dimension) -> BaseDistribution:
    if axis.low is None or axis.high is None:
        return CategoricalDistribution(axis.choices)
    if isinstance(axis.low, int) and isinstance(axis.high, int):
        return IntDistribution(axis.low, axis.high, log=axis.log)
    return FloatDistribution(axis.low, axis.high, log=axis.log)


def _suggest(trial: optuna.Trial, name: str, axis: Dimension) -> object:
    match _distribution(axis):
        case IntDistribution(low=low, high=high):
            return trial.suggest_int(name, low, high, log=axis.log)
        case FloatDistribution(low=low, high=high):
            return trial.suggest_float(name, low, high, log=axis.log)
    return trial.suggest_categorical(name, axis.choices)
