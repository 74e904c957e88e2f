"""For each provider: its LangChain client, and its names for our settings. Import this with `load`."""

from dataclasses import dataclass
from typing import Any

import httpx2
from langchain_core.messages import AIMessage, HumanMessage
from langchain_openai import ChatOpenAI

from graphwright_nodes.kit import Connection, Json
from graphwright_nodes.support.models.chat_completions import CompatibleChat
from graphwright_nodes.support.models.relay import RELAY_URL, Relay
from graphwright_nodes.support.models.request import ModelRequest
from graphwright_nodes.support.models.strict import strict_schema

_YOUR_TURN = "[This is not from the user. Follow your instructions, for the conversation so far.]"
# By effort, for older models that take a number of tokens.
_THINKING_TOKENS = {"none": 0, "minimal": 1024, "low": 2048, "medium": 8192}
_MOST_THINKING_TOKENS = 24576


def relayed_options() -> Json:
    """A client makes no retries, since the node's retry policy decides."""
    clients = {
        "http_client": httpx2.Client(transport=Relay()),
        "http_async_client": httpx2.AsyncClient(transport=Relay()),
    }
    # A timeout for each chunk would start a task for every token.
    limits = {"max_retries": 0, "timeout": 3600, "stream_chunk_timeout": None}
    return {"base_url": RELAY_URL, "api_key": "unused", **clients, **limits}


@dataclass(frozen=True)
class Adapter:
    """A service that speaks OpenAI's Chat Completions API. The other adapters say how theirs differs."""

    connection: Connection
    request: ModelRequest
    package = "langchain_openai"
    usage_is_total = True  # Otherwise each chunk has only its own share.
    binds_reasoning = False  # It refuses reasoning that came after other messages or tools.
    needs_user_turns = False  # After its own message it refuses to answer, or only continues that message.

    def client(self, **settings: Any) -> Any:
        return CompatibleChat(**self._openai_options(settings), use_responses_api=False)

    def messages(self, messages: list[Any]) -> list[Any]:
        return with_user_turns(messages) if self.needs_user_turns else messages

    def arguments(self, client: Any) -> Json:
        """For the client's `astream`."""
        return {}

    def body(self, client: Any) -> Json:
        """Merged into the JSON that the client sends. None removes a key."""
        tools = [{"type": "function", "function": tool} for tool in self.request.offered]
        shape = self.shape(strict=False)
        limit = self.request.max_tokens
        return {"tools": tools or None, "response_format": shape, "max_tokens": limit, **self.effort()}

    def effort(self) -> Json:
        return {"reasoning_effort": self.request.reasoning_effort}

    def shape(self, *, strict: bool) -> Json:
        """A `response_format`. With `strict`, the service enforces the schema if it can."""
        schema, method = self.request.schema, self.connection.structured_output
        if not schema or method != "json_schema":
            return {"type": method} if schema and method == "json_object" else None
        closed = strict and strict_schema(schema)
        how = {"schema": closed or schema, **({"strict": bool(closed)} if strict else {})}
        return {"type": method, "json_schema": {"name": "reply", **how}}

    def _openai_options(self, settings: Json) -> Json:
        return {**settings, **relayed_options(), "stream_usage": True, "openai_proxy": None}


class OpenAIAdapter(Adapter):
    """The Responses API, which the reasoning models need for tools."""

    def client(self, **settings: Any) -> Any:
        return ChatOpenAI(**self._openai_options(settings), use_responses_api=True, store=False)

    def body(self, client: Any) -> Json:
        shape, effort = self.shape(strict=True), self.request.reasoning_effort
        tools = [{"type": "function", "strict": False, **tool} for tool in self.request.offered]
        return {
            "tools": tools or None,
            "text": shape and {"format": {"type": shape["type"], **shape.get("json_schema", {})}},
            "max_output_tokens": self.request.max_tokens,
            "reasoning": effort and {"effort": effort, "summary": "auto"},
        }


class OpenAIChatAdapter(Adapter):
    """Only Chat Completions takes a user's audio. An Azure URL that names a deployment has no other API."""

    def body(self, client: Any) -> Json:
        limit = {"max_tokens": None, "max_completion_tokens": self.request.max_tokens}
        return super().body(client) | limit | {"response_format": self.shape(strict=True)}


class DeepSeekAdapter(Adapter):
    package = "langchain_deepseek"
    needs_user_turns = True

    def client(self, **settings: Any) -> Any:
        from langchain_deepseek import ChatDeepSeek

        # By itself, that class doesn't send reasoning back.
        return type("DeepSeek", (CompatibleChat, ChatDeepSeek), {})(**self._openai_options(settings))

    def messages(self, messages: list[Any]) -> list[Any]:
        for message in messages:  # With tools, each answer needs this key, whoever wrote it.
            if isinstance(message, AIMessage) and self.request.offered:
                message.additional_kwargs.setdefault("reasoning_content", "")
        return super().messages(messages)

    def effort(self) -> Json:
        is_off = self.request.reasoning_effort == "none"
        return {"thinking": {"type": "disabled"}} if is_off else super().effort()


class DashScopeAdapter(Adapter):
    needs_user_turns = True

    def effort(self) -> Json:
        effort = self.request.reasoning_effort
        return {"enable_thinking": effort and effort != "none"}


class OpenRouterAdapter(Adapter):
    package = "langchain_openrouter"
    needs_user_turns = True

    def client(self, **settings: Any) -> Any:
        import httpx
        from langchain_openrouter import ChatOpenRouter
        from openrouter import OpenRouter

        http = httpx.AsyncClient(transport=Relay(httpx))  # type: ignore[arg-type]
        sdk = OpenRouter("unused", server_url=RELAY_URL, async_client=http, retry_config=None)
        return ChatOpenRouter(**{**settings, "api_key": "unused"}, client=sdk, session_id=None)

    def messages(self, messages: list[Any]) -> list[Any]:
        # Gemini wants a signature with each call. Google's placeholder stands for that of another model.
        for message in messages if self.connection.model.startswith("google/gemini") else ():
            if calls := getattr(message, "tool_calls", None):
                kind = {"type": "reasoning.encrypted", "format": "google-gemini-v1", "index": 0}
                placeholder = {**kind, "id": calls[0]["id"], "data": "skip_thought_signature_validator"}
                message.additional_kwargs.setdefault("reasoning_details", [placeholder])
        return super().messages(messages)

    def body(self, client: Any) -> Json:
        return super().body(client) | {"response_format": self.shape(strict=True)}

    def effort(self) -> Json:
        effort = self.request.reasoning_effort
        return {"reasoning": effort and {"effort": effort}}


class AnthropicAdapter(Adapter):
    package = "langchain_anthropic"
    binds_reasoning = needs_user_turns = True

    def client(self, **settings: Any) -> Any:
        from langchain_anthropic import ChatAnthropic

        return ChatAnthropic(**settings, **relayed_options(), anthropic_proxy=None)

    def arguments(self, client: Any) -> Json:
        request = self.request
        limit = request.max_tokens or client.max_tokens
        given = {"max_tokens": limit, **self._thinking(client, limit)}
        if request.tools:  # They stay listed on a last turn, so that earlier reasoning stays valid.
            given["tools"] = [
                {"name": t["name"], "description": t["description"], "input_schema": t["parameters"]}
                for t in request.tools
            ]
            given["tool_choice"] = {"type": "auto" if request.may_call else "none"}
        if (shape := self.shape(strict=True)) and shape.get("json_schema", {}).get("strict"):
            given["response_format"] = request.schema  # LangChain fits it to Anthropic's rules.
        return given

    def body(self, client: Any) -> Json:
        return {}

    def _thinking(self, client: Any, limit: int) -> Json:
        if (effort := self.request.reasoning_effort) in (None, "none"):
            return {"thinking": effort and {"type": "disabled"}}
        if client.profile and "max" not in client.profile.get("reasoning_effort_levels", ()):
            # Models up to 4.5 take a number of tokens, which must leave room for the answer.
            tokens = min(_THINKING_TOKENS.get(effort, _MOST_THINKING_TOKENS), limit // 2)
            return {"thinking": {"type": "enabled", "budget_tokens": max(tokens, 1024)}}
        thinking = {"type": "adaptive", "display": "summarized"}
        return {"thinking": thinking, "effort": effort.replace("minimal", "low")}


class GeminiAdapter(Adapter):
    package = "langchain_google_genai"
    usage_is_total = False
    needs_user_turns = True

    def client(self, **settings: Any) -> Any:
        from langchain_google_genai import ChatGoogleGenerativeAI

        api = {"vertexai": False, "use_interactions_api": False, "api_version": "v1beta"}
        relayed = {"base_url": RELAY_URL, "api_key": "unused", "client_args": {"transport": Relay()}}
        return ChatGoogleGenerativeAI(**settings, **api, **relayed, max_retries=1)

    def body(self, client: Any) -> Json:
        # The client would turn each schema into a poorer dialect.
        tools = [
            {"name": t["name"], "description": t["description"], "parametersJsonSchema": t["parameters"]}
            for t in self.request.offered
        ]
        shape, effort = self.shape(strict=False), self.request.reasoning_effort
        thinking: Json = {"includeThoughts": True} if (client.profile or {}).get("reasoning_output") else {}
        if effort == "none":
            thinking = {"thinkingBudget": 0}
        elif effort and "gemini-2" in self.connection.model:
            thinking["thinkingBudget"] = _THINKING_TOKENS.get(effort, _MOST_THINKING_TOKENS)
        elif effort:
            thinking["thinkingLevel"] = effort if effort in _THINKING_TOKENS else "high"
        config = {
            "maxOutputTokens": self.request.max_tokens,
            "thinkingConfig": thinking or None,
            "responseMimeType": shape and "application/json",
            "responseJsonSchema": shape and shape.get("json_schema", {}).get("schema"),
        }
        return {"tools": [{"functionDeclarations": tools}] if tools else None, "generationConfig": config}


class OllamaAdapter(Adapter):
    package = "langchain_ollama"
    needs_user_turns = True

    def client(self, **settings: Any) -> Any:
        import httpx
        from langchain_ollama import ChatOllama

        relayed: Json = {"base_url": RELAY_URL, "client_kwargs": {"transport": Relay(httpx)}}
        return ChatOllama(**settings, **relayed, reasoning=True)  # Or it drops the reasoning.

    def body(self, client: Any) -> Json:
        shape, effort = self.shape(strict=False), self.request.reasoning_effort
        level = {"none": False, "minimal": "low", "xhigh": "high", "max": "high"}.get(effort or "", effort)
        return {
            "tools": super().body(client)["tools"],  # The client would drop nested properties.
            "format": shape and shape.get("json_schema", {}).get("schema", "json"),
            "think": level,
            "options": {"num_predict": self.request.max_tokens},
        }


def with_user_turns(messages: list[Any]) -> list[Any]:
    """Puts a user's message before each reply, past or to come, that follows neither one nor a result."""
    filled: list[Any] = []
    for message in [*messages, AIMessage("")]:
        if message.type == "ai" and not (filled and filled[-1].type in ("human", "tool")):
            filled.append(HumanMessage(_YOUR_TURN))
        filled.append(message)
    return filled[:-1]


ADAPTERS = {
    "openai": OpenAIAdapter,
    "azure": OpenAIAdapter,
    "anthropic": AnthropicAdapter,
    "gemini": GeminiAdapter,
    "deepseek": DeepSeekAdapter,
    "dashscope": DashScopeAdapter,
    "openrouter": OpenRouterAdapter,
    "ollama": OllamaAdapter,
    "compatible": Adapter,
}


def adapter_for(connection: Connection, request: ModelRequest) -> Adapter:
    adapter = ADAPTERS[connection.provider]
    is_deployment = connection.provider == "azure" and "/deployments/" in connection.base_url
    if is_deployment or (adapter is OpenAIAdapter and request.has_audio):
        adapter = OpenAIChatAdapter
    return adapter(connection, request)
