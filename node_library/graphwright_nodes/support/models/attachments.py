"""Turns the files on a request's messages into what one model is sent. Import this with `load`."""

from collections.abc import Callable, Collection, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace

from graphwright_nodes.kit import Connection, File, Json, NodeError
from graphwright_nodes.support.models.errors import REFUSAL, UNSUPPORTED_FILE
from graphwright_nodes.support.models.file_forms import FileForm, FileForms, FileRoom, past_limit
from graphwright_nodes.support.models.file_limits import FILE_LIMITS, base64_size, kinds_taken, media_kind
from graphwright_nodes.support.models.file_names import short_name
from graphwright_nodes.support.models.history import attached
from graphwright_nodes.support.models.inline_files import InlineFiles, size_of
from graphwright_nodes.support.models.provider_data import sendable_content
from graphwright_nodes.support.models.request import ModelRequest

# Anthropic's limits, which are the lowest.
_MOST_IMAGES = 100
_IMAGE_SIDE = 8000
_MANY_IMAGES = 20
_SIDE_OF_MANY = 2000
_LEAST_IMAGE_BYTES = 200_000
_MOST_UNNEEDED_TEXTS = 20
_TOOL_FILE_CHARACTERS = 50_000
_NOT_THE_USERS = "[This is not from the user. These files came with the messages above.]"


class ShownFiles:
    """A `needed` file that the model can't get is an error. Any other is then only named to it."""

    def __init__(
        self,
        forms: FileForms,
        needed: Collection[File],
        record: Callable[..., None] | None = None,
    ) -> None:
        self._forms, self._record = forms, record
        self._needed = {short_name(file) for file in needed}
        self._told: set[tuple[str, str]] = set()
        self._refusers: set[str] = set()  # The connections that get only the needed images, PDFs and audio.
        self._sent_unneeded = False

    async def prepared(
        self, request: ModelRequest, connection: Connection, profile: Json, opened: AsyncExitStack
    ) -> ModelRequest:
        """The request with its files as text and as parts. Their paths last as long as `opened`."""
        places: dict[str, tuple[int, File]] = {}
        for place, message in enumerate(request.messages):
            for file in attached(message) if message.get("shows_files", True) else ():
                if not await self._forms.is_quoted(file, message):
                    places.setdefault(short_name(file), (place, file))
        forms = await self._chosen(
            [file for _, file in places.values()], request, connection, profile, opened
        )
        # A PDF with text can do without the images of its scanned pages.
        self._sent_unneeded = any(
            form.media and (form.text or name not in self._needed) for name, form in forms.items()
        )
        writer = _MessageWriter(connection, has_tools=bool(request.tools))
        for place, message in enumerate(request.messages):
            here = {name: forms[name] for name, (first, _) in places.items() if first == place}
            writer.add(message, here)
        for name, form in forms.items():
            if form.note and self._record and (name, form.note) not in self._told:
                self._told.add((name, form.note))
                self._record("attachment", name=places[name][1]["name"], note=form.note)
        return replace(
            request,
            messages=writer.finish(),
            marks=[*request.marks, *sorted({form.mark for form in forms.values()} - {""})],
            file_tokens=sum(part.tokens for form in forms.values() for part in form.media),
            has_audio=any(form.kind == "audio" for form in forms.values()),
            fill=writer.inline.filled,
        )

    def gives_way(self, connection: Connection, error: NodeError) -> bool:
        """Whether to ask again with fewer files. A tool's image must not stop a model that can't see."""
        may_be_files = error.type == UNSUPPORTED_FILE or error.status in (400, 413, 415, 422)
        if not (self._sent_unneeded and error.status and may_be_files) or error.type == REFUSAL:
            return False
        self._refusers.add(connection.name)
        return True

    async def _chosen(
        self,
        files: list[File],
        request: ModelRequest,
        connection: Connection,
        profile: Json,
        opened: AsyncExitStack,
    ) -> dict[str, FileForm]:
        """The needed files get their room first, and then the newest."""
        limits, kinds = FILE_LIMITS[connection.provider], kinds_taken(connection, profile)
        left = limits.request_bytes - len(str([request.messages, request.tools]).encode(errors="replace"))
        room = self._room(files, connection, kinds, left)
        forms: dict[str, FileForm] = {}
        needed = [file for file in files if short_name(file) in self._needed]
        for file in [*needed, *(file for file in reversed(files) if file not in needed)]:
            name = short_name(file)
            is_shown = name in self._needed or room.takes_extras
            try:
                self._require_place(file, forms.values())
                form = await self._forms.form(file, room if is_shown else replace(room, kinds=()), opened)
                form = form if name in self._needed else _cut(form)
                size = len(form.text.encode()) + sum(
                    base64_size(size_of(m.source)) for m in form.media if m.source
                )
                if size > left:
                    raise past_limit(file, connection, limits.request_bytes * 3 // 4)
                forms[name], left = form, left - size
            except NodeError as error:
                if name in self._needed or error.fatal or error.transient:
                    raise
                forms[name] = FileForm(mark="file-not-shown", note=f"The model got only its name. {error}")
        return forms

    def _require_place(self, file: File, chosen: Collection[FileForm]) -> None:
        images = sum(part.kind == "image" for form in chosen for part in form.media)
        if media_kind(file) == "image" and images >= _MOST_IMAGES:
            message = f"A request takes at most {_MOST_IMAGES} images. Send them with a map."
            raise NodeError("too-large", message, type=UNSUPPORTED_FILE)
        is_full = sum(bool(form.text) for form in chosen) >= _MOST_UNNEEDED_TEXTS
        if is_full and not media_kind(file) and short_name(file) not in self._needed:
            raise NodeError("too-large", f"It gets the text of the newest {_MOST_UNNEEDED_TEXTS} files.")

    def _room(self, files: list[File], connection: Connection, kinds: list[str], left: int) -> FileRoom:
        """The images share what the other files leave."""
        images = sum(media_kind(file) == "image" for file in files)
        others = [file for file in files if media_kind(file) in {*kinds} - {"image"}]
        left -= sum(base64_size(file["size"]) for file in others if short_name(file) in self._needed)
        most = FILE_LIMITS[connection.provider].image_bytes
        while most * images > 0.9 * left and most > _LEAST_IMAGE_BYTES:
            most = most * 2 // 3  # In steps, so that one more message seldom changes the images.
        side = _SIDE_OF_MANY if images > _MANY_IMAGES else _IMAGE_SIDE
        return FileRoom(connection, kinds, most // 4 * 3, side, connection.name not in self._refusers)


def _cut(form: FileForm) -> FileForm:
    if (more := len(form.text) - _TOOL_FILE_CHARACTERS) <= 0:
        return form
    text = f"{form.text[:_TOOL_FILE_CHARACTERS]}\n[{more:,} more characters were left out]"
    note = f"The model got its first {_TOOL_FILE_CHARACTERS:,} characters. {form.note}".strip()
    return replace(form, text=text, mark="file-in-part", note=note)


def file_part(provider: str, form: FileForm, name: str, data: str) -> Json:
    """A block of LangChain's, which each client turns into its service's form."""
    url = f"data:{form.media_type};base64,{data}"
    if form.kind == "image" and provider in ("openai", "azure"):  # The Responses API wants `detail`.
        return {"type": "image_url", "image_url": {"url": url, "detail": "auto"}}
    if form.kind == "audio" and provider == "dashscope":
        return {
            "type": "input_audio",
            "input_audio": {"data": url, "format": form.media_type.partition("/")[2]},
        }
    block = {"type": form.kind, "base64": data, "mime_type": form.media_type}
    return {**block, "type": "file", "filename": name} if form.kind == "pdf" else block


class _MessageWriter:
    """Only a user's message can hold an image on every service, so one follows the messages of others."""

    def __init__(self, connection: Connection, *, has_tools: bool) -> None:
        self._connection, self._has_tools = connection, has_tools
        self.inline = InlineFiles()
        self._messages: list[Json] = []
        self._waiting: list[Json] = []
        self._named: set[str] = set()

    def add(self, message: Json, forms: dict[str, FileForm]) -> None:
        role, parts = message["role"], []
        if role != "tool":
            self._flush()
        for file in attached(message):
            form = forms.pop(short_name(file), None)
            if form or role == "user" or (role != "tool" and short_name(file) not in self._named):
                parts += self._parts(file, form or FileForm())
            self._named.add(short_name(file))
        message = {key: value for key, value in message.items() if key != "attachments"}
        if role == "user" and parts:
            message["content"] = _joined([*parts, *_as_parts(message)])
        elif role == "tool" and parts and all(part["type"] == "text" for part in parts):
            message["content"] = _joined([*_as_parts(message), *parts])
        else:
            self._waiting += parts
        self._messages.append(message)

    def finish(self) -> list[Json]:
        self._flush()
        return self._messages

    def _flush(self) -> None:
        if self._waiting:
            content = _joined([_text_part(_NOT_THE_USERS), *self._waiting])
            follows_results = self._messages[-1]["role"] == "tool"
            self._messages.append({"role": "user", "content": content, "follows_results": follows_results})
            self._waiting = []

    def _parts(self, file: File, form: FileForm) -> list[Json]:
        name = short_name(file) if self._has_tools else file["name"]
        if form.source:
            part = self._media_part(file, form)
            # Qwen's speech models refuse any text beside the audio.
            is_bare = form.kind == "audio" and "-asr" in self._connection.model
            return [part] if is_bare else [_text_part(f"[File: {name}]"), part]
        if form.text or form.pages:
            parts = [_text_part(f"[File: {name}]\n{form.text}\n[End of {name}]")] if form.text else []
            for number, page in zip(form.scans, form.pages, strict=False):
                parts += [_text_part(f"[File: {name}, page {number}]"), self._media_part(file, page, number)]
            return parts
        state = "You can't see what it holds." if form.mark else "It is shown elsewhere in this conversation."
        return [_text_part(f"[File: {name} ({file['type']}). {state}]")]

    def _media_part(self, file: File, form: FileForm, page: int = 0) -> Json:
        assert form.source
        data = self.inline.token(form.source, f"{short_name(file)} {page} {size_of(form.source)}")
        return file_part(self._connection.provider, form, file["name"], data)


def _text_part(text: str) -> Json:
    return {"type": "text", "text": text}


def _as_parts(message: Json) -> list[Json]:
    content = sendable_content(message)
    listed = content if isinstance(content, list) else [content] * bool(content.strip())
    return [_text_part(part) if isinstance(part, str) else part for part in listed]


def _joined(parts: Sequence[Json]) -> Json:
    """Plain text where that is enough, since some services take no list."""
    return "\n\n".join(p["text"] for p in parts) if all(p["type"] == "text" for p in parts) else list(parts)
