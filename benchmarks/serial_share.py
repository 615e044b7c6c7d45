"""How much of a run no number of workers can shorten, and the speed-up that this implies.

python -m benchmarks.serial_share EXAMPLE [--trials N] [--repeats N]
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

CORES = 8, 32, 128


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("example")
    parser.add_argument("--trials", type=int)
    parser.add_argument("--repeats", type=int)
    options = parser.parse_args()
    started, units = time.process_time(), []

    import prognos
    from prognos.config.workspace import Workspace
    from prognos.evaluation import workers
    from prognos.workflows.init import lay_example

    def timed(*arguments, run_unit=workers.run_unit):
        before = time.process_time()
        results = run_unit(*arguments)
        units.append(time.process_time() - before)
        return results

    workers.run_unit = timed
    with TemporaryDirectory(prefix="prognos-") as folder:
        lay_example(Workspace(Path(folder)), options.example)
        prognos.run(workspace=folder, trials=options.trials, repeats=options.repeats, jobs=1)
    total = time.process_time() - started
    serial = total - sum(units)
    print(f"{total:.0f} CPU seconds, {serial / total:.0%} of them serial; {len(units)} units, up to {max(units):.1f} s")
    for cores in CORES:
        print(f"Projected on {cores} cores: {total / (serial + max(sum(units) / cores, max(units))):.1f} times as fast")


if __name__ == "__main__":
    main()
