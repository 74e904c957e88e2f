"""The Gemini API's generateContent. The shapes are those of google/genai/types.py."""

import base64
import json
import re
from functools import partial

from pydantic.alias_generators import to_camel, to_snake

from .base import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    REASONING_TOKENS,
    Failure,
    StandIn,
    Stream,
    new_id,
    pieces,
    require,
    sse,
    subschemas,
    text_of,
)
from .compatible import Compatible
from .media import MB, media, require_request_size

# "Troubleshooting guide"
_STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}
# The API reference's Schema. The fields named "…JsonSchema" take JSON Schema instead.
_SCHEMA_FIELDS = {
    *(
        "type",
        "format",
        "title",
        "description",
        "nullable",
        "enum",
        "items",
        "minItems",
        "maxItems",
        "properties",
    ),
    *("required", "minProperties", "maxProperties", "minLength", "maxLength", "pattern", "example", "anyOf"),
    *("propertyOrdering", "default", "minimum", "maximum"),
}
# "Thought Signatures": these stand for the signature of a call that another model made.
_PLACEHOLDERS = ("skip_thought_signature_validator", "context_engineering_is_the_way_to_go")
# "Supported input files and requirements"
_INLINE_TYPES = (
    *("application/pdf", "image/png", "image/jpeg", "image/webp"),
    *(f"audio/{format}" for format in ("wav", "mp3", "aiff", "aac", "ogg", "flac", "m4a", "webm")),
)
_FINISH_REASONS = {None: "STOP", "length": "MAX_TOKENS", "filter": "SAFETY", "refusal": "PROHIBITED_CONTENT"}


class Gemini(StandIn):
    provider = "gemini"
    models = ("gemini-3.8-flash", "gemini-2.5-flash-lite")
    embedding_model = "gemini-embedding-001"

    def routes(self):
        model = "POST /v1(beta)?/models/(?P<model>[^:]+)"
        return {
            f"{model}:(generateContent|streamGenerateContent)": self.chat,
            f"{model}:(embedContent|batchEmbedContents)": self.embeddings,
            "POST /v1beta/openai/embeddings": partial(Compatible.embeddings, self),  # "OpenAI compatibility"
            "GET /v1(beta)?/models": self.list_models,
        }

    def authorize(self, request):
        """A wrong key is a 400, and no key a 403 (reported)."""
        key = request.headers.get("x-goog-api-key") or request.query.get("key")
        if "/openai/" in request.path:
            key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        require(key, "Method doesn't allow unregistered callers. Please use API Key.", 403)
        details = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}]
        require(key == self.api_key, "API key not valid. Please pass a valid API key.", details=details)

    def error(self, failure):
        status = _STATUSES.get(failure.status, "INTERNAL")
        return {
            "error": {"code": failure.status, "message": failure.message, "status": status, **failure.details}
        }

    def require_model(self, name, known):
        require(name in known, f"models/{name} is not found for API version v1beta.", 404)

    def list_models(self, request):
        methods = {**dict.fromkeys(self.models, "generateContent"), self.embedding_model: "embedContent"}
        return {
            "models": [{"name": f"models/{n}", "supportedGenerationMethods": [m]} for n, m in methods.items()]
        }

    def embeddings(self, request):
        self.require_model(request.model, [self.embedding_model])
        batch = request.json.get("requests", [request.json])
        require(len(batch) <= 100, "at most 100 requests can be in one batch")  # reported
        vectors = [{"values": self.embed(text_of(one["content"]["parts"]))} for one in batch]
        return {"embeddings": vectors} if "requests" in request.json else {"embedding": vectors[0]}

    def is_current(self, request):
        return request.model == self.models[0]

    def chat(self, request):
        body, config = request.json, _get(request.json, "generationConfig") or {}
        functions = [
            one for tool in body.get("tools") or () for one in _get(tool, "functionDeclarations") or ()
        ]
        request.stream = request.path.endswith("streamGenerateContent")
        request.read(
            [("system", text_of(_get(body, "systemInstruction", "parts"))), *_messages(body["contents"])]
        )
        request.tools = [function["name"] for function in functions]
        mode = _get(body, "toolConfig", "functionCallingConfig", "mode")
        request.may_call_tools = bool(functions) and mode != "NONE"
        request.schema = _get(config, "responseJsonSchema") or _get(config, "responseSchema")
        self.requests.append(request)
        self.require_model(request.model, self.models)
        self.check_config(request, config)
        _check_functions(functions)
        _check_contents(body["contents"])
        require_request_size(request, 100 * MB)  # "File input methods"
        blobs = [_get(part, "inlineData") for one in body["contents"] for part in _with(one, "inlineData")]
        request.media = [media(_get(blob, "mimeType"), blob["data"], _INLINE_TYPES) for blob in blobs]
        if self.is_current(request):
            require(
                body["contents"][-1].get("role") != "model",
                "Requests ending with a model turn are not supported.",
            )
            self.check_signatures(body["contents"])
        reply = self.next_reply(request)
        chunks = self.chunks(request, reply, _get(config, "thinkingConfig", "includeThoughts"))
        if not request.stream:
            return chunks[-1]
        # The error that ends a stream is bare JSON (google/genai/_api_client.py).
        error = [self.error(Failure(reply.text, 503))] if reply.fails_midway else []
        if request.query.get("alt") != "sse":
            return [*chunks, *error]
        return Stream([*map(sse, chunks), *(json.dumps(one, indent=2) + "\n" for one in error)])

    def check_config(self, request, config):
        is_json = _get(config, "responseMimeType") == "application/json"
        # GenerationConfig
        require(
            is_json or not request.schema,
            "A response schema needs the response mime type 'application/json'.",
        )
        _check_schema(_get(config, "responseSchema"), "generation_config.response_schema")
        # "Gemini 3 developer guide" and "Developer's guide to Gemini 3.8 Flash"; the words are reported.
        level, budget = (_get(config, "thinkingConfig", key) for key in ("thinkingLevel", "thinkingBudget"))
        require(
            not level or budget is None, "You can only set only one of thinking budget and thinking level."
        )
        levels = ("LOW", "MEDIUM", "HIGH") if self.is_current(request) else ()
        require(
            not level or level.upper() in levels, f"Thinking level {level} is not supported for this model."
        )
        require(
            self.is_current(request) or not (is_json and request.tools),
            "Function calling with a response mime type: 'application/json' is unsupported",
        )

    def check_signatures(self, contents):
        """The first call of each step in the current turn needs its signature ("Thought Signatures")."""
        asked = [n for n, one in enumerate(contents) if one.get("role") != "model" and text_of(one["parts"])]
        for n, content in enumerate(contents):
            for part in content["parts"]:
                if signature := _get(part, "thoughtSignature"):
                    require(
                        _is_placeholder(signature) or _decode(signature) in self.issued,
                        "Corrupted thought signature.",
                    )
            for part in _with(content, "functionCall")[:1]:
                name, signature = _get(part, "functionCall", "name"), _get(part, "thoughtSignature")
                require(
                    signature or n < max(asked, default=0),
                    "Function call is missing a thought_signature in functionCall parts. "
                    f"Additional data, function call `default_api:{name}` , position {n + 1}.",
                )
                if not signature or _is_placeholder(signature):
                    self.dropped.append(name)

    def chunks(self, request, reply, show_thoughts):
        """The chunks of a stream, or the one whole response."""
        head = {"modelVersion": request.model, "responseId": new_id()}
        usage = {"promptTokenCount": INPUT_TOKENS, "totalTokenCount": INPUT_TOKENS}
        if reply.blocks_prompt:
            return [{**head, "promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}, "usageMetadata": usage}]
        current, split = (
            self.is_current(request),
            pieces if request.stream else lambda text: [text] * bool(text),
        )
        thoughts = split(reply.reasoning) if current and show_thoughts else []
        texts = [{"text": text} for text in split("" if reply.finish == "refusal" else reply.content)]
        calls = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in reply.calls]
        last = [{"text": ""}] if request.stream and not reply.finish else []
        if current:
            for call in calls:
                call["functionCall"]["id"] = new_id()
            # The signature is on the first call, or else on the last part, which in a stream is empty.
            for part in calls[:1] or [*texts, *last][-1:]:
                part["thoughtSignature"] = self.sign()
        parts = [*({"text": text, "thought": True} for text in thoughts), *texts, *calls]

        def chunk(parts, usage, **ending):
            content = {"role": "model", **({"parts": parts} if parts else {})}
            return {
                **head,
                "candidates": [{"content": content, "index": 0, **ending}],
                "usageMetadata": usage,
            }

        # Thoughts are counted apart from the candidates.
        total = {
            **usage,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        if current:
            total |= {
                "candidatesTokenCount": OUTPUT_TOKENS - REASONING_TOKENS,
                "thoughtsTokenCount": REASONING_TOKENS,
            }
        ending = {"finishReason": _FINISH_REASONS[reply.finish]}
        ending |= {"finishMessage": reply.text} if reply.finish == "refusal" else {}
        if not request.stream:
            return [chunk(parts, total, **ending)]
        chunks = [chunk([part], usage) for part in parts]
        return chunks if reply.fails_midway else [*chunks, chunk(last, total, **ending)]

    def sign(self):
        signature = b"\xfb\xff\xfe" + new_id().encode()  # not text, as real ones aren't
        self.issued[signature] = True
        return base64.b64encode(signature).decode()


def _get(value, *names):
    """Protobuf's JSON takes a field's name in camel case or in snake case."""
    for name in names:
        value = (value or {}).get(name, (value or {}).get(to_snake(name)))
    return value


def _decode(signature):
    return base64.urlsafe_b64decode(signature + "==")


def _is_placeholder(signature):
    return signature in _PLACEHOLDERS or _decode(signature).decode(errors="replace") in _PLACEHOLDERS


def _with(content, name):
    return [part for part in content["parts"] if _get(part, name)]


def _messages(contents):
    for content in contents:
        results = _with(content, "functionResponse")
        for part in results:
            # A result is always an object: text comes wrapped in one of these keys.
            result = _get(part, "functionResponse", "response") or {}
            text = result.get("output", result.get("result")) if len(result) == 1 else None
            yield "tool", text if isinstance(text, str) else json.dumps(result, ensure_ascii=False)
        if len(results) < len(content["parts"]):
            said = [part for part in content["parts"] if not part.get("thought")]
            yield "assistant" if content.get("role") == "model" else "user", text_of(said)


def _check_contents(contents):
    """All are reported."""
    require(contents, "GenerateContentRequest.contents: contents is not specified")
    previous, waiting = None, 0
    for content in contents:
        role, calls = content.get("role", "user"), len(_with(content, "functionCall"))
        require(role in ("user", "model"), "Please use a valid role: user, model.")
        require(content["parts"], "contents.parts must not be empty.")
        require(
            len(_with(content, "functionResponse")) == waiting,
            "Please ensure that the number of function response parts is equal to the number of function "
            "call parts of the function call turn.",
        )
        require(
            not calls or previous == "user",
            "Please ensure that function call turn comes immediately after a user turn or after a function "
            "response turn.",
        )
        previous, waiting = role, calls


def _check_functions(functions):
    for n, function in enumerate(functions):
        place = f"tools[0].function_declarations[{n}]"
        # FunctionDeclaration
        require(
            re.fullmatch(r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}", function["name"]),
            f"{place}: Invalid function name.",
        )
        _check_schema(function.get("parameters"), f"{place}.parameters")


def _check_schema(schema, place):
    """The words are reported."""
    for path, part in subschemas(schema):
        at = ".".join([place, *path])
        for name in part:
            known = name in _SCHEMA_FIELDS or to_camel(name) in _SCHEMA_FIELDS
            require(
                known, f"Invalid JSON payload received. Unknown name \"{name}\" at '{at}': Cannot find field."
            )
        require(
            isinstance(part.get("type", ""), str),
            f"{at}.type: Proto field is not repeating, cannot start list.",
        )
        require(part.get("type", "").upper() != "ARRAY" or "items" in part, f"{at}.items: missing field.")
        require(
            all(isinstance(one, str) for one in part.get("enum", ())),
            f"Invalid value at '{at}.enum' (TYPE_STRING)",
        )
