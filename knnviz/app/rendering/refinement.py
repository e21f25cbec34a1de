"""Refines a session's coarse picture in the background. The result only fills the cache."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from weakref import WeakKeyDictionary, ref

from knnviz.analysis.fit import create_displayed_fits
from knnviz.app.scheduling.scheduler import Priority, schedule_task
from knnviz.app.scheduling.worker import worker
from knnviz.app.state.session import Session
from knnviz.app.teaching.live_class import is_teacher
from knnviz.board.frame_contents import cache_layers
from knnviz.cancellation.checkpoints import JobCancelledError
from knnviz.drawing.progressive import FULL_SIZE
from knnviz.scene.scene import Scene

_INTERMEDIATE_SIZE = 128  # It takes about 1/16 of the full size's time.
_POLL_TIMEOUT_SECONDS = 4.0  # A refinement that is not polled for this long is canceled.

_executor = ThreadPoolExecutor(4)  # Bounds their total memory.
_refinements: WeakKeyDictionary[Session, Refinement] = WeakKeyDictionary()


class Refinement:
    """A job that draws `scene`'s layers `size` pixels across, while `state` has the same layers."""

    def __init__(self, state: Session, scene: Scene, size: int) -> None:
        self.key, self.size = _compute_layers_key(scene), size
        self.last_poll_time = time.monotonic()
        self._get_state, self._checked_scene = ref(state), scene
        self.future: Future[None] = _executor.submit(self._run, scene, is_teacher(state))

    def _run(self, scene: Scene, is_local: bool) -> None:
        """Fill the cache of the process that builds the frames: the server's if `is_local`."""
        with suppress(JobCancelledError), schedule_task(Priority.BACKGROUND, self._is_needed):
            if not self._is_needed():  # It may have waited for a thread.
                return
            if is_local:
                cache_layers(scene, self.size)
            else:
                worker.run(Priority.BACKGROUND, cache_layers, scene, self.size)

    def _is_needed(self) -> bool:
        if (state := self._get_state()) is None:
            return False
        if (scene := state.scenes.history.scene) is not self._checked_scene:
            if not scene.on_board or _compute_layers_key(scene) != self.key:
                return False
            self._checked_scene = scene
        return time.monotonic() - self.last_poll_time < _POLL_TIMEOUT_SECONDS


def poll_refinement(state: Session) -> Future[None] | None:
    """Return the job that refines the last frame of `state`, or None if that frame is exact.

    Starts a job unless one is running for the same layers, and renews its timeout.
    """
    frame = state.transient.sent_frame
    if frame is None or (coarse_size := frame.contents.coarse_size) is None:
        return None
    job = _refinements.get(state)
    if job is None or job.future.done() or job.key != _compute_layers_key(frame.scene):
        size = _INTERMEDIATE_SIZE if coarse_size < _INTERMEDIATE_SIZE else FULL_SIZE
        job = _refinements[state] = Refinement(state, frame.scene, size)
    job.last_poll_time = time.monotonic()
    return job.future


def _compute_layers_key(scene: Scene) -> object:
    """Return the inputs of the slow layers, which include neither the query nor the panel."""
    view = scene.view
    return (
        [fit.key for fit in create_displayed_fits(scene)],
        (scene.ranges, scene.source, scene.validation),
        (view.shading, view.dots, view.hidden, view.samples, view.voronoi),
        (view.rings, view.fold_errors),
    )
