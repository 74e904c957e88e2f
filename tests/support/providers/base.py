"""What all stand-ins share: the server, the script, and a neutral reading of requests."""

import json
import re
import threading
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from uuid import uuid4

from tests.support.services import Service

# Every reply uses the same tokens. The reasoning ones are among the output.
INPUT_TOKENS, OUTPUT_TOKENS, REASONING_TOKENS = 7, 5, 2


@dataclass(frozen=True)
class Reply:
    """What the model does next. Reasoning shows only where the service would show it for that request.

    calls         (name, arguments) pairs
    finish        "length", "refusal" or "filter"; a filter with no text, or with a status, blocks the prompt
    status        an HTTP error, with `text` as its words
    fails_midway  an error inside the stream, with `text` as its words
    """

    text: str = ""
    reasoning: str = ""
    calls: tuple | list = ()
    finish: str | None = None
    status: int | None = None
    fails_midway: bool = False

    @property
    def blocks_prompt(self):
        return self.finish == "filter" and bool(self.status or not self.text)

    @property
    def content(self):
        return "The first wor" if self.fails_midway else self.text


@dataclass
class Request:
    path: str
    query: dict
    headers: Message
    json: dict
    model: str = ""
    stream: bool = False
    system: str = ""
    messages: list = field(default_factory=list)
    tools: list = field(default_factory=list)
    may_call_tools: bool = False
    schema: dict | None = None
    media: list = field(default_factory=list)

    def read(self, messages):
        """Take (role, text) pairs. Instructions go to `system`."""
        messages = list(messages)
        instructing = ("system", "developer")
        self.system = "\n\n".join(text for role, text in messages if role in instructing and text)
        self.messages = [
            {"role": role, "content": text} for role, text in messages if role not in instructing
        ]

    def mentions(self, word):
        return any(word in text.lower() for text in [self.system, *(one["content"] for one in self.messages)])


class Failure(Exception):
    """An HTTP error. `details` are for the service's own shape of it."""

    def __init__(self, message, status=400, **details):
        self.message, self.status, self.details = message, status, details


class Refusal(Failure):
    """A request broke a rule of the service."""


def require(condition, message, status=400, **details):
    if not condition:
        raise Refusal(message, status, **details)


@dataclass
class Stream:
    frames: list
    media_type: str = "text/event-stream"


def sse(data, event=None):
    return (f"event: {event}\n" if event else "") + f"data: {json.dumps(data, ensure_ascii=False)}\n\n"


def pieces(text):
    return [text[start : start + 4] for start in range(0, len(text), 4)]


def new_id(prefix=""):
    return prefix + uuid4().hex[:24]


def as_json(arguments):
    """Arguments given as text are sent as they are."""
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def text_of(content):
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content)
    return content or ""


def subschemas(schema, path=()):
    """A JSON Schema and each one inside it, with its path."""
    if not isinstance(schema, dict):
        return
    yield path, schema
    for key in ("properties", "$defs", "definitions"):
        for name, inner in (schema.get(key) or {}).items():
            yield from subschemas(inner, (*path, key, name))
    for key in ("anyOf", "any_of", "allOf", "oneOf"):
        for index, inner in enumerate(schema.get(key) or ()):
            yield from subschemas(inner, (*path, key, str(index)))
    yield from subschemas(schema.get("items"), (*path, "items"))


def has_type(schema, name):
    types = schema.get("type")
    return name in types if isinstance(types, list) else types == name


class StandIn(ThreadingHTTPServer):
    """A service on loopback. A subclass gives `routes`, `authorize` and `error`.

    requests  the chat requests
    refused   the message of each refusal by the service's own rules
    dropped   tools whose calls came back without their reasoning, in a form that the service lets pass
    """

    provider: str
    models: tuple  # the first one reasons
    embedding_model = None
    base_path = ""
    api_key = "sk-stand-in-key"

    request_queue_size = 512
    daemon_threads = True
    embed = Service.embed

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lock = threading.Lock()
        self.refused, self.dropped = [], []
        self.issued = {}  # the reasoning that went out, by the id or signature that it comes back with
        self.say("Hello.")
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up early on purpose."""

    @property
    def connection(self):
        return {
            "kind": "openai",
            "provider": self.provider,
            "base_url": self.url + self.base_path,
            "api_key": self.api_key,
            "model": self.models[0],
        }

    def say(self, *replies):
        """Script the model afresh: a Reply, a text, or a function of the request. The last one repeats."""
        self.replies, self.requests = list(replies), []

    def next_reply(self, request):
        with self.lock:
            reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(request) if callable(reply) else reply
        reply = Reply(reply) if isinstance(reply, str) else reply
        if failure := self.failure(request, reply):
            raise failure
        return reply

    def failure(self, request, reply):
        """The HTTP error that a scripted reply amounts to, if any."""
        if reply.status or (reply.fails_midway and not request.stream):
            return Failure(reply.text, reply.status or 500)
        return None

    def answer(self, method, request):
        for pattern, handler in self.routes().items():
            if found := re.fullmatch(pattern, f"{method} {request.path}"):
                request.model = found.groupdict().get("model") or request.json.get("model", "")
                self.authorize(request)
                return handler(request)
        raise Refusal(f"Not found: {method} {request.path}", 404)


def _body(headers, raw):
    """A form's file is given as its name and its bytes."""
    if headers.get_content_type() != "multipart/form-data":
        return json.loads(raw or "{}")
    form = message_from_bytes(
        f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + raw, policy=policy.HTTP
    )
    fields = {}
    for part in form.iter_parts():
        name, data = part.get_param("name", header="Content-Disposition"), part.get_payload(decode=True)
        fields[name] = (part.get_filename(), data) if part.get_filename() else data.decode()
    return fields


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def respond(self):
        service, url = self.server, urlsplit(self.path)
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            request = Request(
                unquote(url.path), dict(parse_qsl(url.query)), self.headers, _body(self.headers, raw)
            )
            status, answer = 200, service.answer(self.command, request)
        except Exception as error:
            failure = error if isinstance(error, Failure) else Refusal(f"Unreadable request: {error!r}")
            if isinstance(failure, Refusal):
                service.refused.append(failure.message)
            status, answer = failure.status, service.error(failure)
        if not isinstance(answer, Stream):
            answer = Stream([json.dumps(answer)], "application/json")
        self.send_response(status)
        self.send_header("Content-Type", answer.media_type)
        self.end_headers()
        for frame in answer.frames:
            self.wfile.write(frame.encode())

    do_GET = do_POST = respond
