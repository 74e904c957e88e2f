"""In an exported file, connections come from environment variables that start with a prefix."""

import json
import os
import shlex

from graphwright_nodes.core.schemas import misfit
from graphwright_nodes.kit import Connection, Json, NodeError
from graphwright_nodes.support.models.providers import PROVIDERS, default_provider


def json_variable(name: str) -> Json:
    try:
        return json.loads(os.getenv(name) or "{}")
    except ValueError:
        raise NodeError("no-connection", f"{name} must be JSON.") from None


def read_model_connection(name: str, prefix: str) -> Connection:
    url, key = os.getenv(f"{prefix}_BASE_URL"), os.getenv(f"{prefix}_API_KEY")
    provider = os.getenv(f"{prefix}_PROVIDER") or (default_provider(url) if url else key and "openai")
    if provider not in PROVIDERS:
        message = (
            f"Set {prefix}_BASE_URL for `{name}`, or {prefix}_PROVIDER to one of: {', '.join(PROVIDERS)}."
        )
        raise NodeError("no-connection", message)
    usual = {key: getattr(PROVIDERS[provider], key) for key in ("base_url", "structured_output")}
    if accepts := os.getenv(f"{prefix}_ACCEPTS"):
        usual["accepts"] = accepts.replace(",", " ").split()
    return read_connection(name, "openai", prefix, provider=provider, **usual)


def read_connection(name: str, kind: str, prefix: str, **defaults: Json) -> Connection:
    """A connection from the environment variables that start with `prefix`."""
    keys = "base_url", "model", "api_key", "structured_output", "command"
    given: Json = defaults | {k: v for k in keys if (v := os.getenv(f"{prefix}_{k.upper()}"))}
    if not (given.get("base_url") or given.get("command")):
        raise NodeError("no-connection", f"Set {prefix}_BASE_URL for `{name}`.")
    given |= {k: json_variable(f"{prefix}_{k.upper()}") for k in ("headers", "prices")}
    plain = json_variable(f"{prefix}_PLAIN_HEADERS")
    given |= {"headers": given["headers"] | plain, "plain_names": list(plain)}
    given["plain_query"] = list(json_variable(f"{prefix}_PLAIN_QUERY"))
    given["command"] = shlex.split(given.get("command", ""))
    return Connection(name, kind, **given)


def read_added_connection(name: str, kind: str, prefix: str, schema: Json) -> Connection:
    """A connection with a variable for each setting. Any but text is given as JSON."""
    given, settings, secrets = {}, {}, {}
    for key, setting in schema["properties"].items():
        if text := os.getenv(variable := f"{prefix}_{key.upper()}"):
            given[key] = text if setting.get("type") == "string" else json_variable(variable)
        elif key in schema.get("required", ()):
            raise NodeError("no-connection", f"Set {variable} for `{name}`.")
        if setting.get("x-role") == "secret":
            secrets[key] = given.get(key, "")
        else:
            settings[key] = given.get(key, setting.get("default"))
    connection = Connection(name, kind, settings=settings, secrets=secrets)
    if fault := misfit(given, schema):
        message = f"A variable of `{name}` is wrong: {connection.redact(fault)}."
        raise NodeError("no-connection", message)
    return connection
