from collections import defaultdict

from graphwright.export import library
from graphwright_nodes.registry import node_types
from graphwright_nodes.support.tools.kinds import TOOL_KINDS


def test_no_two_helpers_that_an_export_may_copy_share_a_name():
    """They share one namespace, so a clash would refuse just the workflows that use both."""
    modules = {*library.COMMON_MODULES, *library.PROGRAM_MODULES, *library.BRANCH_MODULES}
    for kind in (*node_types().values(), *TOOL_KINDS.values()):
        modules |= set(kind.export_helpers) if isinstance(kind.export_helpers, tuple) else set()
    meanings = defaultdict(set)
    for module in modules:
        for name, entry in library.within(module).items():
            meanings[name].add(entry.source)
    assert len(meanings) > 500
    assert {name: sources for name, sources in meanings.items() if len(sources) > 1} == {}
