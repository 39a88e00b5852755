"""The server refuses what it should, keeps within its limits, and leaves nothing behind."""

import json
import os
import random
import signal
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from PIL import Image
from serving import Server, eventually, swaying_clip
from support import ASTRONAUT, PROGRAM, TINY, refusal, save, square


def open_upload(server, length, start=b""):
    """A connection on which an upload of `length` bytes has only begun."""
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    head = f"POST /api/files?token={server.token} HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\n"
    connection.sendall(f"{head}Content-Length: {length}\r\n\r\n".encode() + start)
    return connection


def long_job(server):
    return server.start(server.upload(save(Image.new("L", (4000, 4000)), "slow.png")), scale=4)


def test_it_listens_on_loopback_alone(server):
    assert server.address.startswith("http://127.0.0.1:")
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    listening = [row[1] for row in sockets if row[3] == "0A"]
    assert [at for at in listening if at.endswith(f":{server.port:04X}")] == [
        f"0100007F:{server.port:04X}"
    ]
    assert "cannot listen on port" in refusal("serve", "--no-open", "--port", server.port)


@pytest.mark.parametrize(
    ("method", "path"), [("GET", "info"), ("POST", "files"), ("POST", "quit"), ("DELETE", "jobs/1")]
)
def test_strangers_are_refused(server, method, path):
    for headers, status in [
        ({"Authorization": None}, 401),
        ({"Authorization": f"Bearer {server.token[:-1]}"}, 401),
        ({"Host": f"photos.example:{server.port}"}, 403),
        ({"Host": "127.0.0.1:1"}, 403),
        ({"Origin": "http://photos.example"}, 403),
        ({"Origin": f"http://127.0.0.1:{server.port + 1}"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        assert server.send(method, f"/api/{path}", headers=headers).status == status
    own = {"Authorization": None, "Origin": f"http://127.0.0.1:{server.port}"}
    assert server.send("GET", "/api/info", headers=own, token=server.token).status == 200


def test_the_page_holds_no_token_and_has_a_strict_policy(server):
    page = server.send("GET", "/", headers={"Authorization": None})
    assert server.token.encode() not in page.body
    policy = page.headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy
    assert page.headers["Cache-Control"] == "no-store"
    for path in ("/../CMakeLists.txt", "//etc/passwd", "/api/nothing", "/" + "a" * 5000):
        assert server.send("GET", path).status == 404
    with Server() as other:
        assert other.token != server.token


def test_the_browser_is_given_a_link_that_works_once():
    Path("bin").mkdir()
    Path("bin/xdg-open").write_text('#!/bin/sh\necho "$1" > opening && mv opening opened\n')
    Path("bin/xdg-open").chmod(0o700)
    path = f"{Path('bin').resolve()}:{os.environ['PATH']}"
    with Server(opens=True, environment={"PATH": path}) as server:
        eventually(Path("opened").exists)
        link = urlsplit(Path("opened").read_text().strip())
        assert server.token not in link.geturl()
        assert server.send("GET", f"{link.path}?ticket=0").status == 403
        assert server.send("GET", f"{link.path}?{link.query}").headers["Location"] == server.address
        assert server.send("GET", f"{link.path}?{link.query}").status == 403


def test_a_name_is_never_a_path_or_a_header(server, tmp_path):
    file = server.upload(TINY, name=f'{tmp_path}/a"\r\nSet-Cookie: b.png')
    assert file["name"] == 'a"\r\nSet-Cookie: b.png'
    job = server.finish(file, method="bicubic")
    headers = server.send("GET", f"/api/jobs/{job['id']}/file").headers
    assert "Set-Cookie" not in headers
    assert headers["Content-Disposition"].endswith("a%22%0D%0ASet-Cookie%3A%20b_4x.png")
    assert [path.name for path in tmp_path.iterdir()] == [server.folder.name]


def test_a_playlist_cannot_read_a_file(server):
    clip = Path(swaying_clip("private.ts")).resolve()
    Path("list.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{clip}\n")
    Path("list.mp4").write_text(f"ffconcat version 1.0\nfile '{clip}'\n")
    for name in ("list.m3u8", "list.mp4"):
        assert str(server.folder) not in server.upload(name, status=422)["error"]


def test_bad_requests_are_told_their_fault(server):
    file = server.upload(TINY)
    for options, words in [
        ({"scale": 9}, "scale must be a whole number from 1 to 8"),
        ({"strength": "1"}, "strength must be a number"),
        ({"method": "magic"}, "magic"),
        ({"model": "/etc/passwd"}, "no option 'model'"),
        ({"start": 1}, "for a picture, has no option 'start'"),
        ({"boxes": [[0, 0, 0, 5]]}, "positive width"),
        ({"boxes": [[900, 0, 5, 5]]}, "covers none"),
        ({"command": "fuse"}, "needs a clip"),
        ({"command": "train"}, "upscale, detect or fuse"),
    ]:
        assert words in server.start(file, status=400, **options)["error"]
    for body in ("", "{", "[]", '{"file": "1"}', "[" * 100_000):
        server.call("POST", "jobs", body, status=400)
    server.start({"id": 99}, status=404)
    assert "facesr train" in server.finish(file, state="failed", method="lcr")["error"]

    job = server.finish(file, method="bicubic")
    for path, query, status in [
        ("pixels", {"area": "590,0,10,10"}, 400),
        ("pixels", {"side": 0}, 400),
        ("file", {"format": "../x"}, 400),
        ("file", {"face": 7}, 404),
        ("faces/7", {}, 404),
    ]:
        server.call("GET", f"jobs/{job['id']}/{path}", status=status, **query)
    for headers in ({"Content-Encoding": "gzip"}, {"Content-Type": "multipart/form-data"}):
        assert server.send("POST", "/api/files", headers=headers).status == 415
    assert server.send("PUT", "/api/files").status == 405


def test_space_is_limited_and_comes_back():
    with Server("--space", 0.001) as server:
        with open_upload(server, 10**12) as connection:
            assert b" 413 " in connection.recv(100)
        file = server.upload(TINY)
        first = server.finish(file, method="bicubic")
        failed = server.finish(file, state="failed", method="lanczos")
        assert "remove some files or results" in failed["error"]
        server.call("DELETE", f"jobs/{first['id']}")
        server.finish(file, method="lanczos")
        server.call("DELETE", f"files/{file['id']}")
        eventually(lambda: not any(server.call("GET", "info")["used"].values()))
        assert not list(server.folder.glob("*/*"))


def test_files_and_waiting_jobs_are_limited(server):
    limits = server.call("GET", "info")["limits"]
    running = long_job(server)
    next(server.watch(running))
    file = server.upload(square("dot.png"))
    waiting = [server.start(file) for _ in range(limits["waiting_jobs"])]
    server.start(file, status=429)
    server.call("DELETE", f"jobs/{waiting[0]['id']}")
    server.start(file)
    for id in (file["id"], running["request"]["file"]):
        server.call("DELETE", f"files/{id}")

    for _ in range(limits["files"]):
        server.upload("dot.png")
    server.upload("dot.png", status=429)


def test_one_thread_is_shared_by_a_job_and_the_requests_beside_it():
    with Server("--threads", 1) as server:
        job = long_job(server)
        next(server.watch(job))
        clip = server.upload(swaying_clip())
        assert server.finish(clip, method="bicubic", scale=1)["frames"] == 20
        assert server.call("GET", f"jobs/{job['id']}")["state"] == "running"
        server.call("DELETE", f"jobs/{job['id']}")
        server.finish(server.upload(TINY), method="bicubic")


@pytest.mark.parametrize("end", ["quit", "idle", signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_temporary_files_are_private_and_go_with_the_server(end):
    with Server(*(["--idle", 0.03] if end == "idle" else [])) as server:
        server.finish(server.upload(TINY), method="bicubic")
        (folder,) = server.folder.iterdir()
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        if end != "idle":
            long_job(server)
            server.call("POST", "quit") if end == "quit" else server.process.send_signal(end)
        if end == signal.SIGKILL:
            eventually(lambda: not folder.exists())
        else:
            assert server.process.wait(60) == 0
            assert not folder.exists()


def test_mixed_requests_from_many_clients_leave_it_answering_with_flat_memory(server):
    photo = ASTRONAUT.read_bytes()
    clip = Path(swaying_clip(seconds=0.4)).read_bytes()

    def enlarge(body, abandon=False):
        file = server.call("POST", "files", body)
        job = server.start(file, method="net-fast", scale=2)
        if not abandon:
            assert server.call("GET", f"jobs/{job['id']}", wait=60)["state"] == "done"
            assert server.call("GET", f"jobs/{job['id']}/file")
        server.call("DELETE", f"files/{file['id']}")

    def leave_a_download():
        file = server.upload(ASTRONAUT)
        job = server.finish(file, method="nearest", scale=4)
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            line = f"GET /api/archive?jobs={job['id']}&format=bmp&token={server.token} HTTP/1.1"
            connection.sendall(f"{line}\r\nHost: 127.0.0.1:{server.port}\r\n\r\n".encode())
            assert b" 200 " in connection.recv(20)
        server.call("DELETE", f"files/{file['id']}")

    kinds = [
        lambda: enlarge(photo),
        lambda: enlarge(clip),
        lambda: enlarge(photo, abandon=True),
        leave_a_download,
        lambda: open_upload(server, 3_000_000, bytes(2_000_000)).close(),
        lambda: server.call("POST", "files", photo[:5000], status=422),
        lambda: server.call("POST", "jobs", json.dumps({"file": 0}), status=404),
        lambda: server.call("GET", "info"),
    ]

    def megabytes_after(count):
        requests = kinds * (count // len(kinds))
        random.Random(count).shuffle(requests)
        with ThreadPoolExecutor(8) as clients:
            list(clients.map(lambda request: request(), requests))
        eventually(lambda: not any(server.call("GET", "info")["used"].values()))
        enlarge(photo)
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return int(status.split("RssAnon:")[1].split()[0]) / 1000

    warm = megabytes_after(40)
    growth = megabytes_after(200) - warm
    assert len(list(Path(f"/proc/{server.process.pid}/fd").iterdir())) < 10
    # A sanitizer holds on to freed memory.
    assert growth < 25 or b"san.so" in PROGRAM.read_bytes()
