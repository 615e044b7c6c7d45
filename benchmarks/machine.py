"""Seconds and peak memory of the real commands, each in a new workspace. Memory is PSS over all processes (Linux).

python -m benchmarks.machine startup | default | million [--size PEOPLE] [--format csv] [--keep FOLDER]
"""

import argparse
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

REPOSITORY = Path(__file__).parent.parent
SAMPLE_SECONDS = 0.25


def tree_pss(pid: int) -> int:
    """In bytes. A process may end while it is read."""
    total = 0
    with suppress(OSError):
        total += 1024 * sum(map(int, re.findall(r"\nPss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())))
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(tree_pss(int(child)) for child in children.read_text().split())
    return total


def measure(folder: Path, command: str, status: int = 0) -> float:
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with TemporaryFile("w+") as output:
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            command.split(), cwd=folder, env=os.environ | {"PATH": path}, stdout=output, stderr=output
        )
        while process.poll() is None:
            peak = max(peak, tree_pss(process.pid))
            with suppress(subprocess.TimeoutExpired):
                # Short commands are sampled more often.
                process.wait(min(SAMPLE_SECONDS, 0.005 + (time.perf_counter() - start) / 50))
        seconds = time.perf_counter() - start
        if process.returncode != status:
            output.seek(0)
            sys.exit(f"{output.read()}\n{command} ended with status {process.returncode}, not {status}.")
    print(f"{command}: {seconds:.2f} s, {peak / 1e9:.2f} GB at the peak", flush=True)
    return seconds


def startup(folder: Path, _: argparse.Namespace) -> None:
    measure(folder, "prognos --help")
    measure(folder, "prognos init --example frailty")
    measure(folder, "prognos run frailty --protocol default --outcome death --trials 0")
    measure(folder, "prognos models")
    with (folder / "projects/frailty/study.yaml").open("a", encoding="utf-8") as study:
        study.write("\npredictor: [age]\n")
    print("With a mistake in the study:")
    measure(folder, "prognos run frailty", status=2)


def default(folder: Path, _: argparse.Namespace) -> None:
    subprocess.run(["git", "clone", "--quiet", REPOSITORY, folder], check=True)
    measure(folder, "mlflow run . --env-manager local")
    measure(folder, "prognos models")


def write_people(folder: Path, size: int, file: str) -> str:
    """Lays the frailty example with its table in a file. Returns the study as it was."""
    from benchmarks.true_risks import set_keys
    from prognos.cohort.build import read_patients
    from prognos.config.workspace import Workspace
    from prognos.tables.write import write_table
    from prognos.workflows.init import lay_example

    workspace = Workspace(folder)
    lay_example(workspace, "frailty")
    study = workspace.study_file("frailty")
    set_keys(study, size=size)
    write_table(read_patients(workspace.project("frailty")).frame, folder / file)
    text = study.read_text("utf-8")
    study.write_text(re.sub(r"\{synthetic: .*\}", f"{{file: '{folder / file}'}}", text), "utf-8")
    return text


def million(folder: Path, options: argparse.Namespace) -> None:
    # In a process of its own, so that this one holds no memory while the run is measured.
    with ProcessPoolExecutor(1) as pool:
        synthetic = pool.submit(write_people, folder, options.size, f"people.{options.format}").result()
    print(f"{options.size:,} synthetic people, from {options.format}")
    measure(folder, "prognos run frailty --protocol default")

    import prognos
    from benchmarks.true_risks import errors, fresh_cohort
    from prognos.config.workspace import Workspace

    workspace = Workspace(folder)
    workspace.study_file("frailty").write_text(synthetic, "utf-8")
    fresh = fresh_cohort(workspace, "frailty")
    print("\n| Outcome | MAE | Constant's MAE | Brier | True risks' Brier | Constant's Brier | Refused |")
    print("|---" * 7 + "|")
    for outcome in fresh.outcomes:
        print(f"| {outcome} | {errors(prognos.load(f'frailty.{outcome}/1', workspace=folder), fresh, outcome)} |")


def main() -> None:
    benchmarks = {each.__name__: each for each in (startup, default, million)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=benchmarks)
    parser.add_argument("--size", type=int, default=1_095_612)
    parser.add_argument("--format", choices=["csv", "parquet"], default="parquet")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder to work in, which is kept")
    options = parser.parse_args()
    with TemporaryDirectory(prefix="prognos-") as temporary:
        folder = (options.keep or Path(temporary) / "workspace").resolve()
        folder.mkdir(parents=True)
        benchmarks[options.name](folder, options)


if __name__ == "__main__":
    main()
