"""Shows files to a model from an exported file."""

import sys
from dataclasses import replace

from graphwright_nodes.kit import Json
from graphwright_nodes.support.documents.reader import READER
from graphwright_nodes.support.files_for_export import FILES
from graphwright_nodes.support.models.attachments import ShownFiles
from graphwright_nodes.support.models.file_forms import FileForms
from graphwright_nodes.support.models.file_names import newest_files, with_attachments
from graphwright_nodes.support.models.for_export import Model
from graphwright_nodes.support.models.image_conversion import converted_image
from graphwright_nodes.support.models.page_images import page_images
from graphwright_nodes.support.models.request import ModelRequest


class ModelWithFiles(Model):
    def attach(self, messages: list[Json], files: Json = None, *, needed: bool = True) -> list[Json]:
        """The messages to send. Unless they are `needed`, files that the model can't get are only named."""
        messages = with_attachments(messages, files)
        forms = FileForms(FILES, READER, converted_image, page_images)
        self.files = ShownFiles(forms, newest_files(messages) if needed else (), _print_file_note)
        return messages

    async def send(self, request: ModelRequest) -> Json:
        return await super().send(replace(request, files=self.files))


def _print_file_note(_kind: str, name: str, note: str) -> None:
    print(f"`{name}`: {note}", file=sys.stderr)
