"""Makes a call that may take and give files, in an exported file."""

from dataclasses import replace
from typing import Any

from graphwright_nodes.kit import File, Json, NodeError
from graphwright_nodes.support.tools.calls import Tool, call_fault, failure_text, result_message, shortened
from graphwright_nodes.support.tools.files import files_met, told_result, with_given_files
from graphwright_nodes.support.tools.for_export import use_tool


def answer_with_files(tools: dict[str, Tool], call: Json, approve: Any) -> Json:
    if fault := call_fault(tools, call):
        return result_message(call, fault)
    tool, met, made = tools[call["name"]], files_met(call["with_files"]), list[File]()

    def run(arguments: Json) -> str:
        text, files = told_result(tool.run(with_given_files(tool, arguments, met)))
        made.extend(files)
        return text

    try:
        with_given_files(tool, tool.arguments(call), met)  # Nobody is asked to approve a wrong name.
    except NodeError as error:
        return result_message(call, failure_text(error))
    text = use_tool({tool.name: replace(tool, run=run)}, call, approve)
    return result_message(call, shortened(text), made)
