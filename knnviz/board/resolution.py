"""Chooses the size at which a gesture's picture is attempted, to keep up with the pointer."""

from knnviz.drawing.progressive import FULL_SIZE, MIN_SIZE

GESTURE_BUDGET_SECONDS = 0.12
MIN_SMOOTH_SIZE = 64  # A gesture goes below this only if its picture exceeds the budget.
_HIGH_COMPETITOR_COUNT = 6
_SLOW_PICTURE_SECONDS, _FAST_PICTURE_SECONDS = 0.04, 0.012


class AdaptiveResolution:
    def __init__(self) -> None:
        self._size = FULL_SIZE

    def get_gesture_size(self, competitor_count: int) -> int:
        """Return the shading's width in pixels, given `competitor_count` competing requests."""
        if competitor_count >= _HIGH_COMPETITOR_COUNT:
            return min(self._size, FULL_SIZE // 4)
        return min(self._size, FULL_SIZE // 2) if competitor_count else self._size

    def record_duration(self, size: int, seconds: float, mid_gesture: bool) -> None:
        """Halve or double the next size, given that a picture of `size` pixels took `seconds`."""
        if seconds > GESTURE_BUDGET_SECONDS and size <= MIN_SMOOTH_SIZE:
            self._size = min(self._size, max(size // 2, MIN_SIZE))
        elif seconds > _SLOW_PICTURE_SECONDS:
            self._size = min(self._size, max(size // 2, MIN_SMOOTH_SIZE))
        elif seconds < _FAST_PICTURE_SECONDS and mid_gesture:
            self._size = min(size * 2, FULL_SIZE)
