"""A program's names may be any text. Ours are identifiers."""

import re
import unicodedata
from collections.abc import Collection, Container

from graphwright.language.names import name_fault, unused


def new_name(wish: str, taken: Container[str]) -> str:
    letters = (c if f"a{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", wish))
    name = re.sub("_+", "_", "".join(letters)).strip("_") or "unnamed"
    name = name if name.isidentifier() else f"n{name}"
    return unused(f"{name}_" if name_fault(name) else name, taken)


def new_names(wishes: Collection[str], reserved: Collection[str] = ()) -> dict[str, str]:
    """Those that are fit stay as they are."""
    names = {wish: wish for wish in wishes if not name_fault(wish, reserved)}
    for wish in wishes:
        names[wish] = names.get(wish) or new_name(wish, {*names.values(), *reserved})
    return {wish: names[wish] for wish in wishes}


def node_ids(names: Collection[str]) -> dict[str, str]:
    """They sort as the names do, because both engines merge a step's writes in that order."""
    ids = new_names(names, ("START", "END"))
    if sorted(names, key=ids.__getitem__) == sorted(names):
        return ids
    width = len(str(len(names)))
    return {name: f"n{number:0{width}}_{ids[name]}" for number, name in enumerate(sorted(names), 1)}
