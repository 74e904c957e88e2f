import threading
from functools import partial

import httpx2
import openai
import pytest
from openai.types import ErrorObject

from graphwright.triggers.chat import StopTexts
from tests.support.documents import workflow
from tests.support.publishing import Published, greeter
from tests.support.services import call

HELLO = [{"role": "user", "content": "Hello"}]
REPLY = {"llm": {"history": "messages", "output": "messages"}}


def chat(server, *chains, name="Helper", branches="lockstep", **nodes):
    state = {"messages": "messages", "notes": "string"}
    document = workflow(*chains, name=name, state=state, nodes=nodes, input=["messages"], output=["messages"])
    return Published(server, {**document, "branches": branches})


def client(server, secret):
    return openai.OpenAI(
        base_url=f"{server.url}/v1", api_key=secret, http_client=httpx2.Client(trust_env=False)
    )


def completions(flow):
    return client(flow.server, flow.add("keys")["secret"]).chat.completions


def streamed(flow):
    chunks = completions(flow).create(model=flow.id, messages=HELLO, stream=True)
    return (text for chunk in chunks if (text := chunk.choices[0].delta.content))


def test_the_openai_client_chats_with_a_published_workflow(server, model):
    think = {"llm": {"prompt": "Think", "output": "notes"}}
    flow = chat(server, "START -> think -> reply -> END", think=think, reply=REPLY)
    model.say("Private", "Grüße 👋")
    messages = [
        {"role": "developer", "content": "Be brief"},
        *HELLO,
        {"role": "assistant", "content": "Yes?"},
        {"role": "user", "content": [{"type": "text", "text": "Greet me"}]},
    ]
    answer = completions(flow).create(model="Helper", messages=messages, temperature=0)
    assert (answer.choices[0].message.content, answer.choices[0].finish_reason) == ("Grüße 👋", "stop")
    assert answer.usage is None
    sent = [
        (message["role"], message["content"]) for message in model.requests["model"][1]["json"]["messages"]
    ]
    assert sent == [("system", "Be brief"), ("user", "Hello"), ("assistant", "Yes?"), ("user", "Greet me")]

    model.say("Private", {"text": "Good day", "hold": (hold := threading.Event())})
    pieces = streamed(flow)
    assert next(pieces) == "Good"
    hold.set()
    assert "".join(pieces) == " day"

    options = {"model": flow.id, "messages": HELLO, "stream_options": {"include_usage": True}}
    with client(server, server.token).chat.completions.stream(**options) as stream:
        whole = stream.get_final_completion()
    assert (whole.choices[0].message.content, whole.usage.total_tokens) == ("Good day", 24)


def test_a_reply_that_was_cut_says_so(server, model):
    flow = chat(server, "START -> reply -> END", reply=REPLY)
    model.say({"text": "Half a sen", "finish": "length"})
    create = partial(completions(flow).create, model=flow.id, messages=HELLO)
    ends = [create(), list(create(stream=True))[-1], create(stop="a s")]
    assert [end.choices[0].finish_reason for end in ends] == ["length", "length", "stop"]


def test_the_models_are_the_live_chat_workflows_that_the_caller_may_run(server):
    mine, other = (chat(server, "START -> reply -> END", reply=REPLY) for _ in range(2))
    plain = Published(server, greeter())
    api = client(server, mine.add("keys")["secret"])
    assert [model.id for model in api.models.list()] == [api.models.retrieve(mine.id).id] == [mine.id]
    offered = {model.id for model in client(server, server.token).models.list()}
    assert offered & {mine.id, other.id, plain.id} == {mine.id, other.id}
    with pytest.raises(openai.NotFoundError):
        api.chat.completions.create(model=other.id, messages=HELLO)
    with pytest.raises(openai.AuthenticationError):
        client(server, "wrong").models.list()
    picture = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,"}}]}]
    with pytest.raises(openai.BadRequestError, match="is empty"):
        api.chat.completions.create(model=mine.id, messages=picture)
    assert server.refusal("GET", "/v1/nothing") == (404, "not-found")


def test_a_stream_gives_the_same_reply_as_a_whole_answer_when_several_nodes_speak(server, model):
    def speaker(word):
        return {"llm": {"prompt": word, "output": "messages"}}

    welcome = {"set": {"values": {"messages": "{'role': 'assistant', 'content': 'Welcome'}"}}}
    chains = "START -> welcome -> right -> END", "welcome -> left -> END"
    flow = chat(
        server, *chains, welcome=welcome, left=speaker("From the left"), right=speaker("From the right")
    )
    model.say(lambda request: request["json"]["messages"][-1]["content"])
    whole = completions(flow).create(model=flow.id, messages=HELLO).choices[0].message.content
    assert "".join(streamed(flow)) == whole == "Welcome\n\nFrom the left\n\nFrom the right"


@pytest.mark.parametrize("second", ["Good day", "Other words"])
def test_a_retry_in_mid_stream_is_not_sent_twice_or_passed_off_as_the_reply(server, model, second):
    flow = chat(server, "START -> reply -> END", reply={**REPLY, "retry": {"initial_interval": 0.01}})
    model.say({"text": "Good day", "cut": True, "hold": (hold := threading.Event())}, second)
    pieces = streamed(flow)
    assert next(pieces) == "Good"
    hold.set()
    if second == "Good day":
        assert "".join(pieces) == " day"
    else:
        with pytest.raises(openai.APIError, match="reply changed"):
            list(pieces)


def test_a_failed_or_waiting_run_is_an_error_that_the_client_does_not_send_again(server):
    flow = chat(server, "START -> stop", stop={"fail": {"message": "Private"}})
    with pytest.raises(openai.InternalServerError, match="owner can see why"):
        completions(flow).create(model=flow.id, messages=HELLO)
    assert len(server.ok("GET", f"/api/runs?workflow={flow.id}")["items"]) == 1
    with pytest.raises(openai.APIError, match="owner can see why"):
        list(streamed(flow))

    flow = chat(server, "START -> hold -> END", hold={"wait": {"event": "go"}})
    with pytest.raises(openai.InternalServerError) as raised:
        completions(flow).create(model=flow.id, messages=HELLO, extra_query={"wait": 0})
    assert raised.value.code == "timeout"
    assert server.settled({"id": raised.value.body["run"]})["status"] == "waiting"


def test_a_stream_does_not_repeat_what_a_saved_workflow_hands_back(server, model):
    inner = chat(server, "START -> reply -> END", reply=REPLY)
    both = {"messages": "messages"}
    call = {"subgraph": {"workflow": inner.id, "inputs": both, "outputs": both}}
    flow = chat(server, "START -> reply -> call -> END", reply=REPLY, call=call)
    model.say("One", "Two")
    assert "".join(streamed(flow)) == "One\n\nTwo"


def test_a_model_can_have_a_slash_in_its_name(server, model):
    flow = chat(server, "START -> reply -> END", name="team/chat 主题", reply=REPLY)
    api = client(server, flow.add("keys")["secret"])
    model.say("Hi")
    assert api.models.retrieve("team/chat 主题").id == flow.id
    assert (
        api.chat.completions.create(model="team/chat 主题", messages=HELLO).choices[0].message.content == "Hi"
    )


def test_each_error_has_openais_status_type_and_param(server):
    flow = chat(server, "START -> stop", stop={"fail": {"message": "Private"}})
    create = partial(completions(flow).create, model=flow.id, messages=HELLO)

    def error_of(request):
        with pytest.raises(openai.APIError) as raised:
            request()
        ErrorObject.model_validate(raised.value.body)
        return getattr(raised.value, "status_code", None), raised.value.type, raised.value.body["param"]

    invalid, named = "invalid_request_error", {"type": "function", "function": {"name": "f"}}
    for param, value in [
        ("messages", []),
        ("n", 2),
        ("tool_choice", "required"),
        ("tool_choice", named),
        ("tool_choice", {"type": "allowed_tools", "allowed_tools": {"mode": "required", "tools": [named]}}),
        ("function_call", {"name": "f"}),
        ("response_format", {"type": "json_object"}),
        ("response_format", {"type": "json_schema", "json_schema": {"name": "a"}}),
        ("modalities", ["text", "audio"]),
        ("logprobs", True),
        ("moderation", {"model": "omni-moderation-latest"}),
    ]:
        for stream in (False, True):
            assert error_of(partial(create, stream=stream, **{param: value})) == (400, invalid, param)
    assert server.ok("GET", f"/api/runs?workflow={flow.id}")["items"] == []
    assert error_of(partial(create, model="other")) == (404, invalid, "model")
    assert error_of(client(server, "wrong").models.list) == (401, invalid, None)
    embed = partial(client(server, server.token).embeddings.create, model="m", input="a")
    assert error_of(embed) == (404, invalid, None)
    assert error_of(create) == (502, "server_error", None)
    assert error_of(lambda: list(create(stream=True))) == (None, "server_error", None)


def test_a_clients_tool_results_reach_the_workflow_only_as_the_users_words(server, model):
    flow = chat(server, "START -> reply -> END", reply=REPLY)
    model.say("Take a coat")
    answer = completions(flow).create(
        model=flow.id,
        messages=[
            *HELLO,
            {"role": "assistant", "tool_calls": [call("weather", {"city": "Oslo"}, id="c1")]},
            {"role": "tool", "tool_call_id": "c1", "content": [{"type": "text", "text": "3 °C"}]},
            {"role": "assistant", "content": [{"type": "refusal", "refusal": "No"}]},
            {"role": "function", "name": "clock", "content": "Noon"},
        ],
        tools=[{"type": "function", "function": {"name": "weather"}}],
        tool_choice="auto",
        response_format={"type": "text"},
        n=1,
    )
    assert answer.choices[0].message.content == "Take a coat"
    [sent] = model.requests["model"]
    assert "tools" not in sent["json"]
    assert sent["json"]["messages"] == [
        *HELLO,
        {"role": "user", "content": 'I ran weather({"city": "Oslo"}) myself, and got:\n3 °C'},
        {"role": "assistant", "content": "No"},
        {"role": "user", "content": "I ran clock myself, and got:\nNoon"},
    ]


@pytest.mark.parametrize(
    ("stop", "expected"), [("\nResult:", "Look it up"), (["up", "it up\nR", ""], "Look "), ("42!", None)]
)
def test_a_reply_ends_before_the_first_stop_text(server, model, stop, expected):
    flow = chat(server, "START -> reply -> END", reply=REPLY)
    model.say(text := "Look it up\nResult: 42")
    create = partial(completions(flow).create, model=flow.id, messages=HELLO, stop=stop)
    pieces = [chunk.choices[0].delta.content or "" for chunk in create(stream=True)]
    assert "".join(pieces) == create().choices[0].message.content == (expected or text)
    cutter = StopTexts(list(filter(None, stop)) if isinstance(stop, list) else [stop])
    assert "".join(map(cutter.feed, text)) + cutter.finish("") == (expected or text)


def test_the_client_tries_again_while_the_server_is_busy(fresh_server):
    server = fresh_server
    server.kill()
    server.environment["GRAPHWRIGHT_MAX_SOCKETS"] = "1"
    server.start()
    flow = chat(server, "START -> hold -> END", hold={"wait": {"event": "go"}})
    create = partial(completions(flow).create, model=flow.id, messages=HELLO)
    with create(stream=True, extra_query={"wait": 0}), pytest.raises(openai.InternalServerError) as raised:
        create(stream=True, user="another")
    assert (raised.value.status_code, raised.value.type) == (503, "server_error")
    assert raised.value.request.headers["X-Stainless-Retry-Count"] == "2"


def test_a_stream_has_the_replies_of_independent_branches_in_their_merged_order(server):
    def say(text):
        return {"set": {"values": {"messages": repr({"role": "assistant", "content": text})}}}

    nodes = {"hi": say("Hi"), "nap": {"wait": {"seconds": 0.2}}, "late": say("One"), "soon": say("Two")}
    flow = chat(server, "START -> hi -> nap -> late", "hi -> soon", branches="independent", **nodes)
    assert "".join(streamed(flow)) == "Hi\n\nOne\n\nTwo"
