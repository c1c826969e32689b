import threading
from collections import deque
from collections.abc import Hashable
from time import monotonic


class Throttle:
    """Allows each key a few attempts in any stretch of time."""

    def __init__(self, attempts: int, seconds: float) -> None:
        self.attempts, self.seconds = attempts, seconds
        self._recent: deque[tuple[float, Hashable]] = deque()
        self._lock = threading.Lock()

    def allow(self, key: Hashable) -> bool:
        with self._lock:
            while self._recent and self._recent[0][0] < monotonic() - self.seconds:
                self._recent.popleft()
            if sum(seen == key for _, seen in self._recent) >= self.attempts:
                return False
            self._recent.append((monotonic(), key))
            return True

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._recent = deque(attempt for attempt in self._recent if attempt[1] != key)
