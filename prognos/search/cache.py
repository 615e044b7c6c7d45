"""Finished work, kept in files so that a stopped run need not do it again."""

import gzip
import hashlib
import pickle
import shutil
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from prognos.errors import MachineError
from prognos.tables.durable import flush


@dataclass(frozen=True)
class Cache:
    """With no folder it keeps nothing. A file that was cut short fails gzip's checksum, and counts as absent."""

    folder: Path | None = None

    def part(self, *key: object) -> "Cache":
        return Cache(self.folder and self.folder / short_hash(key))

    def get(self, *key: object) -> Any:
        if self.folder is None:
            return None
        try:
            return pickle.loads(gzip.decompress((self.folder / f"{short_hash(key)}.gz").read_bytes()))
        except (OSError, EOFError, zlib.error):
            return None

    def put(self, value: object, *key: object, lasting: bool = False) -> None:
        """What is `lasting` survives a power cut. The rest is merely done again."""
        if self.folder is None:
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            # cloudpickle, because a workspace's own method is a class that cannot be imported.
            (file := self.folder / f"{short_hash(key)}.gz").write_bytes(gzip.compress(cloudpickle.dumps(value), 0))
            if lasting:
                flush(file)
        except OSError as error:
            raise MachineError(f"Cannot write to .prognos/work: {error.strerror}.") from error

    def clear(self) -> None:
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)


def short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
