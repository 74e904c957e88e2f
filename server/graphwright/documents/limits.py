"""What a child process may use."""

import sys

from graphwright.documents import MAX_MEMORY_BYTES


def limit_resources(seconds: int) -> None:
    if sys.platform == "linux":
        import resource

        # The CPU limit also ends this process if the server has died.
        for limit, maximum in ((resource.RLIMIT_AS, MAX_MEMORY_BYTES), (resource.RLIMIT_CPU, seconds + 5)):
            if resource.getrlimit(limit)[0] not in range(maximum):
                resource.setrlimit(limit, (maximum, maximum))
