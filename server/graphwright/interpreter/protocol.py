"""What the server and a worker say to each other. Each message is one line of UTF-8.

The server sends a `Job` and then the given values, both as JSON. A worker's line is a letter, and then JSON.
"""

from typing import TypedDict

READY = b"R"
# The worker can't start. A text says why.
UNAVAILABLE = b"U"
PRINTED = b"P"

# A job ends with one of these. `guest/replies.py` writes the first four.
VALUE = b"V"
TOO_LARGE = b"L"
# These three come with an object that has `type`, `message` and perhaps `line`.
NOT_JSON = b"N"
ERROR = b"E"
# The worker exits after this one.
TIMED_OUT = b"T"


class Task(TypedDict):
    """The part of a job that the guest reads."""

    source: str
    is_code: bool
    want: str
    # For `random`. Without a seed there are no random numbers and no clock.
    seed: int | None
    max_length: int
    max_printed: int


class Job(TypedDict):
    task: Task
    # The limit on processor time, and on sleeping.
    seconds: float
    wall_seconds: float
    memory: int
    # If given, the clock starts at this time, and only a reading moves it: by `tick` nanoseconds.
    time: float | None
    tick: int
    # The bytes of `os.urandom` are derived from this.
    entropy: str
    # Jobs with the same key may use the same instance. A job without one gets a new instance.
    reuse_key: str | None
