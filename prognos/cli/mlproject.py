"""What MLproject calls. It can only fill in values, so this drops empty ones and turns true or false into a flag."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from prognos.cli.main import main
from prognos.config.workspace import CALLER

_FLAGS, _FILES = {"--force"}, {"--out", "--on"}


def to_arguments(words: Sequence[str]) -> list[str]:
    first_option = next((at for at, word in enumerate(words) if word.startswith("--")), len(words))
    arguments, options = [word for word in words[:first_option] if word], words[first_option:]
    for option, value in zip(options[::2], options[1::2], strict=True):
        if option in _FLAGS and value.lower() in ("true", "false"):
            arguments += [option] * (value.lower() == "true")
        elif value and option in _FILES:
            arguments.append(f"{option}={Path(os.environ.get(CALLER, ''), value)}")
        elif value:
            arguments.append(f"{option}={value}")
    return arguments


if __name__ == "__main__":
    main(to_arguments(sys.argv[1:]))
