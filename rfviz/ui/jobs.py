"""Stages computed on a thread, so that a click or a change of page does not abort them."""

import logging
import os
import threading
import time
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from rfviz.analysis.distributed import running_on
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.stages import partitions
from rfviz.analysis.staging import Stage
from rfviz.core import progress
from rfviz.errors import InputError

ABANDONED_AFTER_SECONDS = 60


class _Stopped(BaseException):
    """A cancellation. It is no Exception, so that nothing can take it for a failure."""


class Job:
    def __init__(
        self,
        analysis: Analysis,
        stages: tuple[Stage[Any], ...],
        is_watched: Callable[[], bool],
        variants: Sequence[Analysis] = (),
    ) -> None:
        self.variants = variants  # whose stages are computed too, in case they are asked for
        self.analysis = analysis
        self.stages = stages
        self.step = "Starting"
        self.share = 0.0
        self.error: str | None = None
        self.refusal: InputError | None = None
        self.stopped = False
        self.watchers = [is_watched]
        self._started = self._step_started = self._last_watched = time.monotonic()
        self.thread = threading.Thread(target=self._run, name="rfviz job", daemon=True)
        self.thread.start()

    @property
    def running(self) -> bool:
        return self.thread.is_alive() and not self.stopped

    @property
    def seconds_left(self) -> float | None:
        """The time left in the present step, once enough of it is done to tell."""
        elapsed = time.monotonic() - self._step_started
        can_tell = elapsed > 1.5 and self.share > 0.02
        return elapsed * (1 - self.share) / self.share if can_tell else None

    def serves(self, analysis: Analysis, stage: Stage[Any]) -> bool:
        """Return whether this job's result for `stage` is the one that `analysis` needs."""
        is_ours = analysis.data is self.analysis.data and stage in self.stages
        return is_ours and analysis.key(stage) == self.analysis.key(stage)

    def is_of_use_to(self, analysis: Analysis) -> bool:
        if self.variants:
            is_ours = analysis.data is self.analysis.data
            return is_ours and analysis.key(partitions) == self.analysis.key(partitions)
        pending = [stage for stage in self.stages if not self.analysis.has(stage)]
        return bool(pending) and self.serves(analysis, pending[0])

    def stop(self) -> None:
        self.stopped = True

    def wait_for(self, stages: list[Stage[Any]], seconds: float) -> None:
        """Wait until the job is at most that old, so that it holds up only the first redraw."""
        deadline = self._started + seconds
        while self.running and time.monotonic() < deadline:
            if all(map(self.analysis.has, stages)):
                return
            self.thread.join(0.01)

    def _listen(self, step: str, share: float) -> None:
        now = time.monotonic()
        if any(is_watched() for is_watched in self.watchers):
            self._last_watched = now
        if self.stopped or now - self._last_watched > ABANDONED_AFTER_SECONDS:
            self.stopped = True
            raise _Stopped
        if step != self.step or share < self.share:
            self._step_started = now
        self.step = step
        self.share = share

    def _run(self) -> None:
        try:
            with running_on(os.environ.get("RFVIZ_SCHEDULER")), progress.listening(self._listen):
                for analysis, stage in product([self.analysis, *self.variants], self.stages):
                    analysis.get(stage)
        except _Stopped:
            pass
        except InputError as error:
            self.error = str(error)
            self.refusal = error.with_traceback(None)
        except MemoryError:
            self.error = "The computer ran out of memory. Use fewer trees, rows or columns."
        except Exception:
            logging.getLogger("rfviz").exception("%s failed", self.step)
            self.error = (
                f"“{self.step}” failed because of a fault in rfviz. Your file and settings are "
                "kept, and the details are in the terminal that started rfviz."
            )
