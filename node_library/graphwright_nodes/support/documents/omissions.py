"""Says what a reader left out."""

from collections import Counter

# These are named without a number.
HIDDEN_TEXT = "hidden text"
TRACKED_DELETIONS = "tracked deletions"


def omission_warnings(left_out: Counter[str]) -> list[str]:
    """`left_out` counts things by their name in the singular, such as "picture"."""
    named = [
        thing if thing in (HIDDEN_TEXT, TRACKED_DELETIONS) else f"{count:,} {thing}{'s' * (count > 1)}"
        for thing, count in sorted((+left_out).items())
    ]
    return [f"Left out: {', '.join(named)}."] if named else []
