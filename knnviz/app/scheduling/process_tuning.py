"""Process-wide settings of the server and the worker that Streamlit's config file lacks."""

import ctypes
import gc
import os
import platform
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from threadpoolctl import threadpool_limits

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # mallopt's parameters
_MAX_OPEN_FILES = 24_000
_CGROUP_DIRECTORY = Path("/sys/fs/cgroup")
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # Versions 2 and 1


@cache
def _load_glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


@cache
def tune_process() -> None:
    """Set the threading, the allocators, the garbage collector and the file limit, once."""
    # One session's matrix product must not occupy every core.
    threadpool_limits(1, "blas")
    # pandas stores text in Arrow, whose default allocator does not return freed memory to the OS.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # A frame passes between threads about six times, and by default each pass can wait for 5 ms.
    sys.setswitchinterval(0.001)
    # The imported modules are never freed, and scanning them for garbage pauses all sessions.
    gc.freeze()
    gc.set_threshold(10_000, 5, 5)
    _raise_open_file_limit()
    if glibc := _load_glibc():
        # Each script run is a new thread. By default glibc gives threads their own arenas, which
        # retain memory, and calls mmap for each NumPy temporary, which doubles its cost.
        mallopt = glibc.mallopt
        mallopt(_ARENA_MAX, 1)
        mallopt(_MMAP_THRESHOLD, 8 * 2**20)
        mallopt(_TRIM_THRESHOLD, 8 * 2**20)


def _raise_open_file_limit() -> None:
    """Raise the open file limit, usually 1,024, since each phone holds a connection open."""
    if sys.platform != "win32":
        import resource

        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
        new_limit = (
            _MAX_OPEN_FILES
            if hard_limit == resource.RLIM_INFINITY
            else min(_MAX_OPEN_FILES, hard_limit)
        )
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft_limit, new_limit), hard_limit))


def release_memory() -> None:
    """Return free heap pages to the OS. By itself, glibc trims only the top of the heap."""
    if glibc := _load_glibc():
        glibc.malloc_trim(0)


def count_usable_cores() -> float:
    """Return the number of cores available to this process, capped by its cgroup's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # No such file, or "max" for no quota.
            quota, period = map(
                int, " ".join((_CGROUP_DIRECTORY / n).read_text() for n in names).split()
            )
            if quota > 0:
                return min(cores, quota / period)
    return cores
