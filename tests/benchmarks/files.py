"""The memory that a file of the largest size adds to the server, and the disk that a photo takes."""

import os
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat

import psutil

from tests.benchmarks.disk import database_megabytes
from tests.benchmarks.figures import Figure, scratch, serving
from tests.support.documents import workflow
from tests.support.s3 import S3, minio_program
from tests.support.server import Server

MB = 1024**2
LARGE, PHOTO = 100, 2.5


class _Mirror(BaseHTTPRequestHandler):
    """Answers with as many new bytes as it was sent, in whole megabytes."""

    def do_POST(self):
        size = int(self.headers["Content-Length"])
        for start in range(0, size, MB):
            self.rfile.read(min(MB, size - start))
        self.send_response(200)
        self.send_header("Content-Length", str(size // MB * MB))
        self.end_headers()
        self.wfile.writelines(repeat(os.urandom(MB), size // MB))

    def log_message(self, *_):
        pass


def _round_trip(server, saved, megabytes):
    """Uploads a file, has a node post it and save the answer, and downloads that."""
    token = {"Authorization": f"Bearer {server.token}"}
    body = repeat(os.urandom(MB), megabytes)
    file = server.client.post(f"{server.url}/api/files?name=a.bin", content=body, headers=token).json()
    answer = server.run(saved, {"sent": file})["output"]["answer"]
    with server.client.stream("GET", f"{server.url}/api/files/{answer['id']}", headers=token) as download:
        assert sum(map(len, download.iter_bytes())) == megabytes * MB


def _added_memory(server, url):
    post = {"http": {"method": "POST", "url": url, "multipart": "{'file': sent}", "output": "answer"}}
    saved = server.create(
        workflow("START -> post", state={"sent": "file", "answer": "file"}, nodes={"post": post})
    )
    _round_trip(server, saved, 1)
    process, done = psutil.Process(server.process.pid), threading.Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not done.wait(0.005):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    try:
        _round_trip(server, saved, LARGE)
    finally:
        done.set()
    return (max(sizes) - sizes[0]) / MB


def _disk_of_a_photo():
    nodes = {f"n{step}": {"set": {"values": {"photo": "photo"}}} for step in range(50)}
    with serving() as server:
        saved = server.create(workflow(" -> ".join(["START", *nodes]), state={"photo": "file"}, nodes=nodes))
        empty = database_megabytes(server.data)
        run = server.run(saved, {"photo": server.upload("photo.jpg", os.urandom(int(PHOTO * 1e6)))})
        server.act(run, "fork", before=server.events(run, "node.started")[1]["seq"])
        stored = sum(path.stat().st_size for path in server.data.glob("files/*/*/*")) / 1e6
        return stored + database_megabytes(server.data) - empty


def measure():
    with scratch() as folder, ThreadingHTTPServer(("127.0.0.1", 0), _Mirror) as mirror, ExitStack() as stack:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        stack.callback(mirror.shutdown)
        stores = {"a folder": {}}
        if minio_program():
            stores["S3"] = stack.enter_context(S3(folder / "s3")).environment()
        for name, environment in stores.items():
            with Server(folder / name, environment=environment) as server:
                added = _added_memory(server, f"http://127.0.0.1:{mirror.server_port}/")
            yield Figure(
                f"Memory that a {LARGE} MB file adds, with {name}",
                added / LARGE,
                "× its size",
                f"{added:.0f} MB",
            )
    taken = _disk_of_a_photo()
    yield Figure(
        f"Disk for a {PHOTO} MB photo through 50 steps and a fork",
        taken / PHOTO,
        "× its size",
        f"{taken:.1f} MB",
    )
