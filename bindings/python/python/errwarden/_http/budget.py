"""Keeps resends to a fraction of requests, so that they cannot multiply the load on an upstream that is down."""

import threading

_REQUESTS_PER_RESEND = 5
_RESENDS_IN_RESERVE = 20


class Budget:
    """The resends that one transport can afford."""

    def __init__(self) -> None:
        self._debt = 0
        self._lock = threading.Lock()

    def allows(self) -> bool:
        """Whether another resend may be planned."""
        return self._debt < _RESENDS_IN_RESERVE * _REQUESTS_PER_RESEND

    def earn(self) -> None:
        """Counts a request."""
        with self._lock:
            self._debt = max(0, self._debt - 1)

    def spend(self) -> None:
        """Counts a resend."""
        with self._lock:
            self._debt += _REQUESTS_PER_RESEND
