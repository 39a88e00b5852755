"""What the server makes is what the command line makes."""

import io
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from serving import Server, swaying_clip, written_by
from support import ASTRONAUT, PROGRAM, ROOT, TINY, pixels, records, save, tags

BOXES = [[28, 16, 23, 28], [-2.5, 20.25, 14, 17]]


def shown(server, path, **query):
    return pixels(io.BytesIO(server.call("GET", path, **query)))


def same_as_its_command(server, job, **query):
    """Returns the saved file's name."""
    path = f"jobs/{job['id']}/file"
    file = server.call("POST", path, **query)
    written = f"faces/{file['name']}" if "face" in query else file["name"]
    assert server.call("GET", path, **query) == written_by(file["command"], written)
    return written


def wide_picture():
    """Three tiles across, with a sample's two faces in the first and in the last."""
    picture = np.tile(pixels(TINY)[:, ::-1], (1, 6, 1))[:, :800] // 3
    picture[:, :148] = picture[:, -148:] = pixels(TINY)
    return save(picture, "wide.png")


def test_info_describes_the_build(server):
    (build,) = records("info")
    info = server.call("GET", "info")
    assert build.items() <= info.items()
    assert info["video"]
    assert info["used"] == {"bytes": 0, "files": 0, "jobs": 0}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scale": 1, "levels": True},
        {"scale": 3, "strength": 0.35},
        {"strength": 0},
        {"method": "cascade", "boxes": BOXES},
        {"boxes": []},
    ],
    ids=str,
)
def test_a_saved_picture_is_the_command_lines(server, options):
    shutil.copy(TINY, "-it's $mine.png")
    job = server.finish(server.upload("-it's $mine.png"), **options)
    name = same_as_its_command(server, job)
    assert (shown(server, f"jobs/{job['id']}/pixels") == pixels(name)).all()
    if job["faces"]:
        face = same_as_its_command(server, job, face=1)
        assert (shown(server, f"jobs/{job['id']}/faces/1") == pixels(face)).all()


def test_location_is_saved_only_on_request(server):
    shutil.copy(ASTRONAUT, "trip.jpg")
    subprocess.run(["exiftool", "-q", "-GPSLatitude=48", "-Artist=Jo", "trip.jpg"], check=True)
    job = server.finish(server.upload("trip.jpg"), method="bicubic", scale=2)
    found = tags(same_as_its_command(server, job, format="jpg"))
    assert found["IFD0:Artist"] == "Jo"
    assert "GPS:GPSLatitude" not in found
    kept = same_as_its_command(server, job, format="tif", keep_metadata="true")
    assert "GPS:GPSLatitude" in tags(kept)


@pytest.mark.parametrize("mode", ["L", "RGBA", "I;16"])
def test_every_kind_of_pixel_is_shown_and_saved(server, mode):
    grey = np.asarray(Image.open(TINY).convert("L"))
    picture = grey.astype("uint16") * 257 if mode == "I;16" else Image.fromarray(grey).convert(mode)
    file = server.upload(save(picture, "kind.png"))
    seen = shown(server, f"files/{file['id']}/pixels", area="5,6,30,20")
    assert (np.atleast_3d(seen)[..., 0] == grey[6:26, 5:35]).all()
    assert shown(server, f"files/{file['id']}/pixels", side=37).shape[:2] == (20, 37)
    same_as_its_command(server, server.finish(file, method="net-fast", scale=2))


def test_a_page_of_a_file_can_be_chosen(server):
    pages = [Image.new("L", (8, 8), tone) for tone in (10, 200)]
    save(pages[0], "scan.tif", save_all=True, append_images=pages[1:])
    assert "2 pages" in server.upload("scan.tif", status=422)["error"]
    job = server.finish(server.upload("scan.tif", page=1), method="bicubic")
    assert (pixels(same_as_its_command(server, job)) == 200).all()


@pytest.mark.parametrize(
    ("size", "scale"), [((1024, 1024), 4), ((2000, 1500), 2), ((3000, 2000), 1)]
)
def test_the_scale_suits_the_picture(server, size, scale):
    assert server.upload(save(Image.new("L", size), "blank.png"))["scale"] == scale


def test_a_change_redoes_only_what_it_must_and_gives_the_same_result(server):
    file = server.upload(wide_picture())
    first = server.finish(file, scale=2)
    boxes = [face["box"] for face in first["faces"]]
    assert first["stage"] == "enlarging"
    # A job that has nothing to detect or paint never names a stage.
    for options in ({"strength": 0.5}, {"boxes": boxes}):
        job = server.finish(file, scale=2, **options)
        assert "stage" not in job
        same_as_its_command(server, job)
    for changed in (boxes[1:], [*boxes, [255, 10, 30, 36]], boxes[::-1]):
        same_as_its_command(server, server.finish(file, scale=2, boxes=changed))


def test_faces_come_before_the_background(server):
    picture = np.zeros((1500, 2000, 3), "uint8")
    picture[:80, :148] = pixels(TINY)
    job = server.start(server.upload(save(picture, "large.png")), scale=4, boxes=BOXES[:1])
    early = next(now for now in server.watch(job) if now["faces_shown"])
    assert early["state"] == "running"
    assert early["fraction"] < 0.5
    assert shown(server, f"jobs/{job['id']}/faces/0").std() > 20
    server.call("DELETE", f"jobs/{job['id']}")


def test_a_face_that_is_too_small_is_marked(server):
    faces = server.finish(server.upload(TINY), boxes=BOXES)["faces"]
    assert [face["too_small_to_trust"] for face in faces] == [False, True]


def test_an_archive_holds_every_result_under_its_own_name(server):
    names = ["Zoë.png", "zoë.jpg", "../../up.png"]
    jobs = [server.finish(server.upload(TINY, name=name), method="bicubic") for name in names]
    ids = ",".join(str(job["id"]) for job in jobs)
    with zipfile.ZipFile(io.BytesIO(server.call("GET", "archive", jobs=ids))) as archive:
        assert archive.namelist() == ["Zoë_4x.png", "zoë_4x (2).png", "up_4x.png"]
        assert archive.read("up_4x.png") == server.call("GET", f"jobs/{jobs[2]['id']}/file")


def test_a_clip_is_scrubbed_tracked_fused_and_enlarged(server):
    file = server.upload(swaying_clip())
    assert (file["kind"], file["frames"]) == ("clip", 20)
    frames = {}
    for number in (3, 4, 19, 500, 3):
        response = server.send("GET", f"/api/files/{file['id']}/pixels", frame=number)
        assert int(response.headers["Facesr-Frame"]) == min(number, 19)
        assert float(response.headers["Facesr-Seconds"]) == pytest.approx(min(number, 19) / 25)
        assert frames.setdefault(min(number, 19), response.body) == response.body
    assert len(set(frames.values())) == 3

    tracks = server.finish(file, command="detect")["faces"]
    assert tracks == records("detect", "clip.mp4")[0]["faces"]
    for track in tracks:
        assert len(track["boxes"]) == track["frames"][1] + 1 - track["frames"][0]
        assert track["boxes"][track["frame"] - track["frames"][0]] == track["box"]

    for options in ({"length": 1}, {}, {"prior": False}):
        job = server.finish(file, command="fuse", frame=9, boxes=[[20, 10, 32, 36]], **options)
        same_as_its_command(server, job)
    job = server.finish(file, method="bicubic", scale=2, start=0.2, end=0.4)
    assert job["frames"] == 5
    whole = Path(same_as_its_command(server, job)).read_bytes()
    for asked, part in [("10-19", whole[10:20]), ("10-", whole[10:]), ("999999999-", whole)]:
        headers = {"Range": f"bytes={asked}"}
        assert server.send("GET", f"/api/jobs/{job['id']}/file", headers=headers).body == part


def test_a_damaged_clip_gives_what_it_can_and_says_so(server):
    whole = Path(swaying_clip("whole.mkv", 4)).read_bytes()
    Path("cut.mkv").write_bytes(whole[: len(whole) * 3 // 4])
    job = server.finish(server.upload("cut.mkv"), method="bicubic", scale=1)
    assert 0 < job["frames"] < 100
    assert "what could be decoded was used" in job["notes"][-1]


def test_without_the_video_program_clips_are_refused_by_name():
    shutil.copy(PROGRAM, "facesr")
    with Server(program="./facesr") as server:
        assert not server.call("GET", "info")["video"]
        assert "facesr-video" in server.upload(swaying_clip(), status=422)["error"]
        assert server.finish(server.upload(TINY), method="bicubic")["faces"]


def test_the_manuals_examples_run(server):
    shutil.copy(TINY, "photo.png")
    swaying_clip()
    script = "".join((ROOT / "docs/api.md").read_text().split("```bash\n")[1:])
    script = "\n".join(line for line in script.splitlines() if line.startswith(("curl ", "api")))
    variables = f"PORT={server.port} TOKEN={server.token}\n"
    subprocess.run(["bash", "-ec", variables + script], check=True)
    assert pixels("photo_2x.png").shape == (160, 296, 3)
    assert pixels("clip_frame9_fused.png").shape == (144, 128, 3)
