"""The messages between the server and a child: JSON lists, each after its length.

The server sends `["call", task, arguments]`, and `["answer", number, data]` for each `ask`. The child sends
`["tell", kind, data]` and `["ask", kind, data, number]`, and ends the call with `["result", value]`,
`["error", facts]` or, if the project's files have changed since it loaded them, `["outdated"]`.
"""

import json
import struct
from typing import Any

LENGTH = struct.Struct("!Q")
# What comes before this on the child's stdout was printed while Python started.
GREETING = b"\0graphwright is ready\0"
# The child writes this among its prints at the end of a call, so that the server knows that it has them all.
END_OF_PRINTS = b"\0graphwright: end of the call\0"
# Two kinds of `tell` are for the pool: the module that is being imported, or null once it is,
IMPORTING = "importing"
# and that this call must be the child's last.
SPENT = "spent"


def encode(message: list[Any]) -> bytes:
    data = json.dumps(message, allow_nan=False).encode()
    return LENGTH.pack(len(data)) + data
