"""Workspaces kept by a secret that only their browser tab knows, so that a reload finds them."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from rfviz.ui.workspace import Workspace

KEPT_SECONDS = 3_600  # after the tab was last connected
MAX_ABANDONED = 5
SWEEP_SECONDS = 30


@dataclass
class Visit:
    workspace: Workspace
    is_connected: Callable[[], bool]
    last_seen: float


class Visitors:
    def __init__(self) -> None:
        self._visits: dict[str, Visit] = {}
        self._lock = threading.Lock()

    def register(self, workspace: Workspace, is_connected: Callable[[], bool]) -> str:
        secret = secrets.token_urlsafe(32)
        with self._lock:
            self._visits[secret] = Visit(workspace, is_connected, time.monotonic())
        return secret

    def reclaim(self, secret: str) -> Workspace | None:
        """A duplicated tab knows the secret too, so a tab that is still open keeps its own."""
        with self._lock:
            visit = self._visits.get(secret)
            if visit and not visit.is_connected():
                del self._visits[secret]
        return visit.workspace if visit else None

    def sweep(self, now: float) -> None:
        """Free what has been abandoned for too long, or by too many."""
        with self._lock:
            gone = []
            for secret, visit in self._visits.items():
                if visit.is_connected():
                    visit.last_seen = now
                else:
                    gone.append(secret)
            gone.sort(
                key=lambda s: (
                    self._visits[s].workspace.analysis is not None,
                    self._visits[s].last_seen,
                ),
                reverse=True,
            )
            for rank, secret in enumerate(gone):
                age = now - self._visits[secret].last_seen
                if age > KEPT_SECONDS or (rank >= MAX_ABANDONED and age > 4 * SWEEP_SECONDS):
                    del self._visits[secret]

    def sweep_forever(self) -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            self.sweep(time.monotonic())
