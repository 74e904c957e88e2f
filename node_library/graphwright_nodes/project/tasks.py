"""What the server can ask a child to do.

A task is `def task(link, **arguments) -> Json`, sync or async. Its module is imported on first use.
"""

TASKS = {
    "call": "graphwright_nodes.project.functions:call",
}
