"""Between a fork's first frame and the `ForkPoint` that a test holds of it."""

from graphwright.language.saved_test import ForkPoint
from graphwright.runtime.frame import Frame
from graphwright_nodes.kit import Json


def fork_point(frame: Frame) -> ForkPoint:
    """A replay counts steps from 1, unless the branches have their own numbers."""
    place = {key: vars(frame)[key] for key in ForkPoint.model_fields}
    return ForkPoint.model_validate(place if frame.branches else {**place, "visited": {}})


def fork_frame(fork: ForkPoint, values: dict[str, Json]) -> Frame:
    return Frame(values, **fork.model_dump(mode="json"))
