"""Kills a run at random moments, resumes it, and compares each end with an unbroken run's.

python -m benchmarks.kills [KILLS]
"""

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.processes import command, started
from tests.stores import end_state, lay_two_outcomes, query

RUN = "prognos", "run", "--jobs=1"


def stage(root: Path) -> str:
    if versions := query(root, "SELECT 1 FROM model_versions"):
        return f"{len(versions)} registered"
    if query(root, "SELECT 1 FROM tags WHERE value = 'trial'"):
        return "logging"
    return "searching" if list(root.glob(".prognos/work/*/*")) else "starting"


def whole(root: Path) -> float:
    start = time.perf_counter()
    command(lay_two_outcomes(root), *RUN).check_returncode()
    return time.perf_counter() - start


def killed(root: Path, seconds: float) -> str | None:
    """Where the run was. None if it had done all its work."""
    with started(lay_two_outcomes(root), *RUN, errors=subprocess.DEVNULL) as process:
        time.sleep(seconds)
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
    if (found := stage(root)) == "2 registered" and not list(root.glob(".prognos/work/*/*.*")):
        return None
    command(root, *RUN).check_returncode()
    return found


def differences(state: dict, expected: dict) -> list[str]:
    found = []
    for key in sorted(state | expected):
        ours, theirs = state.get(key), expected.get(key)
        if isinstance(ours, dict) and isinstance(theirs, dict):
            found += [f"{key}: {each}" for each in differences(ours, theirs)]
        elif ours != theirs:
            found.append(f"{key}: {ours!r:.500}")
    return found


def main(kills: int) -> None:
    moments, stages, same = random.Random(0), Counter[str](), 0
    with TemporaryDirectory(prefix="prognos-") as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        roots = (Path(folder) / str(number) for number in range(10 * kills))
        references = [next(roots) for _ in range(os.cpu_count())]
        seconds = min(pool.map(whole, references))
        expected = end_state(references[0])
        while waiting := [next(roots) for _ in range(kills - stages.total())]:
            found = list(pool.map(killed, waiting, [moments.uniform(0, seconds) for _ in waiting]))
            stages.update(filter(None, found))
            for state in (end_state(root) for root, each in zip(waiting, found, strict=True) if each):
                same += state == expected
                for difference in differences(state, expected):
                    print(f"A resumed run differs in {difference}")
    print(f"{same} of {kills} resumed runs ended as the unbroken one. Killed while: {dict(stages)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 30)
