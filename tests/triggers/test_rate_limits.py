"""A limit of one run a minute is slow enough that no test sees its bucket fill again."""

import openai
import pytest

from graphwright.triggers.rate_limits import Buckets
from tests.support import rude_clients as rude
from tests.support.publishing import Published, bearer, greeter
from tests.support.server import eventually

ADA = {"name": "Ada"}


def limited(published, kind, limit):
    credential = published.add(kind)
    path = f"{published.path}/{kind}/{credential['id']}"
    assert published.server.ok("PUT", path, {"rate_limit": limit})["rate_limit"] == limit
    return credential, path


def test_a_bucket_holds_a_minute_and_fills_evenly():
    now = [0.0]
    buckets = Buckets(lambda: now[0])
    assert [buckets.take("a", 3) for _ in range(5)] == [0, 0, 0, 20, 20]
    assert buckets.take("b", 3) == 0
    now[0] = 15
    assert buckets.take("a", 3) == 5
    now[0] = 20
    assert [buckets.take("a", 3) for _ in range(2)] == [0, 20]
    # A lowered limit leaves no debt.
    assert buckets.take("a", 1) == 60
    now[0] = 1000
    assert [buckets.take("a", 3) for _ in range(4)] == [0, 0, 0, 20]


@pytest.mark.parametrize("kind", ["keys", "webhooks"])
def test_only_new_runs_count_and_a_refused_call_can_be_sent_again(server, kind):
    published = Published(server, greeter())
    credential, path = limited(published, kind, 1)

    def call(key, input=ADA, sender=credential):
        url = f"{published.path}/runs" if kind == "keys" else f"/api/hooks/{sender['id']}"
        body = {"input": input} if kind == "keys" else input
        return server.request("POST", url, body, headers={**bearer(sender), "Idempotency-Key": key})

    assert call("bad", {"name": 1}).status_code == 422
    first, second, again = call("first"), call("second"), call("first")
    assert [each.status_code for each in (first, second, again)] == [201, 429, 200]
    assert again.json()["id"] == first.json()["id"]
    error = second.json()["error"]
    assert (error["code"], str(error["retry_after"])) == ("rate-limited", second.headers["Retry-After"])
    assert 1 <= error["retry_after"] <= 60
    assert server.call("GET", f"/api/runs/{first.json()['id']}", headers=bearer(credential))[0] == 200
    assert call("other", sender=published.add(kind)).status_code == 201

    listed = server.ok("GET", f"{published.path}/{kind}")
    assert (listed["default_rate_limit"], listed["items"][0]["last_refusal"]["status"]) == (600, 429)
    credential.update(server.ok("POST", f"{path}/rotate"))
    assert call("second").status_code == 429
    assert server.refusal("PUT", path, {"rate_limit": 0}) == (422, "bad-input")
    server.ok("PUT", path, {"rate_limit": None})
    assert call("second").status_code == 201
    assert len(server.ok("GET", f"/api/runs?workflow={published.id}")["items"]) == 3


def test_every_call_of_a_flood_is_counted_as_refused(server):
    published = Published(server, greeter())
    headers = bearer(published.add("keys"))
    for _ in range(80):
        assert server.refusal("POST", f"{published.path}/runs", b"?", headers=headers)[0] == 400
    eventually(lambda: server.ok("GET", f"{published.path}/keys")["items"][0]["refused"] == 80)


@pytest.mark.parametrize("stream", [False, True])
def test_openais_client_gets_its_own_rate_limit_error(server, stream):
    published = Published(server, rude.long_reply(0))
    key, _ = limited(published, "keys", 1)
    request = {"model": published.id, "messages": [{"role": "user", "content": "Hi"}]}
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key=key["secret"], max_retries=0) as client:
        client.chat.completions.create(**request)
        with pytest.raises(openai.RateLimitError) as refused:
            client.chat.completions.create(**request, stream=stream)
    assert (refused.value.code, refused.value.type) == ("rate_limit_exceeded", "rate_limit_error")
    assert int(refused.value.response.headers["Retry-After"]) >= 1
