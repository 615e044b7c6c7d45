"""A paper's protocol beside its recipe in plain scikit-learn, on the same patients and splits.

python -m benchmarks.papers claims-mortality | heart-failure

prognos is timed as a whole command, from the file to the registry. The plain recipe is given its CPU seconds over
the number of cores, as if it kept them all busy and spent nothing on starting, reading or reporting.
"""

import argparse
import json
import resource
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.machine import measure
from benchmarks.plain_recipes import CLAIMS, Arms, claims_arm, heart_failure_split
from benchmarks.tasks import LABEL, TASKS
from benchmarks.true_risks import set_keys
from prognos.cohort.build import build_cohort, read_patients
from prognos.config.workspace import Workspace
from prognos.evaluation.splits import plan_splits
from prognos.stats.metrics import METRICS
from prognos.tracking.store import Store
from prognos.workflows.init import lay_example


def claims_patients() -> pd.DataFrame:
    with TemporaryDirectory() as folder:
        lay_example(workspace := Workspace(Path(folder)), "claims")
        # A few have already lost contact at the index.
        set_keys(workspace.study_file("claims"), size=360_000)
        project = workspace.project("claims")
        sample = build_cohort(project, read_patients(project)).sample("lost")
    return sample.predictors.assign(**{LABEL: sample.label}).iloc[:346_182]


def seriously_ill_patients() -> pd.DataFrame:
    return pd.concat(TASKS["support2"].split(0)).sample(5004, random_state=0)


def lay(folder: Path, patients: pd.DataFrame, protocol: str) -> Workspace:
    workspace, predictors = Workspace(folder), list(patients.columns.drop(LABEL))
    study = {"protocol": protocol, "tables": {"patients": {"file": "patients.parquet"}}, "predictors": predictors}
    study |= {"outcomes": {"event": {"column": LABEL}}, "accept_leaks": dict.fromkeys(predictors, "known")}
    (file := workspace.study_file("paper")).parent.mkdir(parents=True)
    file.write_text(json.dumps(study))
    patients.to_parquet(file.with_name("patients.parquet"), index=False)
    return workspace


def with_peak(work, *arguments) -> tuple[Arms, float]:
    return work(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def plainly(workspace: Workspace, name: str) -> pd.DataFrame:
    project, protocol = workspace.project("paper"), workspace.protocol(name)
    sample = build_cohort(project, read_patients(project)).sample("event")
    X, y, trials = pd.get_dummies(sample.predictors, drop_first=True, dtype=float), sample.label, protocol.search.trials
    tasks = []
    for split in plan_splits(sample, protocol.evaluation, project.study.seed).splits:
        data = X[split.train], y[split.train], X[split.test]
        if name == "heart-failure":
            tasks.append((split, heart_failure_split, *data, trials))
        else:
            arrays = [np.asarray(each) for each in data]
            tasks += [(split, claims_arm, arm, smote, *arrays, trials) for smote in (True, False) for arm in CLAIMS]
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        results = joblib.Parallel(-1, batch_size=1)(joblib.delayed(with_peak)(*task[1:]) for task in tasks)
    rows = []
    for (split, *_), (arms, peak) in zip(tasks, results, strict=True):
        for arm, (score, seconds) in arms.items():
            scored = y[split.test], expit(score) if arm.startswith("svm") else score, np.ones(len(score))
            figures = {key: float(METRICS[key].compute(*scored)) for key in ("auroc", "calibration_slope")}
            rows.append({"arm": arm, "seconds": seconds, "peak": peak, **figures})
    return pd.DataFrame(rows)


def ours(workspace: Workspace) -> pd.DataFrame:
    store = Store(workspace)
    runs = store.client.search_runs([store.experiment("paper")], "tags.kind = 'arm'")
    return pd.DataFrame({run.data.params["arm"]: run.data.metrics for run in runs}).T[["auroc", "calibration_slope"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("protocol", choices=["claims-mortality", "heart-failure"])
    name = parser.parse_args().protocol
    patients = claims_patients() if name == "claims-mortality" else seriously_ill_patients()
    print(f"{len(patients):,} patients, {patients.shape[1] - 1} predictors, {patients[LABEL].sum():,} events")
    with TemporaryDirectory(prefix="prognos-") as folder:
        workspace = lay(Path(folder), patients, name)
        seconds = measure(workspace.root, "prognos run paper")
        found = ours(workspace)
        plain = plainly(workspace, name)
    theirs, cores = (
        plain.groupby("arm").agg({"auroc": "mean", "calibration_slope": "mean", "seconds": "sum"}),
        joblib.cpu_count(),
    )
    print(theirs.join(found.add_prefix("our ")).round(4).to_string())
    plain_seconds = theirs["seconds"].sum() / cores
    print(f"Plainly: {plain_seconds:.0f} s, and {plain['peak'].max():.2f} GB in each of {cores} processes")
    print(f"prognos is {plain_seconds / seconds:.1f} times as fast")


if __name__ == "__main__":
    main()
