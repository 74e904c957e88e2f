"""Where a graph's independent branches meet, as tables in its file."""

from collections.abc import Collection, Mapping

from graphwright.export.text import dict_of
from graphwright.language.branching.shape import renamed_place, shape_of
from graphwright.language.branching.together import edited_fields
from graphwright.language.plan import GraphPlan


def approvals_source(plan: GraphPlan, node_names: Mapping[str, str], keys: Mapping[str, str]) -> str:
    """For each approval that is asked together with others, the fields that they may edit under it."""
    together, rows = shape_of(plan).together, []
    for id in sorted(id for id in together if plan.nodes[id].consent_port):
        others = (plan.nodes[other] for other in together if other != id and together[other] == together[id])
        fields = {keys[name] for other in others for name in edited_fields(plan, other, plan.nodes[id])}
        rows += [(node_names[id], repr(sorted(fields)))] if fields else []
    return f"AskedTogether(rests_on={dict_of(rows)})"


def shape_source(plan: GraphPlan, node_names: Mapping[str, str], keys: Mapping[str, str]) -> str:
    shape = shape_of(plan)

    def named(place: str) -> str:
        return renamed_place(place, lambda id: node_names.get(id, id))

    def table(places: Mapping[str, Collection[str]]) -> str:
        return dict_of((named(key), repr(sorted(map(named, places[key])))) for key in sorted(places))

    back = {
        (named(source), named(target)): named(end) for (source, target), end in sorted(shape.back.items())
    }
    together = {named(node): named(place) for node, place in sorted(shape.together.items())}
    consents = sorted((named(source), named(target)) for source, target in shape.consents)
    updates = {named(node): [keys[name] for name in names] for node, names in sorted(shape.updates.items())}
    tables = [
        ("Where branches meet, and the places that each waits for.", "meetings", table(shape.meetings)),
        ('The places in each loop. "<a" is the end of a pass from `a`.', "loops", table(shape.loops)),
        ("The edges that lead back.", "back", repr(back)),
        ("Approvals that are asked in one step.", "together", repr(together)),
        (
            "The edges that bring a consent, which counts only in its own pass.",
            "consents",
            repr(consents or {}),
        ),
        ("Fields that a node reads and writes, maybe for several passes at once.", "updates", repr(updates)),
    ]
    lines = [f"\n# {about}\n{name}={source}," for about, name, source in tables if source != "{}"]
    return f"Shape({''.join(lines)}\n)" if lines else "Shape()"
