"""The command line's entry: it turns every expected failure into a message and an exit status."""

import atexit
import gc
import json
import signal
import sys
import time
from collections.abc import Sequence
from types import FrameType

from prognos.cli.commands import app
from prognos.errors import InputError, PrognosError, PromotionRefusedError, machine_faults

INTERRUPTED = 130
_SECONDS_TO_STOP = 10
_ENDS: dict[object, str] = {
    INTERRUPTED: "Stopped.",
    InputError.exit_status: "Bad usage. Standard error says what is wrong.",
}

_deaf_until = 0.0


def main(arguments: Sequence[str] | None = None) -> None:
    # Imports make a million lasting objects. Searching them for cycles is a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, _interrupt)
    sys.exit(run_command(arguments))


def run_command(arguments: Sequence[str] | None) -> int:
    try:
        with machine_faults():
            app(arguments, prog_name="prognos")
    except PrognosError as error:
        print(f"Error: {error}", file=sys.stderr)
        if "--json" in (arguments or sys.argv) and not isinstance(error, PromotionRefusedError):
            print(json.dumps({"error": str(error)}))
        return error.exit_status
    except SystemExit as end:
        if end.code == INTERRUPTED:
            resumes = (arguments or sys.argv[1:])[0] == "run"
            print("Stopped." + " Finished work is kept, and the same command continues." * resumes, file=sys.stderr)
        if end.code in _ENDS and "--json" in (arguments or sys.argv):
            print(json.dumps({"error": _ENDS[end.code]}))
        return int(end.code or 0)
    return 0


def _interrupt(number: int, frame: FrameType | None) -> None:
    """`mlflow run` follows Ctrl-C with SIGTERM, which must not cut short the closing of runs.

    Later ones count again, since Python drops an interrupt that comes during a finaliser.
    """
    global _deaf_until
    if time.monotonic() >= _deaf_until:
        _deaf_until = time.monotonic() + _SECONDS_TO_STOP
        raise KeyboardInterrupt
