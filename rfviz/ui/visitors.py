"""Workspaces kept by a secret that only their browser tab knows, so that a reload finds them."""

import gc
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from rfviz.analysis import memory
from rfviz.ui.workspace import Workspace

KEPT_SECONDS = 3_600  # after the tab was last connected
AWAY_SECONDS = 120  # a shorter absence may be a reload or a lost connection
MAX_ABANDONED = 5
ABANDONED_BYTES = 300 * 2**20  # in all, though the latest is kept whatever its size
SWEEP_SECONDS = 30


@dataclass
class Visit:
    workspace: Workspace
    is_connected: Callable[[], bool]
    close: Callable[[], None]  # ends the server's own session, which holds the workspace too
    last_seen: float


class Visitors:
    def __init__(self) -> None:
        self._visits: dict[str, Visit] = {}
        self._lock = threading.Lock()
        self._n_closed = 0

    def register(
        self, workspace: Workspace, is_connected: Callable[[], bool], close: Callable[[], None]
    ) -> str:
        secret = secrets.token_urlsafe(32)
        with self._lock:
            self._visits[secret] = Visit(workspace, is_connected, close, time.monotonic())
        return secret

    def reclaim(self, secret: str) -> Workspace | None:
        """Return the workspace under this secret. If its tab is open, that tab keeps it too."""
        with self._lock:
            visit = self._visits.get(secret)
            if visit and not visit.is_connected():  # a duplicated tab knows the secret too
                self._close(secret)
        return visit.workspace if visit else None

    def sweep(self, now: float) -> None:
        """Free what has been abandoned for too long, or by too many."""
        with self._lock:
            gone = {}
            for secret, visit in self._visits.items():
                if visit.is_connected():
                    visit.last_seen = now
                else:
                    gone[secret] = (visit.workspace.analysis is not None, visit.last_seen)
            held = 0
            for rank, secret in enumerate(sorted(gone, key=gone.__getitem__, reverse=True)):
                visit = self._visits[secret]
                if (age := now - visit.last_seen) <= AWAY_SECONDS:
                    continue
                visit.workspace.shed()
                held += visit.workspace.bytes_held
                is_crowded = rank >= MAX_ABANDONED or (rank > 0 and held > ABANDONED_BYTES)
                if age > KEPT_SECONDS or is_crowded:
                    self._close(secret)

    def _close(self, secret: str) -> None:
        self._visits.pop(secret).close()
        self._n_closed += 1

    def sweep_forever(self) -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            if self._n_closed:  # a sweep ago, so the server has let go of them by now
                self._n_closed = 0
                gc.collect()
                memory.give_back()
            self.sweep(time.monotonic())
