"""One file in the form that a model takes: as an image, a PDF or audio, or as its text."""

import asyncio
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from graphwright_nodes.core.file_drafts import pieces_of
from graphwright_nodes.kit import Connection, DocumentReader, File, Files, Json, NodeError, ReadOptions
from graphwright_nodes.support.models.errors import UNSUPPORTED_FILE
from graphwright_nodes.support.models.file_limits import FILE_LIMITS, audio_format, base64_size, media_kind
from graphwright_nodes.support.models.history import FILE_TOKENS
from graphwright_nodes.support.models.images import FittedImage, ImageRules, UnusableImage, fitting_as_is

# Source code often comes with no type at all. The reader refuses what is really binary.
_PLAIN_TEXT_TYPE = re.compile(
    r"text/(?!html|csv|tab-|markdown).*|.*[/+](xml|yaml|toml|jsonl|javascript|sql|x-sh|octet-stream)"
)
# For an estimate of tokens. It misses the pages in a compressed index.
_PDF_PAGE = re.compile(rb"/Type\s*/Page\b")
_AUDIO_BYTES_A_TOKEN = 2000
# A decoded photo takes hundreds of megabytes, so few are decoded at once.
_IMAGE_THREADS = ThreadPoolExecutor(2, "images")


@dataclass(frozen=True)
class FileForm:
    """It has a `source` of bytes, or else `text`, `pages` or both. The step shows `mark` and `note`."""

    text: str = ""
    kind: str = ""
    media_type: str = ""
    source: bytes | Path | None = None
    tokens: int = 0
    mark: str = ""
    note: str = ""
    # The numbers of a PDF's scanned pages, and their images if the model gets them.
    scans: Sequence[int] = ()
    pages: Sequence["FileForm"] = ()

    @property
    def media(self) -> Sequence["FileForm"]:
        return [self] if self.source else self.pages


@dataclass(frozen=True)
class FileRoom:
    """What one request takes."""

    connection: Connection
    kinds: Sequence[str]
    image_bytes: int
    image_side: int
    # False once the service has refused a request with media that the model could do without.
    takes_extras: bool


def past_limit(file: File, connection: Connection, limit: int) -> NodeError:
    message = (
        f"`{file['name']}` ({file['size'] / 1024**2:.1f} MB) doesn't fit: `{connection.name}` takes about "
        f"{limit / 1024**2:.0f} MB of files in a request. Send smaller or fewer files."
    )
    return NodeError("too-large", message, type=UNSUPPORTED_FILE)


class FileForms:
    """It keeps what it has read and converted, since an agent sends its files on every turn."""

    def __init__(
        self,
        files: Files,
        reader: DocumentReader,
        convert: Callable[[Path, ImageRules], FittedImage],
        draw: Callable[[Path, Sequence[int]], list[FittedImage]],
    ) -> None:
        self._files, self._reader, self._convert, self._draw = files, reader, convert, draw
        self._texts: dict[tuple[str, str], FileForm] = {}
        self._pages: dict[str, list[FileForm]] = {}
        self._images: dict[str, tuple[ImageRules, FittedImage]] = {}

    async def form(self, file: File, room: FileRoom, opened: AsyncExitStack) -> FileForm:
        """A path in it lasts as long as `opened`."""
        kind, connection = media_kind(file), room.connection
        limits = FILE_LIMITS[connection.provider]
        if kind is None:
            return await self._text(file)
        if kind == "pdf" and kind not in room.kinds:
            return await self._text_and_scans(file, room)
        if kind not in room.kinds:
            raise _not_taken(file, kind, connection)
        if kind == "audio" and audio_format(file) not in (limits.audio_formats or [audio_format(file)]):
            message = (
                f"`{connection.name}` takes audio only as {' or '.join(limits.audio_formats)}, and "
                f"`{file['name']}` is {audio_format(file)}. Put a Transcribe node before this one."
            )
            raise NodeError("model-error", message, type=UNSUPPORTED_FILE)
        if kind != "image" and base64_size(file["size"]) > limits.request_bytes:
            raise past_limit(file, connection, limits.request_bytes * 3 // 4)
        path = await opened.enter_async_context(self._files.on_disk(file))
        if kind == "image":
            return await self._image(file, path, room)
        if kind == "audio":
            tokens = file["size"] // _AUDIO_BYTES_A_TOKEN
            return FileForm(kind=kind, media_type=f"audio/{audio_format(file)}", source=path, tokens=tokens)
        pages = await asyncio.to_thread(lambda: sum(len(_PDF_PAGE.findall(p)) for p in pieces_of(path)))
        tokens = max(1, pages) * FILE_TOKENS
        return FileForm(kind=kind, media_type="application/pdf", source=path, tokens=tokens)

    async def is_quoted(self, file: File, message: Json) -> bool:
        """Whether a tool's result holds the file's text already, as it does for an MCP server's resource."""
        said = str(message["content"]).encode(errors="replace")
        if message["role"] != "tool" or media_kind(file) or not 0 < file["size"] <= len(said):
            return False
        with suppress(NodeError):
            async with self._files.on_disk(file) as path:
                return await asyncio.to_thread(path.read_bytes) in said
        return False

    async def _image(self, file: File, path: Path, room: FileRoom) -> FileForm:
        rules = ImageRules(
            FILE_LIMITS[room.connection.provider].image_formats, room.image_bytes, room.image_side
        )
        if self._images.get(file["id"], [None])[0] != rules:
            with _naming_the_image(file):
                if (image := await asyncio.to_thread(fitting_as_is, path, rules)) is None:
                    image = await asyncio.wrap_future(_IMAGE_THREADS.submit(self._convert, path, rules))
            assert image
            self._images[file["id"]] = rules, image
        _, fitted = self._images[file["id"]]
        return _image_form(fitted, fitted.data or path)

    async def _text_and_scans(self, file: File, room: FileRoom) -> FileForm:
        form, takes_images = await self._text(file), "image" in room.kinds
        if not form.text:
            if not takes_images:
                raise _unseen_scan(file, room.connection)
            pages = await self._drawn(file, ())
            note = "The model takes no PDFs, and this is a scan, so it got the pages as images."
            return FileForm(mark="pdf-as-images", note=note, scans=range(1, len(pages) + 1), pages=pages)
        if form.scans and takes_images and room.takes_extras:
            with suppress(NodeError):  # The text alone has its own mark.
                note = f"{form.note} It got the scanned pages as images."
                return replace(
                    form, mark="pdf-as-images", note=note, pages=await self._drawn(file, form.scans)
                )
        return form

    async def _drawn(self, file: File, numbers: Sequence[int]) -> list[FileForm]:
        if file["id"] not in self._pages:
            async with self._files.on_disk(file) as path:
                with _naming_the_image(file):
                    images = await asyncio.wrap_future(_IMAGE_THREADS.submit(self._draw, path, numbers))
            self._pages[file["id"]] = [_image_form(image, image.data) for image in images]
        return self._pages[file["id"]]

    async def _text(self, file: File) -> FileForm:
        if (key := (file["id"], file["name"])) not in self._texts:
            self._texts[key] = await self._read(file)
        return self._texts[key]

    async def _read(self, file: File) -> FileForm:
        """It has no text if the file is a PDF whose pages are all scans."""
        name, is_pdf = file["name"], media_kind(file) == "pdf"
        if file["type"].startswith("video/"):
            message = f"`{name}` is a video, which can't be sent to a model. Transcribe takes MP4 and WebM."
            raise NodeError("model-error", message, type=UNSUPPORTED_FILE)
        read_as = f"{name}.txt" if _PLAIN_TEXT_TYPE.fullmatch(file["type"]) and not is_pdf else name
        try:
            async with self._files.on_disk(file) as path:
                reading = await self._reader.read(path, read_as, ReadOptions(), file["type"])
        except NodeError as error:
            if is_pdf and error.type == "Scanned":
                return FileForm()
            raise _unread(error, file, read_as) from None
        warnings = list(reading["warnings"])
        text = "\n\n".join([reading["text"].strip(), *(f"[{w}]" for w in warnings)])
        if is_pdf:
            warnings.insert(0, "The model takes no PDFs, so it got the text, without pictures or layout.")
        mark = "file-in-part" if reading["scans"] else "pdf-as-text" if is_pdf else ""
        return FileForm(text, mark=mark, note=" ".join(warnings), scans=reading["scans"])


def _image_form(image: FittedImage, source: bytes | Path) -> FileForm:
    form = FileForm(kind="image", media_type=image.media_type, source=source, tokens=FILE_TOKENS)
    return replace(form, mark="image-changed", note=f"It was {image.change}.") if image.change else form


@contextmanager
def _naming_the_image(file: File) -> Iterator[None]:
    try:
        yield
    except UnusableImage as problem:
        raise NodeError("unreadable", f"`{file['name']}` {problem}", type="Unreadable") from None


def _unread(error: NodeError, file: File, read_as: str) -> NodeError:
    """The reader's own advice is for a `read` node."""
    name = file["name"]
    if error.type == "UnknownEncoding":
        message = f"The encoding of `{name}` is unclear. Save it as UTF-8, or name it in a Read node."
        return replace(error, message=message)
    if error.type != "Scanned":
        return replace(error, message=error.message.replace(read_as, name))
    return replace(error, message=f"`{name}` holds only pictures. Attach those, or save it as a PDF.")


def _unseen_scan(file: File, connection: Connection) -> NodeError:
    message = (
        f"`{file['name']}` is a scan with no text, and the model of `{connection.name}` takes neither "
        "PDFs nor images. Pick a model that does. If this one does, say so under Files on the connection."
    )
    return NodeError("unreadable", message, type=UNSUPPORTED_FILE)


def _not_taken(file: File, kind: str, connection: Connection) -> NodeError:
    what = "an image" if kind == "image" else kind
    advice = "Pick a model that does" if kind == "image" else "Put a Transcribe node before this one"
    if kind in FILE_LIMITS[connection.provider].forms:
        advice += f". If this one does take it, say so under Files on the connection `{connection.name}`"
    message = f"`{file['name']}` is {what}, which {connection.model} doesn't take. {advice}."
    return NodeError("model-error", message, type=UNSUPPORTED_FILE)
