"""Files in `/v1/chat/completions`."""

import base64
import hashlib

import pytest

from tests.support.documents import workflow
from tests.support.media import pdf, picture, sound
from tests.support.publishing import Published, bearer
from tests.support.services import call

INTERNAL = picture(colour="yellow")


def encoded(data):
    return base64.b64encode(data).decode()


def image(url):
    return {"type": "image_url", "image_url": {"url": url}}


@pytest.fixture
def flow(server, model):
    model.script["/chart.png"] = [{"body": picture(colour="green"), "headers": {"Content-Type": "image/png"}}]
    draw = {"kind": "http", "name": "draw", "url": f"{model.url}/chart.png", "attach_files": True}
    model.script["/plan.png"] = [{"body": INTERNAL, "headers": {"Content-Type": "image/png"}}]
    look_up = {"kind": "http", "name": "look_up", "url": f"{model.url}/plan.png"}
    reply = {"agent": {"history": "messages", "output": "messages", "tools": [draw, look_up]}}
    flow = Published(
        server, workflow("START -> reply -> END", state={"messages": "messages"}, nodes={"reply": reply})
    )
    flow.key = bearer(flow.add("keys"))
    return flow


def send(flow, *parts, headers=None, **more):
    body = {"model": flow.id, "messages": [{"role": "user", "content": list(parts)}], **more}
    return flow.server.request("POST", "/v1/chat/completions", body, headers={**flow.key, **(headers or {})})


def test_parts_become_attachments_and_a_reply_has_the_agents_files(server, model, flow):
    model.say({"calls": [call("draw")]}, "Drawn.")
    upload = server.upload("note.txt", b"Uploaded first.", headers=flow.key)
    answer = send(
        flow,
        image(f"data:image/png;base64,{encoded(picture())}"),
        {"type": "file", "file": {"filename": "../a.pdf", "file_data": encoded(pdf("Due in March."))}},
        {
            "type": "input_audio",
            "input_audio": {"data": base64.encodebytes(sound()).decode(), "format": "wav"},
        },
        {"type": "file", "file": {"file_data": "data:text/csv,a%2Cb%0A1%2C2"}},
        {"type": "file", "file": {"file_id": upload["id"]}},
    ).json()
    [chart] = answer["choices"][0]["message"]["attachments"]
    assert server.download(chart, headers=flow.key) == picture(colour="green")
    asked, said = server.call("GET", f"/api/runs/{answer['id']}", headers=flow.key)[1]["output"]["messages"]
    names = ["image-1.png", "a.pdf", "audio-3.wav", "file-4.csv", "note.txt"]
    assert (asked["content"], [file["name"] for file in asked["attachments"]]) == ("", names)
    assert said["attachments"] == [chart]
    body = model.requests["model"][0]["body"].decode()
    assert all(part in body for part in (encoded(picture()), encoded(sound()), "March", "Uploaded first."))
    model.say({"calls": [call("draw")]}, "Drawn.")
    assert chart["id"] in send(flow, {"type": "text", "text": "Draw."}, stream=True).text


def test_a_caller_gets_no_file_that_a_tool_only_looked_up(server, model, flow):
    model.say({"calls": [call("look_up")]}, "No.")
    answer, id = send(flow, {"type": "text", "text": "Any plans?"}), hashlib.sha256(INTERNAL).hexdigest()
    run = server.request("GET", f"/api/runs/{answer.json()['id']}", headers=flow.key)
    assert "No." in run.text and id not in answer.text + run.text
    statuses = [
        server.request("GET", f"/api/files/{id}", **who).status_code for who in ({}, {"headers": flow.key})
    ]
    assert statuses == [200, 404]


@pytest.mark.parametrize(("choice", "status"), [("approved", 200), ("rejected", 404)])
def test_the_files_of_a_rejected_answer_are_withheld(server, model, choice, status):
    chart = picture(colour="green")
    model.script["/chart.png"] = [{"body": chart, "headers": {"Content-Type": "image/png"}}]
    draw = {"kind": "http", "name": "draw", "url": f"{model.url}/chart.png", "attach_files": True}
    nodes = {
        "reply": {"agent": {"prompt": "Draw.", "output": "chat", "files_to": "made", "tools": [draw]}},
        "check": {"approval": {"message": "Send it?", "show": ["chat"]}},
    }
    edges = "START -> reply -> check.approved -> END", "check.rejected -> END"
    state = {"chat": "messages", "made": "files"}
    flow = Published(server, workflow(*edges, state=state, nodes=nodes, input=[], output=["chat", "made"]))
    key = bearer(flow.add("keys"))
    model.say({"calls": [call("draw")]}, "Drawn.")
    run = flow.start(headers=key)
    server.answer(server.settled(run)["approvals"][0], choice)
    id = hashlib.sha256(chart).hexdigest()
    assert server.request("GET", f"/api/files/{id}", headers=key).status_code == status


def test_a_retry_is_known_by_its_files_too(model, flow):
    model.say("Seen.")
    blue, green = (image(f"data:image/png;base64,{encoded(picture(colour=c))}") for c in ("blue", "green"))
    for headers in ({"X-Stainless-Retry-Count": "1"}, {"Idempotency-Key": "one"}):
        first, again, other = (send(flow, part, headers=headers).json() for part in (blue, blue, green))
        assert first["id"] == again["id"] != other.get("id")


def test_bad_parts_are_refused_and_no_url_is_fetched(server, model, flow):
    foreign = server.upload("theirs.txt", b"Not the key's.")
    for part, words in [
        (image(f"{model.url}/chart.png"), "isn't fetched"),
        (image("data:image/png;base64,%%%%"), "not valid base64"),
        ({"type": "file", "file": {"file_id": foreign["id"]}}, "unknown"),
        ({"type": "image_url"}, "A part must be"),
        ({"type": "video_url", "video_url": {"url": "data:,a"}}, "A part must be"),
        (image("data:image/png;base64," + "A" * 11_000_000), "/api/files"),
    ]:
        assert words in send(flow, part).json()["error"]["message"]
    assert not any(model.requests.values())
