from graphwright.export import library
from graphwright_nodes.registry import node_types
from graphwright_nodes.support.tools.kinds import TOOL_KINDS
from graphwright_nodes.types.agent import AGENT_HELPERS


def test_no_two_helpers_that_an_export_may_copy_share_a_name():
    """They share one namespace, so a clash would refuse just the workflows that use both."""
    modules = {*library.COMMON_MODULES, *library.PROGRAM_MODULES, *library.BRANCH_MODULES, *AGENT_HELPERS}
    for kind in (*node_types().values(), *TOOL_KINDS.values()):
        # A kind's own module also holds its settings, which only the server uses.
        modules |= set(getattr(kind, "export_helpers", ())) - {kind.__module__}
    blocks = [library.Block("\n".join(library.entries(module)), (module,)) for module in sorted(modules)]
    assert {"FILES", "send_request", "NodeError"} <= library.needed_by(blocks, ()).keys()
