"""Only a whole, successful result is already done, and a write that failed is a failure."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import FAST, PROGRAM, TINY, pattern_clip, records, refusal, run, save, square, tree

HARMS = {
    "halved": lambda whole: whole[: len(whole) // 2],
    "clipped": lambda whole: whole[:-20],
    "zeroed": lambda whole: whole[: len(whole) // 2].ljust(len(whole), b"\0"),
    "emptied": lambda whole: b"",
}


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("extension", ["png", "jpg", "tif", "webp", "heic", "mkv", "mp4", "gif"])
def test_a_broken_result_is_never_already_done(extension, harm):
    name = f"a.{extension}"
    source = pattern_clip("in.avi") if extension in ("mkv", "mp4", "gif") else TINY
    words = ["upscale", source, "-o", name, "-s", 2, *FAST]
    run(*words)
    assert records(*words)[0]["status"] == "skipped"
    whole = Path(name).read_bytes()
    Path(name).write_bytes(HARMS[harm](whole))
    again = run(*words, code=None)
    if again.returncode != 0:
        # Its stamp was in the part that is lost, so it could be anyone's file.
        assert harm != "emptied"
        assert name not in ("a.png", "a.jpg", "a.mkv")
        assert "--overwrite" in again.messages
        run(*words, "--overwrite")
    assert Path(name).read_bytes() == whole


@pytest.mark.parametrize(
    "words",
    [
        ["upscale", "-o", "out.mp4", *FAST],
        ["upscale", "-o", "out.gif", *FAST],
        ["fuse", "-o", "faces"],
    ],
)
def test_a_damaged_clip_fails_every_time_for_the_same_cause(words):
    whole = Path(pattern_clip("whole.mkv", "-c:v ffv1")).read_bytes()
    Path("cut.mkv").write_bytes(whole[: len(whole) * 2 // 3])
    first, second = (records(*words, "cut.mkv", code=1)[0]["error"] for _ in range(2))
    assert "what could be decoded" in first
    assert second == first


@pytest.mark.parametrize("extension", ["png", "bmp"])
def test_two_runs_on_one_folder_both_succeed(extension):
    random = np.random.default_rng(0)
    for number in range(200):
        save(random.integers(0, 256, (12, 12), "uint8"), f"in/{number}.png")
    words = [PROGRAM, "upscale", "in", "--format", extension, "-q", *FAST, "-o"]
    runs = [subprocess.Popen([*words, "shared"]) for _ in range(2)]
    assert [process.wait() for process in runs] == [0, 0]
    subprocess.run([*words, "alone"], check=True)
    assert tree("shared") == tree("alone")


def test_two_runs_on_one_clip_both_succeed():
    words = [PROGRAM, "upscale", pattern_clip("in.avi"), "-q", *FAST, "-o", "out.mkv"]
    runs = [subprocess.Popen(words) for _ in range(2)]
    assert [process.wait() for process in runs] == [0, 0]


def test_a_format_without_a_stamp_still_replaces_nothing():
    run("upscale", TINY, "-o", "a.bmp", *FAST)
    before = tree(".")
    assert "--overwrite" in refusal("upscale", TINY, "-o", "a.bmp", "-m", "lanczos")
    assert tree(".") == before


@pytest.mark.parametrize(
    "words",
    [
        ["upscale", TINY, *FAST],
        ["upscale", TINY, *FAST, "--json"],
        ["upscale", TINY, *FAST, "-o", "-"],
        ["score", TINY, TINY],
        ["info"],
        ["--help"],
    ],
)
def test_a_full_standard_output_is_a_failure(words):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([PROGRAM, *words], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert "No space left" in done.stderr


def with_failing(function, *words):
    """Runs the program with one of the C library's functions replaced, as a bad disk would act."""
    headers = ["errno", "fcntl", "stdio", "string", "sys/stat", "sys/syscall", "unistd"]
    source = "".join(f"#include <{header}.h>\n" for header in headers) + function
    compiler = ["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-xc", "-", "-o", "disk.so"]
    subprocess.run(compiler, input=source, text=True, check=True)
    environment = {**os.environ, "LD_PRELOAD": str(Path("disk.so").resolve())}
    environment["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return run(*words, code=1, env=environment)


def test_a_failure_that_shows_only_on_closing_leaves_no_result():
    close = """int close(int file) {
      struct stat status;
      int nameless = fstat(file, &status) == 0 && status.st_nlink == 0 && status.st_size > 0;
      int result = syscall(SYS_close, file);
      return nameless ? (errno = EDQUOT, -1) : result;
    }"""
    assert "quota" in with_failing(close, "upscale", TINY, "-o", "out/a.png", *FAST).messages
    assert not tree("out")


def test_a_read_only_disk_is_called_so():
    mkdir = "int mkdir(const char* path, mode_t mode) { errno = EROFS; return -1; }"
    done = with_failing(mkdir, "upscale", TINY, "-o", "new/a.png", "--json", *FAST)
    assert json.loads(done.stdout)["error"] == "cannot write new/a.png: Read-only file system"


def test_overwrite_is_not_advised_where_it_cannot_help():
    Path("out/a.png").mkdir(parents=True)
    Path("file").write_text("in the way")
    assert "out/a.png is a folder" in refusal("upscale", square("a.png"), "-o", "out", *FAST)
    assert "Not a directory" in refusal("upscale", "a.png", "-o", "file/a.png", *FAST)


@pytest.mark.parametrize("overwrite", [[], ["--overwrite"]])
@pytest.mark.parametrize(
    "words",
    [
        ["upscale", "in/a.png", "-o", "x.png", "--report", "x.png"],
        ["upscale", "in/a.png", "-o", "x.png", "--report", "link/x.png"],
        ["upscale", "in/a.png", "--report", "a_4x.png"],
        ["upscale", "in/a.png", "-o", "out", "--report", "out"],
        ["upscale", "in/a.png", "-o", "x.png", "--faces", "x.png"],
        ["upscale", "in/a.png", "-o", "a_00.png", "--faces", "."],
        ["upscale", "in/a.png", "--faces", "f", "--report", "f/a_01.png"],
        ["upscale", "in", "-o", "out", "--faces", "out"],
        ["fuse", "in", "-o", "x.png", "--report", "x.png"],
        ["fuse", "in", "-o", "out", "--report", "out/in_00.png"],
    ],
)
def test_two_results_with_one_name_are_refused_before_any_work(words, overwrite):
    square("in/a.png")
    square("in/a_00.png")
    Path("link").symlink_to(".")
    assert "would be both" in refusal(*words, *overwrite, code=2)
    assert sorted(map(str, Path().iterdir())) == ["in", "link"]


def test_results_and_faces_may_share_a_folder():
    square("in/a.png")
    square("in/a_2019.png")
    run("upscale", "in", "-o", "out", "--faces", "out", "--aligned", *FAST)
    assert sorted(tree("out")) == ["a.png", "a_00.png", "a_2019.png", "a_2019_00.png"]


@pytest.mark.parametrize("name", ["out.ts", "out.h264"])
def test_a_stream_without_a_stamp_is_accepted_only_if_it_is_the_same(name):
    words = ["upscale", pattern_clip("in.mp4"), *FAST, "-o", name]
    run(*words)
    first = Path(name).read_bytes()
    run(*words, "--threads", 1)
    assert "--overwrite" in run(*words, "-s", 2, code=1).messages
    assert Path(name).read_bytes() == first
