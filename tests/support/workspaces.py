"""A workspace on a real server."""

import secrets

from tests.support.people import Colleague
from tests.support.server import Server

HEADER = "X-Graphwright-Workspace"


class Workspace(Server):
    """A client of `server` that names a new workspace in each request."""

    def __init__(self, server, name=None):
        vars(self).update(vars(server))
        self.server, self.name = server, name or f"Space {secrets.token_hex(3)}"
        self.id = server.ok("POST", "/api/workspaces", {"name": self.name})["id"]
        self.path = f"/api/workspaces/{self.id}"

    def request(self, method, path, body=None, *, headers=None):
        sent = {"Authorization": f"Bearer {self.token}"} if headers is None else headers
        return super().request(method, path, body, headers={**sent, HEADER: self.id})

    def hire(self, role, name=None):
        """Somebody who has a role here and nowhere else."""
        return Colleague(self.server, role, name, workspace=self.id)

    def admit(self, colleague, role, **options):
        return self.ok(
            "PUT", f"/api/people/{colleague.name}", {"role": role, "workspace": self.id, **options}
        )
