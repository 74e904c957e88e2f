"""Removes environment variables that are meant for other programs but affect our libraries."""

import os

# With these the libraries would trace runs to a service, send requests through a gateway or proxy, add an
# account's headers to every vendor's requests, or hand the job queue to a cloud.
_LIBRARY_SETTINGS = (
    "LANGSMITH_",
    "LANGCHAIN_",
    "LANGGRAPH_",
    "LC_OUTPUT_VERSION",
    "OPENAI_",
    "ANTHROPIC_",
    "GOOGLE_GENAI_",
    "OPENROUTER_",
    "OTEL_",
    "DBOS_",
)
_DEFAULT_CONNECTION = (
    "OPENAI_API_KEY",
    "OPENAI_BASE_URL",
    "OPENAI_MODEL",
    "OPENAI_PROVIDER",
    "OPENAI_ACCEPTS",
)
# Downloading a public embedding model needs neither the user's Hugging Face token nor a report of its use.
_OPT_OUTS = {"HF_HUB_DISABLE_IMPLICIT_TOKEN": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}

# The team's own code is such a program, so it gets them all.
STARTING_ENVIRONMENT = dict(os.environ)


def ignore_library_settings() -> None:
    """Call it before the libraries are imported, since some read the environment only then."""
    for name in list(os.environ):
        if name.upper().startswith(_LIBRARY_SETTINGS) and name not in _DEFAULT_CONNECTION:
            del os.environ[name]
    os.environ.update(_OPT_OUTS)
