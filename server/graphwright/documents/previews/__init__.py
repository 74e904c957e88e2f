"""Previews of files, each made in a child process. The child imports this, so it must stay light."""

MAX_SECONDS = 20
# The child exits with this after it has printed why the file has no preview.
REFUSED = 3
