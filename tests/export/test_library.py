from graphwright.export import library
from graphwright_nodes.registry import node_types
from graphwright_nodes.support.tools.kinds import TOOL_KINDS
from graphwright_nodes.types.agent import AGENT_HELPERS


def functions_of(module):
    """Its classes may be settings, which only the server uses. Those that a function needs are copied."""
    return [name for name, entry in library.entries(module).items() if entry.source.startswith("def ")]


def test_no_two_helpers_that_an_export_may_copy_share_a_name():
    """They share one namespace, so a clash would refuse just the workflows that use both."""
    modules = {*library.COMMON_MODULES, *library.PROGRAM_MODULES, *library.BRANCH_MODULES, *AGENT_HELPERS}
    for kind in (*node_types().values(), *TOOL_KINDS.values()):
        modules.update(getattr(kind, "export_helpers", ()))
    blocks = [library.Block("\n".join(functions_of(module)), (module,)) for module in sorted(modules)]
    assert {"FILES", "send_request", "NodeError"} <= library.needed_by(blocks, ()).keys()
