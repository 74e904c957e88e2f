"""A private PostgreSQL cluster in a temporary folder, reached only by a socket in that folder."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

MISSING = "PostgreSQL isn't installed (Debian: apt-get install postgresql)"
NO_PGVECTOR = (
    "PGVECTOR_BIN doesn't name the bin folder of a PostgreSQL with pgvector (see docs/development.md)"
)


def programs():
    """The folder with initdb, or None."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return max((path.parent for path in debian), key=lambda path: float(path.parent.name), default=None)


def pgvector_programs():
    """The folder with the initdb of a PostgreSQL that has pgvector, or None."""
    folder = os.environ.get("PGVECTOR_BIN")
    return Path(folder).resolve() if folder else None


class Postgres:
    """Without fsync it is much quicker, and still outlasts its own crash, though not the machine's."""

    def __init__(self, *, inside=None, installation=None):
        self._programs = installation or programs()
        self._inside = inside
        self._names = (f"test_{number}" for number in itertools.count())
        # PostgreSQL refuses to run as root.
        self._user = None if os.geteuid() else "nobody"

    def __enter__(self):
        # Not in pytest's folders: only their owner may enter them, and a socket's path must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="graphwright-pg-", dir=self._inside))
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--no-sync", "--username=test", "--auth=trust", "--encoding=UTF8", "--locale=C")
        with (self.folder / "data/postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = ''\nunix_socket_directories = '{self.folder}'\n")
            settings.write("port = 5432\nfsync = off\nmax_connections = 200\n")
        self.start()
        # The servers get no more rights than they would in production.
        self.sql("CREATE ROLE graphwright LOGIN")
        return self

    def __exit__(self, *_):
        if (self.folder / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata", self.folder / "data", *arguments]
        done = subprocess.run(command, user=self._user, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--timeout=120", "--log", self.folder / "log")

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def sql(self, statement, url=None):
        """Its rows, if it gives any. With no `url`, as the superuser."""
        url = url or f"postgresql://test@/postgres?host={self.folder}&port=5432"
        with psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def as_superuser(self, url):
        return url.replace("//graphwright@", "//test@")

    def database(self):
        """The URL of a new, empty database."""
        name = next(self._names)
        self.sql(f"CREATE DATABASE {name} OWNER graphwright")
        return f"postgresql://graphwright@/{name}?host={self.folder}&port=5432"
