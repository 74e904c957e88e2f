"""Makes images in a child process, so that a file which crashes a decoder fails only its step."""

import io
import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from graphwright_nodes.support.models.images import FittedImage, ImageRules, UnusableImage

_SECONDS = 60
_MEMORY_BYTES = 3 * 1024**3


def converted_in_child(path: Path, rules: ImageRules) -> FittedImage:
    return _made_in_child("convert", path, rules)[0]


def drawn_in_child(path: Path, numbers: Sequence[int]) -> list[FittedImage]:
    return _made_in_child("draw", path, numbers)


def _made_in_child(task: str, path: Path, options: Sequence[object]) -> list[FittedImage]:
    # With -P, Python doesn't import modules from the working folder.
    command = [sys.executable, "-P", "-m", __name__, task, str(path)]
    try:
        done = subprocess.run(
            command, input=json.dumps(options).encode(), capture_output=True, timeout=_SECONDS, check=True
        )
    except subprocess.SubprocessError:
        raise UnusableImage("is damaged, or too large to convert.") from None
    printed = io.BytesIO(done.stdout)
    if isinstance(answer := json.loads(printed.readline()), str):
        raise UnusableImage(answer)
    return [FittedImage(media_type, change, printed.read(size)) for media_type, change, size in answer]


def _answer(task: str, path: str) -> bytes:
    """A line of JSON, which is the error's message or else describes the images that follow."""
    from graphwright_nodes.support.models.image_conversion import converted_image

    if sys.platform == "linux":
        import resource

        # The CPU limit also ends this process if the server has died.
        for limit, most in ((resource.RLIMIT_DATA, _MEMORY_BYTES), (resource.RLIMIT_CPU, _SECONDS)):
            if resource.getrlimit(limit)[0] not in range(most):
                resource.setrlimit(limit, (most, most))
    options = json.load(sys.stdin)
    try:
        if task == "draw":
            from graphwright_nodes.support.models.page_images import page_images

            images = page_images(Path(path), options)
        else:
            images = [converted_image(Path(path), ImageRules(*options))]
    except UnusableImage as error:
        return json.dumps(str(error)).encode()
    facts = [(image.media_type, image.change, len(image.data)) for image in images]
    return b"".join([json.dumps(facts).encode(), b"\n", *(image.data for image in images)])


if __name__ == "__main__":
    sys.stdout.buffer.write(_answer(*sys.argv[1:]))
