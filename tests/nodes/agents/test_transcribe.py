import pytest

from tests.support.documents import workflow
from tests.support.exports import load
from tests.support.media import picture, sound
from tests.support.providers import STAND_INS, Reply
from tests.support.saved_tests import Saved, changed


def transcribing(**config):
    node = {
        "transcribe": {"file": "call", "output": "text", "language": "de", **config},
        "retry": {"initial_interval": 0},
    }
    return workflow(
        "START -> listen -> END", state={"call": "file", "text": "string"}, nodes={"listen": node}
    )


def listen(server, document=None, name="call", data=None):
    return server.run(document or transcribing(), {"call": server.upload(name, data or sound())})


@pytest.fixture(scope="module")
def exported():
    return load(transcribing(model="{{ text }}"))


@pytest.mark.parametrize(
    ("provider", "model", "path"),
    [
        ("openai", "", "/audio/transcriptions"),
        ("openai", "whisper-1", "/audio/transcriptions"),
        ("azure", "whisper-1", "/audio/transcriptions"),
        ("openrouter", "openai/whisper-1", "/audio/transcriptions"),
        ("dashscope", "", "/chat/completions"),
        ("gemini", "", ":streamGenerateContent"),
    ],
)
def test_each_provider_that_can_transcribes(server, exported, tmp_path, monkeypatch, provider, model, path):
    (recording := tmp_path / "call.wav").write_bytes(sound())
    with STAND_INS[provider]() as service:
        server.ok("PUT", "/api/connections/default", service.connection)
        for name in ("provider", "base_url", "api_key", "model"):
            monkeypatch.setenv(f"OPENAI_{name.upper()}", service.connection[name])
        monkeypatch.setenv("FILES_DIR", str(tmp_path))
        service.say("Grüß Gott.")
        run = listen(server, transcribing(model=model))
        assert (run["error"], service.refused) == (None, [])
        assert (
            run["output"]["text"] == exported.run({"call": recording, "text": model})["text"] == "Grüß Gott."
        )
    assert run["usage"]["total_tokens"] == (0 if model == "whisper-1" else 12)
    if (provider, model) == ("openai", "whisper-1"):
        assert run["usage"]["cost"] == pytest.approx(0.006)  # For a minute.
    for request in service.requests:
        assert request.path.endswith(path) and request.media == [("audio/wav", sound())]
        assert "'de'" in str(request.json) or request.mentions("language is de")


def test_a_server_with_no_such_route_is_asked_in_a_chat_and_a_test_replays_it(server, model):
    model.say("[no speech]")
    run = listen(server)
    assert (run["output"]["text"], len(model.requests["/v1"])) == ("", 1)
    test = Saved(server, run)
    test.assert_passes()
    assert test.replay(changed(transcribing(), "listen", language="fr"))["notes"]
    assert len(model.requests["model"]) == 1


def test_failures(server):
    with STAND_INS["openai"]() as service:
        server.ok("PUT", "/api/connections/default", service.connection)
        assert "is not audio" in listen(server, name="a.png", data=picture())["error"]["message"]
        assert "over 25 MB" in listen(server, data=sound() + bytes(25 * 1024**2))["error"]["message"]
        assert "must give one audio file" in server.run(transcribing())["error"]["message"]
        assert service.requests == []
        service.say(Reply("Busy.", status=503), "Hello.")
        assert listen(server)["output"]["text"] == "Hello."
        server.ok("PUT", "/api/connections/default", {**service.connection, "provider": "anthropic"})
        assert "Anthropic can't transcribe" in listen(server)["error"]["message"]
