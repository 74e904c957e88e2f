"""Files that an agent's tools take and give."""

import base64
import json

import pytest
from mcp import types
from mcp.server.mcpserver import MCPServer

from graphwright_nodes.kit import NodeError
from graphwright_nodes.support.tools.calls import Tool
from graphwright_nodes.support.tools.files import taking_files, with_given_files
from tests.support import mcp_server
from tests.support.agents import details, marks_of, told
from tests.support.documents import workflow
from tests.support.exports import python_of, run_script
from tests.support.media import pdf, picture, sound
from tests.support.providers import STAND_INS, Reply
from tests.support.saved_tests import Saved
from tests.support.services import call

FILE = {"type": "string", "format": "file"}


def helper(*tools, **config):
    state = {"given": "files", "hidden": "file", "chat": "messages", "made": "files"}
    node = {
        "prompt": "Go.",
        "attachments": "given",
        "output": "chat",
        "files_to": "made",
        "tools": list(tools),
    }
    return workflow("START -> helper -> END", state=state, nodes={"helper": {"agent": {**node, **config}}})


def drawing(service, **more):
    service.script["/chart.png"] = [{"body": picture(), "headers": {"Content-Type": "image/png"}}]
    return {"kind": "http", "name": "draw", "url": f"{service.url}/chart.png", **more}


def sending(service, **more):
    service.script["/send"] = [{"json": "sent"}]
    parameters = {"type": "object", "properties": {"file": FILE}, "required": ["file"]}
    request = {"method": "POST", "url": f"{service.url}/send", "body": "args['file']"}
    return {"kind": "http", "name": "send", "parameters": parameters, **request, **more}


@pytest.mark.parametrize("provider", STAND_INS)
def test_each_provider_sees_a_tools_image_and_the_agent_returns_it(server, service, provider):
    with STAND_INS[provider]() as model:
        server.ok("PUT", "/api/connections/default", model.connection)
        draw = Reply(reasoning="A chart.", calls=[("draw", {})])
        model.say(draw, draw, "Here it is.")
        run = server.run(helper(drawing(service, attach_files=True)))
        assert (run["error"], model.refused, model.dropped) == (None, [], [])
    [chart] = run["output"]["made"]
    assert (chart["name"], server.download(chart)) == ("chart.png", picture())
    assert run["output"]["chat"][-1]["attachments"] == [chart]
    assert [request.media for request in model.requests] == [[], *[[("image/png", picture())]] * 2]
    assert model.requests[1].mentions(f"chart.png#{chart['id'][:6]}")


def test_a_tools_image_does_not_stop_a_model_that_cannot_see(server, model):
    def blind(request):
        return {"status": 400} if b"image_url" in request["body"] else "Done."

    model.say({"calls": [call("draw")]}, blind)
    run = server.run(helper(drawing(model)))
    assert (len(run["output"]["made"]), marks_of(server, run)) == (1, ["file-not-shown"])
    assert "can't see" in told(model)[0]


def test_only_the_newest_of_many_images_are_sent(server, model):
    tool = drawing(model)
    images = [
        {"body": picture(colour=c), "headers": {"Content-Type": "image/png"}} for c in ("blue", "green")
    ]
    model.script["/chart.png"] = images
    model.say({"calls": [call("draw")]}, {"calls": [call("draw")]}, "Done.")
    run = server.run(helper(tool, result_tokens=2000))
    body = model.requests["model"][-1]["body"]
    assert [base64.b64encode(image["body"]) in body for image in images] == [False, True]
    assert (len(run["output"]["made"]), marks_of(server, run)) == (2, ["shortened"])


def test_a_model_passes_on_only_files_that_it_met_across_approvals(server, model):
    archive, hidden = server.upload("data.bin", bytes(range(256))), server.upload("hidden.txt", b"Secret.")
    wrong = [call("send", {"file": name}) for name in ("hidden.txt", hidden["id"], hidden)]
    right = [call("send", {"file": name}) for name in ("chart.png", "data.bin")]
    model.say({"calls": [call("draw"), *wrong]}, {"calls": right}, "Sent.")
    run = server.run(
        helper(drawing(model), sending(model, approval=True)), {"given": [archive], "hidden": hidden}
    )
    assert ["No file in this conversation" in text for text in told(model)] == [False, True, True, False]
    assert "format" not in json.dumps(model.requests["model"][0]["json"]["tools"])
    first, second = run["approvals"]
    assert second["values"]["files"] == [archive]
    server.answer(first)
    run = server.answer(second, values={"arguments": {"file": "hidden.txt"}})
    assert [request["body"] for request in model.requests["/send"]] == [picture()]
    assert (len(model.requests["/chart.png"]), run["output"]["made"][0]["name"]) == (1, "chart.png")
    Saved(server, run).assert_passes()


def test_only_a_message_can_have_a_tools_files_attached(server, service):
    document = helper(drawing(service, attach_files=True), output="text")
    document["state"]["text"] = {"type": "string"}
    status, refusal = server.call(
        "POST", f"/api/workflows/{server.create(document)['id']}/runs", {"input": {}}
    )
    assert status == 422 and "Only a message has attachments" in json.dumps(refusal)


def test_names_are_found_at_any_depth_and_never_guessed():
    one, other = ({"id": digit * 64, "name": "a.png", "type": "image/png", "size": 1} for digit in "12")
    properties = {
        "pages": {"anyOf": [{"type": "array", "items": {"$ref": "#/$defs/page"}}, {"type": "null"}]},
        "either": {"anyOf": [FILE, {"type": "string"}]},
        "text": {"type": "string"},
    }
    schema = {"properties": properties, "$defs": {"page": {"additionalProperties": FILE}}}
    tool = taking_files(Tool("t", "", schema, print))
    given = {"pages": [{"scan": "a.png#222222"}], "either": "words", "text": "a.png"}
    assert with_given_files(tool, given, [one, other]) == {**given, "pages": [{"scan": other}]}
    assert with_given_files(tool, {"either": "a.png"}, [one]) == {"either": one}
    with pytest.raises(NodeError, match="Several files"):
        with_given_files(tool, {"either": "a.png"}, [one, other])


def test_a_workflow_tool_takes_and_gives_files_in_a_loop(server, model):
    nodes = {
        "read": {"read": {"file": "source", "output": "text"}},
        "write": {"write": {"name": "loud.txt", "content": "text.upper()", "output": "loud"}},
    }
    state = {"source": "file", "text": "string", "loud": "file"}
    shout = workflow(
        "START -> read -> write -> END", state=state, nodes=nodes, input=["source"], output=["loud"]
    )
    tool = {"kind": "workflow", "name": "shout", "workflow": server.create(shout)["id"], "attach_files": True}
    config = {"prompt": "Go.", "history": "chat", "output": "chat", "files_to": "made", "tools": [tool]}
    again = {"router": {"cases": [{"port": "again", "when": "len(chat) < 5"}]}}
    document = workflow(
        "START -> helper -> check.again -> helper",
        "check.else -> END",
        state={"chat": "messages", "made": "files"},
        nodes={"helper": {"agent": config}, "check": again},
    )
    model.say({"calls": [call("shout", {"source": "note.txt"})]}, "Loud.", "Nothing more.")
    note = {"role": "user", "content": "", "attachments": [server.upload("note.txt", b"quiet")]}
    run = server.run(document, {"chat": [note]})
    [loud] = run["output"]["chat"][3]["attachments"]
    assert (server.download(loud).strip(), run["output"]["made"]) == (b"QUIET", [])
    assert model.requests["model"][-1]["body"].count(b"QUIET") == 1


def studio():
    def encoded(data):
        return base64.b64encode(data).decode()

    def shoot() -> types.CallToolResult:
        report = types.BlobResourceContents(
            uri="file:///tmp/Q%201.pdf", mime_type="application/pdf", blob=encoded(pdf("Sales are up."))
        )
        source = types.TextResourceContents(uri="repo://site/index.html", text=f"<b>{mcp_server.KEY}</b>")
        content = [
            types.TextContent(type="text", text="Taken."),
            types.ImageContent(type="image", data=encoded(picture()), mime_type="image/png"),
            types.AudioContent(type="audio", data=encoded(sound()), mime_type="audio/wav"),
            *(types.EmbeddedResource(type="resource", resource=part) for part in (report, source)),
        ]
        return types.CallToolResult(content=content)

    (server := MCPServer("studio", log_level="CRITICAL")).add_tool(shoot)
    return server


def test_an_mcp_results_files_on_the_server_and_in_an_export(server, model, tmp_path, monkeypatch):
    document = helper(
        {"kind": "mcp", "connection": "studio", "attach_files": True}, sending(model, approval=True)
    )
    script = (
        {"calls": [call("shoot", id="a")]},
        {"calls": [call("send", {"file": "Q 1.pdf"}, id="b")]},
        "Done.",
    )
    with mcp_server.serving([], studio()) as connection:
        server.ok("PUT", "/api/connections/studio", connection)
        model.say(*script)
        run = server.answer(server.run(document)["approvals"][0])
        on_server = model.requests["model"][-1]["json"]
        variables = {
            "STUDIO_BASE_URL": connection["base_url"],
            "STUDIO_HEADERS": json.dumps(connection["headers"]),
            "OPENAI_BASE_URL": model.connection["base_url"],
            "OPENAI_MODEL": "scripted",
            "FILES_DIR": str(tmp_path),
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        model.say(*script)
        (path := tmp_path / "flow.py").write_text(python_of(document), encoding="utf-8")
        output = run_script(path, {}, ["approved", "", ""])
    names = ["image.png", "audio.wav", "Q 1.pdf", "index.html"]
    assert [file["name"] for file in run["output"]["made"]] == names
    assert [path.rpartition("/")[2] for path in output["made"]] == names
    assert output["chat"][-1]["attachments"] == output["made"]
    assert run["output"]["chat"][-1]["attachments"] == run["output"]["made"]
    assert details(server, run, "tool_result")[0]["files"] == run["output"]["made"]
    assert model.requests["model"][-1]["json"] == on_server
    assert [request["body"] for request in model.requests["/send"]] == [pdf("Sales are up.")] * 2
    shown = json.dumps(on_server)
    assert "Sales are up." in shown and "input_audio" in shown and "[File: index.html" not in shown
    assert told(model)[0].startswith("Taken.\n<b>")
    assert b"mcp-secret-key" not in server.download(run["output"]["made"][3])
    assert "iVBOR" not in json.dumps([server.events(run), Saved(server, run).file()])


def test_a_python_tool_gets_a_file_by_its_name_and_returns_one(project_server, project, service):
    module = project.module(
        "from pathlib import Path\n"
        "def double(source: Path) -> bytes:\n"
        "    'Doubles a file.'\n"
        "    return source.read_bytes() * 2\n"
    )
    server = project_server
    server.ok("PUT", "/api/connections/default", service.connection)
    service.say(
        {"calls": [call("double", {"source": "a.txt"}), call("double", {"source": "b.txt"})]}, "Done."
    )
    document = helper({"kind": "python", "function": f"{module}:double"})
    run = server.run(document, {"given": [server.upload("a.txt", b"ab")]})
    assert list(map(server.download, run["output"]["made"])) == [b"abab"]
    assert "No file in this conversation is named `b.txt`" in told(service)[1]
