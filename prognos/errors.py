"""The failures that a user can mend. Each carries the exit status of the command line."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from tempfile import gettempdir


class PrognosError(Exception):
    exit_status = 1


class InputError(PrognosError, ValueError):
    """Bad usage, configuration or file."""

    exit_status = 2


class UnsettledError(InputError):
    """A file can be read in more than one way, or not without help. `key` is the study key that settles it."""

    def __init__(self, message: str, key: str, example: str) -> None:
        super().__init__(f"{message} Settle it in the study, with `{key}: {example}`.")
        self.cause, self.key, self.example = message, key, example


class GateError(PrognosError):
    """The data failed its gate."""

    exit_status = 3


class MachineError(PrognosError):
    """The disk, the memory, a worker or a server failed. The same command may work once that is mended."""


class PromotionRefusedError(PrognosError):
    exit_status = 4


# What must stop a run, where any other failure of a trial, an analysis or a chapter is only reported.
FATAL = MachineError, MemoryError


@contextmanager
def machine_faults() -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise MachineError("The machine ran out of memory. A search needs less with --jobs 1.") from error
    except OSError as error:
        # A copy of a folder reports its failures as text.
        if not any(os.strerror(number) in str(error) for number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)):
            raise
        raise MachineError(f"The disk is full. Make room in the workspace and in {gettempdir()}.") from error


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or lists them where none is near."""
    names = {option.casefold(): option for option in valid}
    if nearest := get_close_matches(name.casefold(), names, n=1):
        return f"Did you mean '{names[nearest[0]]}'?"
    listed = list(names.values())
    if not listed:
        return "There are none yet."
    return f"Choose from: {', '.join(listed[:30])}{', ...' if len(listed) > 30 else '.'}"


def describe(error: BaseException) -> str:
    """The kind of error and its first line. Later lines may quote data."""
    return f"{type(error).__name__}: {next(iter(str(error).strip().splitlines()), '')[:300]}"
