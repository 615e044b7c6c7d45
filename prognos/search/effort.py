import math
import time
from dataclasses import dataclass, field, replace

from prognos.search.cache import Cache


@dataclass(frozen=True)
class Effort:
    """How a search may use the machine. Threads never change its result; a deadline does."""

    threads: int = 1
    deadline: float = math.inf
    """On the monotonic clock."""
    cache: Cache = field(default_factory=Cache)
    """Where each trial's folds are kept. A resumed study is replayed from them, so it asks for the same trials."""

    @property
    def spent(self) -> bool:
        return time.monotonic() >= self.deadline

    def part(self, share: float) -> "Effort":
        """So much of the time that is left."""
        now = time.monotonic()
        return replace(self, deadline=now + share * (self.deadline - now))


def deadline_in(seconds: float | None) -> float:
    return math.inf if seconds is None else time.monotonic() + seconds
