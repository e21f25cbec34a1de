"""The capacity limits, rate limits and timeouts of live classes, and the error for a request."""

MAX_ROOMS = 100
MAX_PHONES = 2_000  # In one class.
MAX_TOTAL_PHONES = 5_000
MAX_ROUNDS = 100  # In one class. A round with no answers does not count.
MAX_OPEN_POLLS = 12_000  # Concurrent long polls. A phone that reloads leaves its last one open.
MAX_REQUEST_BYTES = 1_000
# The rate limit is per phone, since a whole lecture hall may share one IP address.
MAX_REQUESTS_PER_SECOND, MAX_BURST_REQUESTS = 5, 30
MAX_SHARED_BYTES = 24_000_000  # Of the revealed scenes and their figures, over all classes.
MAX_FIGURE_CPU_SECONDS = 8  # After this much, the build of a figure fails.

POLL_TIMEOUT_SECONDS = 20  # A proxy may time out a request at 25.
PHONE_EXPIRY_SECONDS = 120  # Without a request, for a phone that has never answered.
# Without a request from the teacher's page, after which a class:
TEACHER_ABSENT_SECONDS = 45  # may be evicted for a new one,
IDLE_SECONDS = 30 * 60  # stops serving phones,
RETENTION_SECONDS = 12 * 60 * 60  # and is deleted.

SERVER_FULL_MESSAGE = "This server has as many phones as it can take."


class ClassroomHTTPError(ValueError):
    """A rejected request: an HTTP `status`, and a message for the user."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
