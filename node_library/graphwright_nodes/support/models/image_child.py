"""Converts an image in a child process, so that a file which crashes a decoder fails only its step."""

import json
import subprocess
import sys
from pathlib import Path

from graphwright_nodes.support.models.images import FittedImage, ImageRules, UnusableImage

_SECONDS = 60
_MEMORY_BYTES = 3 * 1024**3


def converted_in_child(path: Path, rules: ImageRules) -> FittedImage:
    # With -P, Python doesn't import modules from the working folder.
    command = [sys.executable, "-P", "-m", __name__, str(path), json.dumps(rules)]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS, check=True
        )
    except subprocess.SubprocessError:
        raise UnusableImage("is damaged, or too large to convert.") from None
    facts, _, data = done.stdout.partition(b"\n")
    if isinstance(answer := json.loads(facts), str):
        raise UnusableImage(answer)
    media_type, change = answer
    return FittedImage(media_type, change, data)


def _answer(path: str, rules: str) -> bytes:
    """A line of JSON, which is the error's message or else describes the bytes that follow."""
    from graphwright_nodes.support.models.image_conversion import converted_image

    if sys.platform == "linux":
        import resource

        # The CPU limit also ends this process if the server has died.
        for limit, most in ((resource.RLIMIT_DATA, _MEMORY_BYTES), (resource.RLIMIT_CPU, _SECONDS)):
            if resource.getrlimit(limit)[0] not in range(most):
                resource.setrlimit(limit, (most, most))
    try:
        *facts, data = converted_image(Path(path), ImageRules(*json.loads(rules)))
    except UnusableImage as error:
        return json.dumps(str(error)).encode()
    return json.dumps(facts).encode() + b"\n" + data


if __name__ == "__main__":
    sys.stdout.buffer.write(_answer(*sys.argv[1:]))
