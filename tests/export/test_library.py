from graphwright.export import library
from graphwright_nodes.registry import node_types
from graphwright_nodes.support.tools.kinds import TOOL_KINDS
from graphwright_nodes.types.agent import AGENT_HELPERS

# A module of helpers may also have code for the server, which uses these.
FOR_THE_SERVER = ("graphwright_nodes.kit", "Context", "ToolKind", "StateField")


def helpers_of(module):
    entries = library.entries(module).items()
    return [name for name, entry in entries if not any(map(entry.source.__contains__, FOR_THE_SERVER))]


def test_no_two_helpers_that_an_export_may_copy_share_a_name():
    """They share one namespace, so a clash would refuse just the workflows that use both."""
    modules = {*library.COMMON_MODULES, *library.PROGRAM_MODULES, *library.BRANCH_MODULES, *AGENT_HELPERS}
    for kind in (*node_types().values(), *TOOL_KINDS.values()):
        modules.update(getattr(kind, "export_helpers", ()))
    blocks = [library.Block("\n".join(helpers_of(module)), (module,)) for module in sorted(modules)]
    assert {"FILES", "send_request", "NodeError"} <= library.needed_by(blocks, ()).keys()
