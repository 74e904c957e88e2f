"""Prints docs/nodes.md, the node reference, from the built-in node types."""

import sys

from graphwright.api.catalog import describe
from graphwright.api.node_sections import section
from graphwright_nodes.registry import node_types


def node_reference() -> str:
    infos = [describe(kind) for name, kind in sorted(node_types().items()) if "." not in name]
    lines = [
        "# Node types\n\n<!-- Generated from node_library/ by `make generate`. -->\n",
        "Every node also has an `error` port. [The format](format.md#policies) explains the policies.\n",
        " · ".join(f"[{info.type}](#{info.type})" for info in infos),
        *(line for info in infos for line in section(info)),
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(node_reference().encode())
