from pathlib import Path

import numpy as np
import pytest
from clips import clip_of, ffmpeg, frames_of, probe, times_of, turned
from PIL import Image
from support import (
    ASTRONAUT,
    HOPPER,
    TINY,
    overlap,
    pixels,
    psnr,
    records,
    refusal,
    run,
    save,
    tree,
)

FAST = ["-m", "bicubic", "-s", 2]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("mp4", "mkv"),
        ("mkv", "mov"),
        ("mov", "avi"),
        ("avi", "gif"),
        ("h264", "webm"),
        ("gif", "mp4"),
    ],
)
def test_containers(source, target):
    name = clip_of(f"in.{source}", "-pix_fmt gray" if source == "gif" else "")
    run("upscale", name, "-m", "nearest", "-s", 2, "-o", f"out.{target}")
    before, after = frames_of(name, (148, 80)), frames_of(f"out.{target}", (296, 160))
    assert len(after) == len(before) == 10
    assert psnr(after[:, ::2, ::2], before) > 30


@pytest.mark.parametrize("container", ["mp4", "mkv"])
def test_a_variable_rate_keeps_its_timestamps_and_sound(container):
    uneven = "settb=1/1000,setpts=N*40+N*N*3"
    ffmpeg(
        "-loop 1 -i",
        TINY,
        *f"-f lavfi -i sine -t 2 -vf {uneven} -vsync vfr -enc_time_base 1/1000".split(),
        "-pix_fmt",
        "yuv420p",
        "-c:a",
        "aac",
        f"in.{container}",
    )
    source, target = f"in.{container}", f"out.{container}"
    run("upscale", source, *FAST, "-o", target)
    assert len(set(np.diff(times_of(source)).round(3))) > 5
    assert times_of(target) == times_of(source)
    assert times_of(target, "a") == times_of(source, "a")
    assert ffmpeg(f"-i {target} -map a -c copy -f md5 -") == ffmpeg(
        f"-i {source} -map a -c copy -f md5 -"
    )


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_phone_clip_comes_out_as_players_show_it(degrees):
    turned(clip_of("phone.mp4", "-metadata location=+48.8+002.3/"), degrees)
    run("upscale", "phone.mp4", "-m", "nearest", "-s", 1, "-o", "out.mp4", "--lossless")
    size = (148, 80) if degrees == 180 else (80, 148)
    assert probe("out.mp4", "stream=width,height")["streams"] == [
        {"width": size[0], "height": size[1]}
    ]
    assert psnr(frames_of("out.mp4", size), frames_of("phone.mp4", size)) > 35
    assert "location" not in str(probe("out.mp4", "format_tags"))


@pytest.mark.parametrize(("matrix", "extent"), [("bt709", "tv"), ("smpte170m", "pc")])
def test_matrix_range_and_pixel_aspect_are_honoured(matrix, extent):
    save(Image.new("RGB", (32, 32), (200, 60, 30)), "red.png")
    convert = f"-vf scale=out_color_matrix={matrix}:out_range={extent},setsar=4/3"
    clip_of("in.mkv", f"{convert} -colorspace {matrix} -color_range {extent}", "red.png")
    run("upscale", "in.mkv", *FAST, "-o", "out.mp4")
    assert np.abs(frames_of("out.mp4", (64, 64)) - np.array([200, 60, 30])).max() <= 3
    assert (
        probe("out.mp4", "stream=sample_aspect_ratio")["streams"][0]["sample_aspect_ratio"] == "4:3"
    )


def test_interlacing_leaves_no_combs():
    moving = "color=white:s=64x64:r=50,geq='255*gt(X,4*N)':128:128,tinterlace=interleave_top"
    ffmpeg(f"-f lavfi -i {moving} -frames:v 6 -flags +ildct+ilme -top 1 -crf 1 in.mkv")
    run("upscale", "in.mkv", "-m", "nearest", "-s", 1, "-o", "out.mkv", "--lossless")
    combing = {
        name: np.abs(np.diff(frames_of(name, (64, 64)).astype(int), axis=1)).mean()
        for name in ("in.mkv", "out.mkv")
    }
    assert combing["out.mkv"] < combing["in.mkv"] / 5
    assert times_of("out.mkv") == times_of("in.mkv")


def test_lossless_frames_are_the_pictures_results_and_do_not_flicker():
    clip_of("in.mkv", "-c:v ffv1 -pix_fmt bgr0", frames=12)
    run("upscale", "in.mkv", "-o", "out.mkv", "--lossless")
    run("upscale", TINY, "-o", "still.png")
    assert np.abs(frames_of("out.mkv", (592, 320)).astype(int) - pixels("still.png")).max() <= 1


@pytest.mark.parametrize("container", ["mkv", "avi", "mp4"])
def test_a_damaged_clip_gives_what_it_can_and_says_where_it_broke(container):
    ffmpeg(f"-f lavfi -i testsrc2=s=96x64 -t 4 -g 5 -movflags faststart whole.{container}")
    data = Path(f"whole.{container}").read_bytes()
    Path("cut").write_bytes(data[: len(data) // 2])
    assert "breaks near frame" in refusal("upscale", "cut", *FAST, "-o", "out.mkv")
    assert 25 < len(times_of("out.mkv")) < 65


def test_folders_may_mix_pictures_and_clips_and_resume():
    save(Image.open(TINY), "in/a.png")
    clip_of("in/b.mov")
    run("upscale", "in", *FAST, "-o", "out")
    assert sorted(tree("out")) == ["a.png", "b.mp4"]
    assert {r["status"] for r in records("upscale", "in", *FAST, "-o", "out")} == {"skipped"}


def test_each_person_is_one_track_and_a_cut_ends_it():
    for number in range(40):
        source = Image.open(ASTRONAUT if number < 20 else HOPPER)
        left = number % 20 * 1.7
        save(source.resize((60, 60), box=(left, 0, left + 220, 220)), f"stills/{number}.png")
    ffmpeg("-i stills/%d.png -pix_fmt yuv420p -crf 12 in.mp4")
    (record,) = records("detect", "in.mp4")
    assert [track["frames"] for track in record["faces"]] == [[0, 19], [20, 39]]
    words = ["upscale", "in.mp4", *FAST, "--start", 0.4, "--end", 0.8, "--crop", "10,6,50,54"]
    ((track,),) = (part["faces"] for part in records(*words))
    assert track["frames"] == [10, 19]
    assert overlap(track["box"], record["faces"][0]["box"]) > 0.5
    detected = [(face["track"], face["frame"], face["next_best"]) for face in record["faces"]]
    (record,) = records("fuse", "in.mp4", "-o", "short", "--length", 3)
    assert [(f["track"], f["frame"], f["next_best"]) for f in record["faces"]] == detected
    assert [face["output"] for face in record["faces"]] == ["short/in_00.png", "short/in_01.png"]
    for source in ("in.mp4", "stills"):
        (record,) = records("fuse", source, "-o", f"{source}-faces", "--report", f"{source}.html")
        assert [face["status"] for face in record["faces"]] == ["fused", "fused"]
        first, second = ([f["frame"] for f in face["fused_frames"]] for face in record["faces"])
        assert max(first) < 20 <= min(second)
        report = Path(f"{source}.html").read_text()
        assert report.count("agrees with the reference") > 10
        assert report.count("It is marked here in frame") == 2


def test_fuse_gives_exactly_the_box_and_says_when_frames_add_nothing():
    clip_of("in.mkv", "-c:v ffv1")
    words = ["fuse", "in.mkv", "--frame", 3, "--box", "24,10,30,40"]
    (record,) = records(*words, "-o", "face.png", "--no-prior")
    assert pixels("face.png").shape == (160, 120, 3)
    assert "no learned detail" in record["detail"]
    assert "added nothing" in record["notes"][0]
    assert [f["use"] for f in record["faces"][0]["fused_frames"]].count("duplicate") == 9
    assert "--overwrite" in refusal(*words, "-o", "face.png")
    run(*words, "-s", 3, "-o", "smaller.png")
    assert pixels("smaller.png").shape == (120, 90, 3)
    assert "no frame 10" in refusal("fuse", "in.mkv", "--frame", 10, "-o", "faces")
