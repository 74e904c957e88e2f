"""The table of pushes. A change here needs a migration in `storage/migrations`."""

from sqlmodel import Field, SQLModel

from graphwright.hashing import digest
from graphwright.storage.columns import JsonText, refers_to


class LastPushRow(SQLModel, table=True):
    """The last push to a workflow. It lets a checkout that kept no state find the workflow and its edits."""

    __tablename__ = "last_push"

    workflow: str = Field(primary_key=True, sa_column_args=refers_to("workflow.id"))
    # The workflow's id in files, which is the same on every server. None if no pushed file had one.
    file_id: str | None = None
    # The file's name for the workflow. It finds a file without an id after a rename in the editor.
    name: str = Field(sa_type=JsonText)
    by: str
    # The id in the lock of the folder that it came from.
    folder: str | None = None
    # Git's ids of the files that it sent, if they were in a repository.
    blobs: list[str] = Field(sa_type=JsonText)
    # The hashes of the document and the tests that it sent, and of those that pushes have replaced.
    hashes: list[str] = Field(sa_type=JsonText)
    earlier: list[str] = Field(sa_type=JsonText)

    def undo_mark(self, draft_hashes: set[str], revision: int) -> str | None:
        """Names a save that brought back a replaced draft. Its hash can't show that a folder has seen it."""
        is_undone = draft_hashes.isdisjoint(self.hashes) and not draft_hashes.isdisjoint(self.earlier)
        return digest([self.workflow, revision], 16) if is_undone else None
