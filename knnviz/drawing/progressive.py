"""Limits the time that a picture takes, by drawing its slow layers at a lower resolution.

Every resolution of a layer is cached, so a picture becomes exact once any thread has drawn the
same scene without a budget.
"""

import math
import time
from collections.abc import Callable, Hashable
from contextlib import suppress

from knnviz.analysis.cache import get_cached, get_or_compute
from knnviz.cancellation.budget import Budget, BudgetExceededError
from knnviz.cancellation.checkpoints import yield_to_scheduler

FULL_SIZE = 512
MIN_SIZE = 16  # A layer of this size is always drawn, even with no time left.
FIRST_PICTURE_SECONDS = 0.25  # The CPU time for a picture's attempt at full resolution.
_FALLBACK_FRACTION = 0.5  # Of the budget, added for the lower resolutions if that attempt fails.


class LayerRenderer:
    """Draws the layers of one picture, `size` pixels across, within `budget_seconds` on `clock`."""

    def __init__(
        self,
        size: int = FULL_SIZE,
        budget_seconds: float = math.inf,
        clock: Callable[[], float] = time.thread_time,
    ) -> None:
        self.size, self._budget_seconds = size, budget_seconds
        self._budget = Budget(budget_seconds, clock)
        self._fallback_budget = Budget(budget_seconds * _FALLBACK_FRACTION, clock)
        # The least size of a layer that exceeded the budget: 0 if it was omitted, None if none did.
        self.coarse_size: int | None = None

    def draw_layer[Layer](
        self, key: Hashable, draw: Callable[[int], Layer], max_size: int | None = None
    ) -> Layer:
        """Return `draw(size)`, cached under `key`, for the largest size that the budget allows.

        `max_size` is the layer's full resolution, if that is lower than the picture's.
        """

        def draw_cached(size: int) -> Layer:
            def draw_after_checkpoint() -> Layer:
                yield_to_scheduler()  # With no time left, only a cache hit succeeds.
                return draw(size)

            return get_or_compute((key, size), draw_after_checkpoint)

        target = min(self.size, max_size or self.size)
        if self._budget_seconds == math.inf:
            return draw_cached(target)
        size = max_size or FULL_SIZE
        while (layer := get_cached((key, size))) is None and size > MIN_SIZE:
            size //= 2
        if layer is not None and size >= target:
            return layer
        is_first_attempt = not self._has_exceeded((key, target))
        if (exact := self._attempt((key, target), lambda: draw_cached(target))) is not None:
            return exact
        if layer is None:
            with self._fallback_budget.measure():
                layer = draw_cached(size)
        with suppress(BudgetExceededError), self._fallback_budget.enforce():
            while is_first_attempt and 2 * size < target:
                layer, size = draw_cached(2 * size), 2 * size
        self._record_coarse_size(size)
        return layer

    def try_precompute(self, key: Hashable, compute: Callable[[], list[object]]) -> bool:
        """Call `compute`, which caches its results, and return False if it exceeds the budget.

        This is for numbers, which are exact or else omitted. `key` identifies the computation.
        With no budget, the call is left to the first use of the results.
        """
        if self._budget_seconds == math.inf or self._attempt(key, compute) is not None:
            return True
        self._record_coarse_size(0)
        return False

    def _attempt[Result](self, key: Hashable, compute: Callable[[], Result]) -> Result | None:
        """Return `compute()`, or None if it exceeds the budget. A repeated attempt gets no time."""
        try:
            with (Budget(0) if self._has_exceeded(key) else self._budget).enforce():
                return compute()
        except BudgetExceededError:
            get_or_compute(("exceeded", key, self._budget_seconds), lambda: True)
            return None

    def _has_exceeded(self, key: Hashable) -> bool:
        return get_cached(("exceeded", key, self._budget_seconds)) is not None

    def _record_coarse_size(self, size: int) -> None:
        self.coarse_size = size if self.coarse_size is None else min(size, self.coarse_size)
