"""The files that each provider takes, and how large they may be."""

from dataclasses import dataclass, replace

from graphwright_nodes.kit import Connection, File, Json

_MB = 1024**2
# By the end of a media type, the name that services have for the format.
_AUDIO_FORMATS = {
    **dict.fromkeys(("wave", "vnd.wave"), "wav"),
    **dict.fromkeys(("mpeg", "mpga"), "mp3"),
    "mp4": "m4a",
    "opus": "ogg",
}


@dataclass(frozen=True)
class FileLimits:
    kinds: tuple[str, ...] = ("image", "audio")  # Unless the connection, or the model's profile, differs.
    forms: tuple[str, ...] = ("image", "pdf", "audio")  # The kinds that its API has a form for.
    # Both count base64, which is a third larger than the file.
    request_bytes: int = 50 * _MB
    image_bytes: int = 20 * _MB
    image_formats: tuple[str, ...] = ("JPEG", "PNG", "WEBP")
    audio_formats: tuple[str, ...] = ()  # Empty where it depends on the model.


_ALL_KINDS = FileLimits.forms
_OPENAI_LIMITS = FileLimits(_ALL_KINDS, audio_formats=("wav", "mp3"))
# llama.cpp, which many such servers are, can't decode WebP.
_LOCAL_LIMITS = FileLimits(image_formats=("JPEG", "PNG"))
FILE_LIMITS = {
    "openai": _OPENAI_LIMITS,
    "azure": _OPENAI_LIMITS,
    "anthropic": FileLimits(("image", "pdf"), ("image", "pdf"), 32 * _MB, 5 * _MB),
    "gemini": FileLimits(_ALL_KINDS, request_bytes=100 * _MB),
    "deepseek": FileLimits(("image",), ("image",)),
    "dashscope": FileLimits(image_bytes=10 * _MB),
    # It passes a request on, maybe to Anthropic.
    "openrouter": FileLimits(_ALL_KINDS, image_bytes=5 * _MB),
    "ollama": replace(_LOCAL_LIMITS, kinds=("image",), forms=("image",)),
    "compatible": _LOCAL_LIMITS,
}


def kinds_taken(connection: Connection, profile: Json) -> list[str]:
    """`profile` is what LangChain knows of the model."""
    limits = FILE_LIMITS[connection.provider]
    if connection.accepts is not None:
        return [kind for kind in limits.forms if kind in connection.accepts]
    # Azure documents PDFs only for its Responses API.
    is_deployment = connection.provider == "azure" and "/deployments/" in connection.base_url
    known = {**(profile or {}), **({"pdf_inputs": False} if is_deployment else {})}
    return [kind for kind in limits.kinds if known.get(f"{kind}_inputs") is not False]


def media_kind(file: File) -> str | None:
    """None for a file that can only go as its text."""
    family, _, format = file["type"].partition("/")
    if family == "audio" or (family == "image" and not format.endswith("+xml")):
        return str(family)
    # A PDF may have other bytes before its header, and then it gets no type.
    is_untyped_pdf = format == "octet-stream" and file["name"].lower().endswith(".pdf")
    return "pdf" if file["type"] == "application/pdf" or is_untyped_pdf else None


def audio_format(file: File) -> str:
    ending: str = file["type"].partition("/")[2].removeprefix("x-")
    return _AUDIO_FORMATS.get(ending, ending)


def base64_size(size: int) -> int:
    return (size + 2) // 3 * 4
