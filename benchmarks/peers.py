"""RiskClassifier beside AutoGluon and FLAML, one at a time on the same cores and splits.

python -m benchmarks.peers --peers PYTHON [--tasks NAME ...] [--entries NAME ...] [--splits N]

PYTHON belongs to an environment with the peers. Each result is added to --results, and is not measured twice.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.tasks import LABEL, TASKS
from prognos.report.style import BLUE, GREEN, ORANGE, new_panels
from prognos.stats.metrics import METRICS

SMALL_SECONDS, LARGE_SECONDS = 60, 300
# The contender, and its share of the peers' time. The last has at least ten times as long as our defaults took.
ENTRIES = {
    "ours_tenth": ("prognos", 0.1),
    "ours_default": ("prognos", 0),
    "ours_equal": ("prognos", 1),
    "autogluon": ("autogluon", 1),
    "flaml": ("flaml", 1),
    "flaml_tenfold": ("flaml", None),
}
PAIRS = (
    ("ours_tenth", "autogluon"),
    ("ours_tenth", "flaml"),
    ("ours_equal", "autogluon"),
    ("ours_default", "flaml_tenfold"),
)
FIGURES = ["log_loss", "auroc", "calibration_slope"]


def measure(task: str, split: int, contender: str, seconds: float, peers: str) -> dict[str, float]:
    train, test = TASKS[task].split(split)
    with TemporaryDirectory() as folder:
        for name, frame in ("train", train), ("test", test):
            frame.reset_index(drop=True).to_parquet(Path(folder) / f"{name}.parquet")
        python = sys.executable if contender == "prognos" else peers
        script = Path(__file__).with_name("contender.py").resolve()
        subprocess.run([python, script, contender, str(seconds), folder], check=True, cwd=folder)
        result = json.loads((Path(folder) / "result.json").read_text())
    label, risk = test[LABEL].to_numpy(float), np.array(result.pop("risk"))
    return result | {name: float(METRICS[name].compute(label, risk, np.ones(len(risk)))) for name in FIGURES}


def summarise(results: pd.DataFrame, plot: Path) -> None:
    print(results.groupby(["task", "entry"])[[*FIGURES, "seconds", "peak_gb"]].mean().round(4).to_string())
    loss = results.pivot(index=["task", "split"], columns="entry", values="log_loss")
    for ours, peer in PAIRS:
        if {ours, peer} <= set(loss) and len(ratios := (loss[ours] / loss[peer]).dropna()):
            by_task = ratios.groupby("task").agg(["mean", "min", "max", "count"])
            print(f"\n{ours} over {peer}: geometric mean {np.exp(np.log(by_task['mean']).mean()):.4f}")
            print(by_task.round(4).to_string())
    figure, (axes,) = new_panels([("Seconds to fit and predict", "Test log loss over AutoGluon's, %")], (6.4, 4))
    points = results.join(loss["autogluon"].rename("reference"), on=["task", "split"]).dropna()
    for contender, colour, marker in ("prognos", BLUE, "o"), ("autogluon", ORANGE, "s"), ("flaml", GREEN, "^"):
        own = points[[ENTRIES[entry][0] == contender for entry in points["entry"]]]
        excess = 100 * (own["log_loss"] / own["reference"] - 1)
        axes.scatter(own["seconds"], excess, color=colour, marker=marker, label=contender)
    axes.set_xscale("log")
    axes.legend(frameon=False)
    figure.savefig(plot, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True)
    parser.add_argument("--tasks", nargs="*", choices=TASKS, default=list(TASKS))
    parser.add_argument("--entries", nargs="*", choices=ENTRIES, default=list(ENTRIES))
    parser.add_argument("--splits", type=int, default=3, help="For each small task. A large one has one.")
    parser.add_argument("--results", type=Path, default=Path("peers.jsonl"))
    options = parser.parse_args()
    options.results.touch()
    rows = [json.loads(line) for line in options.results.read_text().splitlines()]
    done = {(row["task"], row["split"], row["entry"]): row for row in rows}
    for split in range(options.splits):
        for task in (name for name in options.tasks if not (split and TASKS[name].large)):
            for entry in (name for name in options.entries if (task, split, name) not in done):
                contender, share = ENTRIES[entry]
                usual = LARGE_SECONDS if TASKS[task].large else SMALL_SECONDS
                seconds = 10 * done[task, split, "ours_default"]["seconds"] if share is None else share * usual
                if share is None and seconds <= done[task, split, "flaml"]["seconds"]:
                    found = done[task, split, "flaml"]
                else:
                    found = measure(task, split, contender, seconds, options.peers)
                done[task, split, entry] = found | {"task": task, "split": split, "entry": entry}
                with options.results.open("a") as file:
                    print(json.dumps(done[task, split, entry]), file=file)
    if "autogluon" in {entry for _, _, entry in done}:
        summarise(pd.DataFrame(done.values()), options.results.with_suffix(".png"))


if __name__ == "__main__":
    main()
