"""What the server can ask a child to do.

A task is `def task(link, **arguments) -> Json`, sync or async. Its module is imported on first use.
"""

TASKS = {
    "call": "graphwright_nodes.project.functions:call",
    "advance program": "graphwright_nodes.project.programs.running:advance",
    "describe program": "graphwright_nodes.project.programs.describing:describe",
    "enter subgraph": "graphwright_nodes.project.programs.running:enter",
    "list programs": "graphwright_nodes.project.programs.finding:list_programs",
    "node code": "graphwright_nodes.project.programs.inspecting:node_code",
    "outline program": "graphwright_nodes.project.programs.inspecting:outline",
    "reduce": "graphwright_nodes.project.programs.channels:reduce_key",
    "describe": "graphwright_nodes.project.functions:describe",
    "offer": "graphwright_nodes.project.functions:offer",
    "list": "graphwright_nodes.project.listing:list_functions",
    "source": "graphwright_nodes.project.sources:source",
}
