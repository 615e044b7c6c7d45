"""Files that are whole after a kill or a power cut."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft, which takes the place of `path` once it is written."""
    with TemporaryDirectory(dir=path.parent, prefix=".prognos-") as folder:
        draft = Path(folder) / path.name
        yield draft
        flush(draft)
        draft.replace(path)


def flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
