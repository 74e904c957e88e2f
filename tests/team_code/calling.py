"""Calls a function of a project, as a node would."""

import asyncio

import pytest

from graphwright_nodes.kit import NodeError


def request(function, **arguments):
    return "call", {"function": function, "arguments": arguments}


def call(code, function, output=None, seconds=None, **arguments):
    def keep(kind, text):
        output[kind] = output.get(kind, "") + text

    output = {} if output is None else output
    return asyncio.run(code.run(*request(function, **arguments), on_output=keep, seconds=seconds))["result"]


def failure(*arguments, **options):
    with pytest.raises(NodeError) as caught:
        call(*arguments, **options)
    return caught.value
