"""A private MinIO server on the loopback address, with one bucket."""

import os
import secrets
import shutil
import socket
import subprocess
from pathlib import Path

import httpx2
from obstore.store import S3Store

from tests.support.server import eventually

NO_MINIO = "`minio` is not on the PATH, and MINIO_BIN doesn't name its folder (see docs/development.md)"
BUCKET = "graphwright"


def minio_program():
    return shutil.which("minio", path=os.environ.get("MINIO_BIN"))


class S3:
    def __init__(self, folder):
        self.folder, self.key, self.secret = Path(folder), "tests", secrets.token_hex(16)

    def __enter__(self):
        (self.folder / "data" / BUCKET).mkdir(parents=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = f"127.0.0.1:{free.getsockname()[1]}"
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        settings = {"ROOT_USER": self.key, "ROOT_PASSWORD": self.secret, "BROWSER": "off", "UPDATE": "off"}
        with (self.folder / "log").open("wb") as log:
            self.process = subprocess.Popen(
                [minio_program(), "server", "--address", self.address, self.folder / "data"],
                env={
                    "HOME": str(self.folder),
                    **{f"MINIO_{name}": value for name, value in settings.items()},
                },
                stdout=log,
                stderr=log,
            )
        eventually(self._is_ready)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _is_ready(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            return httpx2.get(f"http://{self.address}/minio/health/cluster", trust_env=False).is_success
        except httpx2.TransportError:
            return False

    def environment(self, prefix=None):
        """For a process whose files go to a new prefix of the bucket."""
        return {
            "GRAPHWRIGHT_FILE_STORE": f"s3://{BUCKET}/{prefix or secrets.token_hex(4)}",
            "AWS_ENDPOINT_URL": f"http://{self.address}",
            "AWS_ACCESS_KEY_ID": self.key,
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "NO_PROXY": "127.0.0.1",
        }

    def stored_ids(self, environment):
        store = S3Store.from_url(
            environment["GRAPHWRIGHT_FILE_STORE"],
            endpoint=f"http://{self.address}",
            access_key_id=self.key,
            secret_access_key=self.secret,
            client_options={"allow_http": True},
        )
        return sorted(found["path"].rpartition("/")[2] for found in store.list().collect())
