"""Checkpoints under names of our own. Only this module knows LangGraph's private keys of a config."""

from dataclasses import replace
from typing import Any

from langgraph.checkpoint.base import empty_checkpoint
from langgraph.config import get_config


def _note_place(name: str) -> tuple[Any, Any]:
    given = get_config()["configurable"]
    place = {"thread_id": str(given.get("thread_id")), "checkpoint_ns": f"{given['checkpoint_ns']}|{name}"}
    return given.get("__pregel_checkpointer"), {"configurable": place}


def leave_note(name: str, note: Any) -> None:
    """For this visit to find after an interrupt, also in another process."""
    saver, place = _note_place(name)
    if saver:
        saver.put(place, empty_checkpoint(), {"source": "update", "step": -1, "note": note}, {})


def take_note(name: str) -> Any:
    saver, place = _note_place(name)
    saved = saver and saver.get_tuple(place)
    if note := saved and saved.metadata.get("note"):
        leave_note(name, None)
    return note


def is_resuming(config: Any) -> bool:
    """Whether this is the first step after an interrupt or a failure."""
    return bool(config["configurable"].get("__pregel_resuming"))


def in_namespace(config: Any, namespace: str) -> Any:
    """For an inner graph that starts in this namespace, or goes on in it."""
    given = config["configurable"]
    # LangGraph would number a node's inner graphs in the order that they start.
    unnumbered = replace(given["__pregel_scratchpad"], subgraph_counter=lambda: 0)
    own = {"checkpoint_ns": namespace, "__pregel_scratchpad": unnumbered, "__pregel_resuming": True}
    return {**config, "configurable": given | own}
