"""Runs slow work with a progress bar, which also shows the job's position in the queue."""

import time
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from knnviz.analysis.cache import get_or_compute
from knnviz.analysis.formatting import format_count
from knnviz.app.scheduling import jobs
from knnviz.app.scheduling.admission_queue import AdmissionQueue
from knnviz.app.scheduling.scheduler import Priority
from knnviz.app.scheduling.worker import worker
from knnviz.fast.sweep import ProgressCallback
from knnviz.scene.options import View
from knnviz.scene.scene import Scene

_SHOW_DELAY_SECONDS, _UPDATE_INTERVAL_SECONDS = 0.4, 0.25


class _ProgressBar:
    """A progress bar that appears only after `_SHOW_DELAY_SECONDS`."""

    def __init__(self, label: str) -> None:
        self._label, self._placeholder = label, st.empty()
        self._next_update_time, self._last_state = time.monotonic() + _SHOW_DELAY_SECONDS, (0.0, "")

    def update(self, job: jobs.Job) -> None:
        """Show the progress or queue position of `job`, if it changed and an update is due."""
        queue_label = (
            f"Waiting for the server: {format_count(job.queue_position, 'job')} ahead of yours"
        )
        state = job.progress, queue_label if job.queue_position else self._label
        if time.monotonic() > self._next_update_time and state != self._last_state:
            self._placeholder.progress(*state)
            self._next_update_time, self._last_state = (
                time.monotonic() + _UPDATE_INTERVAL_SECONDS,
                state,
            )

    def close(self) -> None:
        if self._last_state[1]:
            self._placeholder.empty()


def run_with_progress[Result](
    label: str,
    key: Hashable,
    work: Callable[[ProgressCallback], Result],
    queue: AdmissionQueue | None,
) -> Result:
    """Return the result of the job `key`, showing a progress bar with `label` while waiting."""
    bar = _ProgressBar(label)
    try:
        return jobs.run_job(key, work, queue, bar.update)
    finally:
        bar.close()


def run_queued_job[Result](
    label: str, key: Hashable, work: Callable[[], Result], queue: AdmissionQueue | None
) -> Result:
    """Return `work()` once `queue` admits it. `key` identifies the job across script runs."""

    def run_when_admitted(progress: ProgressCallback) -> Result:
        progress(0)
        return work()

    return run_with_progress(label, key, run_when_admitted, queue)


def run_validation[Result](work: Callable[..., Result], scene: Scene, *args: Any) -> Result:
    """Return `work(scene, *args)`, a computation that queries every row of `scene`.

    A board's is run in the worker. A table is too large to send, so it gets a background job.
    """
    if scene.on_board:
        # Most runs of the page leave the scene unchanged, and need not wait for the worker.
        fields = vars(scene) | {"points": scene.points.digest, "new_rows": None}
        compute = partial(worker.run, Priority.LOW, work, scene, *args)
        return get_or_compute((work, args, *fields.values()), compute)
    key = (work, replace(scene, query=(), query_id=None, view=View()), args)

    def run_work(progress: ProgressCallback) -> Result:
        return work(scene, *args, progress=progress)

    return run_with_progress(
        "Finding every row's neighbors",
        key,
        run_work,
        jobs.table_jobs if scene.points.is_large else None,
    )
