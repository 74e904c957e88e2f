from contextvars import Context

import pytest
from sqlmodel import select

from graphwright.audit.log import acting_account, audit
from graphwright.audit.tables import AuditEntryRow


def test_an_entry_is_stored_only_with_its_change(parts):
    def change(subject, fault=None):
        acting_account.set("ana#1")
        with parts.database.write() as transaction:
            audit(transaction, "test.written", subject, role="admin")
            if fault:
                raise fault

    Context().run(change, "kept")
    with pytest.raises(KeyError):
        Context().run(change, "rolled back", KeyError())
    with parts.database.read() as session:
        rows = session.exec(select(AuditEntryRow).filter_by(action="test.written")).all()
    assert [(row.account, row.subject, row.details) for row in rows] == [("ana#1", "kept", {"role": "admin"})]
