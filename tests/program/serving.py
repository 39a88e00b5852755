"""A `facesr serve` of the test's own, and a client for it."""

import http.client
import json
import os
import shlex
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlencode, urlsplit

from support import PROGRAM, TINY, run


class Server:
    def __init__(self, *words, program=PROGRAM, opens=False, environment=None):
        self.folder = Path("server-temporary").resolve()
        self.folder.mkdir(exist_ok=True)
        self.process = subprocess.Popen(
            [program, "serve", "-q", *([] if opens else ["--no-open"]), *map(str, words)],
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "TMPDIR": str(self.folder), **(environment or {})},
        )
        self.address = self.process.stdout.readline().strip()
        self.port = urlsplit(self.address).port
        (self.token,) = parse_qs(urlsplit(self.address).query)["token"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=60)

    def send(self, method, path, body=None, headers=None, **query):
        """A header given as None is left out."""
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        target = f"{path}?{urlencode(query)}" if query else path
        connection.request(method, target, body, {k: v for k, v in headers.items() if v})
        with connection.getresponse() as response:
            return SimpleNamespace(
                status=response.status, headers=response.headers, body=response.read()
            )

    def call(self, method, path, body=None, status=None, **query):
        response = self.send(method, f"/api/{path}", body, **query)
        assert response.status == status if status else response.status < 300, response.body
        is_json = response.headers["Content-Type"] == "application/json"
        return json.loads(response.body) if is_json else response.body

    def upload(self, path, status=None, **query):
        query = {"name": Path(path).name, **query}
        return self.call("POST", "files", Path(path).read_bytes(), status, **query)

    def start(self, file, status=None, **options):
        return self.call("POST", "jobs", json.dumps({"file": file["id"], **options}), status)

    def finish(self, file, state="done", **options):
        job = self.call("GET", f"jobs/{self.start(file, **options)['id']}", wait=60)
        assert job["state"] == state, job
        return job

    def watch(self, job):
        """Each description of the job, to its last."""
        while job["state"] in ("queued", "running"):
            yield (job := self.call("GET", f"jobs/{job['id']}", wait=60, after=job["revision"]))


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def written_by(command, name):
    """The bytes of a file that a command line from the server writes."""
    run(*shlex.split(command)[1:], "--overwrite")
    return Path(name).read_bytes()


def swaying_clip(path="clip.mp4", seconds=0.8):
    """The sample's two faces, drifting at 25 frames a second."""
    sway = "scale=iw*4:-1,crop=560:300:mod(n\\,30):mod(n\\,20),scale=iw/4:-2,format=yuv420p"
    words = ["ffmpeg", "-v", "error", "-loop", "1", "-i", TINY, "-vf", sway]
    subprocess.run([*words, "-t", str(seconds), path], check=True)
    return path
