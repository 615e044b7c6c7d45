"""Which RUNNING runs have a live process. The system frees a lock when its holder dies, however that happens."""

from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from prognos.errors import InputError
from prognos.tracking.client import Client

_OWNER = "prognos.owner"


class Claim:
    """Runs that carry `tags` are left alone for as long as this is held."""

    def __init__(self, folder: Path, experiment: str) -> None:
        token = uuid4().hex
        self.tags, self._marker = {_OWNER: token}, folder / f"{experiment}.{token}.open"
        self._lock = _lock_of(self._marker)
        self._lock.acquire()
        self._marker.touch()

    def release(self, *, all_ended: bool) -> None:
        if all_ended:
            self._marker.unlink(missing_ok=True)
        self._lock.release()
        _remove_lock(self._marker)


def close_abandoned(client: Client, folder: Path) -> None:
    for marker in folder.glob("*.open"):
        experiment, token, _ = marker.name.split(".")
        # Somebody who may only read the store leaves this to the next who may write.
        with suppress(Timeout, InputError):
            with _lock_of(marker):
                running = f"tags.`{_OWNER}` = '{token}' and attributes.status = 'RUNNING'"
                for run in client.search_runs([experiment], running):
                    client.set_terminated(run.info.run_id, "KILLED")
                marker.unlink(missing_ok=True)
            _remove_lock(marker)


def _lock_of(marker: Path) -> FileLock:
    return FileLock(marker.with_suffix(".lock"), blocking=False, thread_local=False)


def _remove_lock(marker: Path) -> None:
    with suppress(OSError):
        marker.with_suffix(".lock").unlink()
