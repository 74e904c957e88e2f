"""A change here needs a migration in `storage/migrations`."""

from sqlmodel import Field, SQLModel


class CopyLinkRow(SQLModel, table=True):
    """The run `heir` took its state from `source`. One of them is erased, so its row can't tell that."""

    __tablename__ = "copy_link"

    source: str = Field(primary_key=True)
    heir: str = Field(primary_key=True)
