"""CPU seconds and peak memory of every command and protocol, as synthetic tables grow in rows and in columns.

python -m benchmarks.breadth [--shapes NAME ...] [--only PATTERN]

Each command searches in one process, and as many shapes run at once as there are cores.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import expit

from prognos.config.workspace import BUILT_IN_PROTOCOLS
from tests.processes import BIN, server

# Rows, columns, and the levels of one further column of codes.
SHAPES = {
    "2,000 columns": (1000, 2000, 0),
    "10,000 rows": (10_000, 20, 0),
    "3,000 codes": (10_000, 20, 3000),
    "200 columns": (1000, 200, 0),
    "small": (1000, 20, 0),
}
_READ = "import pandas, prognos; new = pandas.read_csv('new.csv'); "
COMMANDS = {
    "init": "prognos init old.csv --outcome event --id id --name made --known-at-index",
    "check": "prognos check",
    "mlflow run": "mlflow run . --env-manager local",
    "promote": "prognos promote made.event/1 --force --reason timing",
    "predict": "prognos predict made.event new.csv --out risks.csv",
    "evaluate": "prognos evaluate made.event new.csv",
    "monitor": "prognos monitor made.event new.csv --outcomes new.csv",
    "recalibrate": "prognos recalibrate made.event new.csv",
    "promote again": "prognos promote made.event/2 --force --reason timing",
    "rollback": "prognos rollback made.event",
    "history": "prognos history made.event",
    "models": "prognos models",
    "load and predict": ["python", "-c", _READ + "prognos.load('made.event').predict(new)"],
    "RiskClassifier": ["python", "-c", _READ + "prognos.RiskClassifier(jobs=1).fit(new.iloc[:, 2:], new['event'])"],
} | {
    name: f"prognos run --protocol {name} --trials 0 --repeats 1"
    for name in sorted({file.stem for file in BUILT_IN_PROTOCOLS.glob("*.yaml")} - {"default"})
}


def table(rows: int, columns: int, codes: int, seed: int) -> pd.DataFrame:
    """A quarter of the columns are measurements, with gaps, and the rest are flags. Eight of them matter."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, columns)).round(2)
    flags = np.arange(columns) % 4 > 0
    values[:, flags] = values[:, flags] > 1
    event = random.random(rows) < expit(-2 + values[:, :8].sum(axis=1) * 0.7)
    values[(random.random(values.shape) < 0.05) & ~flags] = np.nan
    frame = pd.DataFrame(values).add_prefix("x")
    if codes:
        frame["diagnosis"] = [f"K{number}" for number in (codes * random.random(rows) ** 2).astype(int)]
    return pd.concat([pd.DataFrame({"id": seed * rows + np.arange(rows), "event": event.astype(int)}), frame], axis=1)


def used(folder: Path, command: str | list[str]) -> str:
    program, *arguments = command.split() if isinstance(command, str) else command
    with (folder / "log").open("w+") as log:
        process = subprocess.Popen([BIN / program, *arguments], cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            print(f"{command} failed:\n{log.read()[-1500:]}", file=sys.stderr)
            return "failed"
    return f"{usage.ru_utime + usage.ru_stime:.0f} s, {usage.ru_maxrss * 1024 / 1e9:.1f}"


def over_http(folder: Path, patients: pd.DataFrame) -> dict[str, str]:
    found = {}
    with server(folder, "prognos", "serve") as client:
        for count in 1, 100:
            body = json.dumps({"patients": json.loads(patients[:count].to_json(orient="records"))})
            waits = []
            for _ in range(21):
                started = time.perf_counter()
                answer = client.post(
                    "/models/made.event/predict", content=body, headers={"Content-Type": "application/json"}
                )
                waits.append(time.perf_counter() - started)
                answer.raise_for_status()
            found[f"HTTP, {count} at once"] = f"{1000 * np.median(waits):.1f} ms"
    return found


def survey(shape: str, only: str) -> dict[str, str]:
    found = {}
    with TemporaryDirectory(prefix="prognos-") as name:
        folder, new = Path(name), table(*SHAPES[shape], seed=1)
        table(*SHAPES[shape], seed=0).to_csv(folder / "old.csv", index=False)
        new.to_csv(folder / "new.csv", index=False)
        for label, command in COMMANDS.items():
            if label == "init" or re.search(only, label):
                found[label] = used(folder, command)
                print(f"{shape}, {label}: {found[label]}", file=sys.stderr, flush=True)
            if label == "init":
                (folder / "mlruns_config/tracking.yaml").write_text("workers: 1\n")
        if re.search(only, "HTTP"):
            found |= over_http(folder, new.iloc[:, 2:])
    print(shape, found, file=sys.stderr, flush=True)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="*", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--only", default="", help="the commands whose name matches this regular expression")
    options = parser.parse_args()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        columns = list(pool.map(partial(survey, only=options.only), options.shapes))
    print(pd.DataFrame(columns, options.shapes)[::-1].T.to_string())


if __name__ == "__main__":
    main()
