"""Makes a worker's job from users' Python, and a value or an error from its reply."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from graphwright.interpreter import protocol
from graphwright.interpreter.protocol import Job
from graphwright.sandbox.moment import Chance
from graphwright.sandbox.workers import Call, WorkerError, Workers
from graphwright_nodes.core.values import MAX_DEPTH, MAX_VALUE_BYTES
from graphwright_nodes.kit import Json, NodeError

# The form of the result: the value, its truth, or its text for a template.
Want = Literal["value", "truth", "text"]
Kind = Literal["expression", "code", "reducer"]

MAX_MEMORY = 128 * 1024 * 1024
MAX_PRINTED = 20_000
# Large values take room and time before users' Python does anything, so the limits grow with them.
_MEMORY_FOR_EACH_BYTE = 32
_SECONDS_FOR_EACH_BYTE = 5e-7
_MAX_COUNTED_BYTES = 2 * MAX_VALUE_BYTES
# Short limits count processor time, so that a busy machine doesn't fail valid code. This is their backstop.
_PATIENCE_SECONDS = 20
_ERROR_CODES = {"expression": "expression-error", "code": "code-error", "reducer": "bad-write"}


class _Failure(BaseModel):
    type: str
    message: str
    line: int | None = None


@dataclass(frozen=True)
class Request:
    kind: Kind
    source: str
    given: dict[str, Json]
    seconds: float
    chance: Chance
    want: Want = "value"
    reuse_key: str | None = None

    def run(self, workers: Workers, call: Call) -> Json:
        """Blocks."""
        try:
            given = to_json(self.given)
            return self._read(*workers.run(self._job(len(given)), given, call))
        except (ValueError, WorkerError) as error:
            raise failed(self.kind, self.source, error) from None

    def _job(self, given_bytes: int) -> Job:
        size, is_code = min(given_bytes, _MAX_COUNTED_BYTES), self.kind == "code"
        seconds = self.seconds + size * _SECONDS_FOR_EACH_BYTE
        return {
            "task": {
                "source": self.source,
                "is_code": is_code,
                "want": self.want,
                "seed": self.chance.seed,
                "max_length": MAX_VALUE_BYTES,
                "max_printed": MAX_PRINTED if is_code else 0,
            },
            "seconds": seconds,
            "wall_seconds": seconds if is_code else seconds + _PATIENCE_SECONDS,
            "memory": MAX_MEMORY + size * _MEMORY_FOR_EACH_BYTE,
            "time": self.chance.time,
            "tick": self.chance.tick if is_code else 0,
            "entropy": self.chance.entropy,
            "reuse_key": self.reuse_key,
        }

    def _read(self, letter: bytes, text: bytes) -> Json:
        """Users' code can write any reply. So a value is parsed strictly, and later checked as usual."""
        if letter == protocol.VALUE:
            try:
                return from_json(text)
            except ValueError as error:
                if "recursion limit" in str(error):
                    raise NodeError("too-large", f"JSON may be nested at most {MAX_DEPTH} deep.") from None
                raise
        if letter == protocol.TOO_LARGE:
            raise NodeError("too-large", "A single value may be at most 10 MB.")
        failure = _Failure.model_validate_json(text)
        kind, message = failure.type[:100], failure.message[:1000]
        if letter == protocol.NOT_JSON:
            raise NodeError("bad-write", message, type=kind)
        if kind == "MemoryError" and not message:
            message = f"it needs more than {MAX_MEMORY // 2**20} MB of memory"
        where = f" at line {failure.line}" if failure.line else ""
        said = f"{_subject(self.kind, self.source)} failed{where}: {kind}: {message}"
        raise NodeError(_ERROR_CODES[self.kind], said.removesuffix(": "), type=kind)


def _subject(kind: Kind, source: str) -> str:
    return "The code" if kind == "code" else f"`{source.strip():.100}`"


def failed(kind: Kind, source: str, error: Exception) -> NodeError:
    """For a fault that the server found, and not the code's own exception."""
    message = f"{_subject(kind, source)} failed: {error!s:.1000}"
    return NodeError(_ERROR_CODES[kind], message, type=type(error).__name__)
