"""The page of `facesr serve`, used in Chromium as a person would."""

import io
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from serving import Server, eventually, swaying_clip, written_by
from support import HOPPER, PROGRAM, TINY, pixels, psnr, save

HAND_OVER = """([kind, name, bytes]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(kind === "drop"
    ? new DragEvent(kind, { dataTransfer: data, bubbles: true })
    : new ClipboardEvent(kind, { clipboardData: data, bubbles: true }));
}"""


@pytest.fixture
def page(tab, server):
    tab.goto(server.address)
    return tab


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose(page, *paths):
    with page.expect_file_chooser() as chooser:
        page.locator("#choose:visible, #add:visible").click()
    chooser.value.set_files(paths)


def expect_command(page, words):
    expect(page.locator("#command")).to_contain_text(words)
    expect(page.locator("#save")).to_be_enabled()


def open_sample(page):
    shutil.copy(TINY, "sample.png")
    button(page, "Try a sample").click()
    expect_command(page, "sample.png -s 4")
    expect(page.get_by_role("slider", name="Divider")).to_be_visible()


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()


def saves_what_its_command_writes(page, control, folder="."):
    name, content = downloaded(page, control)
    expect(page.locator("#toast")).to_contain_text(f"Saved {name}")
    assert content == written_by(page.locator("#command").inner_text(), f"{folder}/{name}")
    return name


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def on_screen(page, x, y, viewer="#comparison", width=148):
    """Where a point of the input is."""
    # In one step, since a new result may replace the picture between finding and measuring it.
    measure = """(selector) => {
        const box = document.querySelector(selector)?.getBoundingClientRect();
        return box?.width ? box.toJSON() : null;
    }"""
    while not (picture := page.evaluate(measure, f"{viewer} .side.after img")):
        expect(page.locator(f"{viewer} .side.after img").first).to_be_visible()
    zoom = picture["width"] / width
    return picture["x"] + x * zoom, picture["y"] + y * zoom


@pytest.mark.parametrize("way", ["drop", "paste"])
def test_a_picture_is_dropped_or_pasted(page, way):
    expect(button(page, "Choose files")).to_be_visible()
    page.evaluate(HAND_OVER, [way, "given.png", list(TINY.read_bytes())])
    expect_command(page, "given.png")
    expect(page.get_by_role("heading", name="2 faces")).to_be_visible()


def test_the_divider_parts_the_input_from_the_result(page):
    open_sample(page)
    result = Image.open(saves_what_its_command_writes(page, button(page, "Save picture")))
    button(page, "Dismiss").click()
    button(page, "Actual size").click()
    area = page.locator(".side.after img").first.bounding_box()

    def likeness():
        seen = Image.open(io.BytesIO(page.screenshot(clip=area))).convert("RGB")
        return psnr(seen.crop((60, 50, 260, 250)), np.asarray(result.crop((60, 50, 260, 250))))

    divider = page.get_by_role("slider", name="Divider")
    handle = divider.bounding_box()
    after_is_hidden = likeness()
    drag(page, (handle["x"] + 16, handle["y"] + 50), (0, handle["y"] + 50))
    expect(divider).to_have_attribute("aria-valuenow", "0")
    assert likeness() > after_is_hidden + 3
    divider.press("End")
    divider.press("ArrowLeft")
    expect(divider).to_have_attribute("aria-valuenow", "95")


def test_zoom_and_pan_reach_single_pixels_of_a_large_result(page):
    noise = np.random.default_rng(0).integers(0, 256, (600, 900, 3), "uint8")
    choose(page, save(noise, "noise.png"))
    page.get_by_label("Method").select_option("nearest")
    expect_command(page, "-m nearest")
    page.get_by_role("slider", name="Divider").press("Home")
    page.mouse.move(*on_screen(page, 700, 200, width=900))
    for _ in range(14):
        page.mouse.wheel(0, -100)
    expect(button(page, "Actual size")).to_have_text("4800%")
    before = on_screen(page, 700, 200, width=900)
    drag(page, (500, 300), (460, 330))
    assert on_screen(page, 700, 200, width=900) == pytest.approx(
        (before[0] - 40, before[1] + 30), abs=1
    )
    (left, top), (right, _) = (on_screen(page, x, 0, width=900) for x in (0, 1))
    column, row = (int((500 - edge) // (right - left)) for edge in (left, top + 200))
    x, y = on_screen(page, column + 0.5, row + 0.5, width=900)
    spot = {"x": x, "y": y, "width": 9, "height": 9}
    eventually(lambda: (pixels(io.BytesIO(page.screenshot(clip=spot))) == noise[row, column]).all())


def test_faces_are_zoomed_to_removed_added_and_saved(page):
    open_sample(page)
    button(page, "Zoom to face 1").click()
    outline = page.locator(".marks [aria-current=true]").bounding_box()
    assert outline["height"] > page.locator("#comparison").bounding_box()["height"] / 3
    expect(page.locator("#face-note")).to_contain_text("estimated from other people's faces")

    button(page, "Fit the whole picture").click()
    button(page, "Remove face 0").click()
    expect(page.get_by_role("heading", name="1 face")).to_be_visible()
    button(page, "Add a face").click()
    drag(page, on_screen(page, 10, 20), on_screen(page, 22, 34))
    expect_command(page, "--box=10,20,12,14")
    expect(page.locator("#faces li").nth(1)).to_contain_text("Too small to trust")
    saves_what_its_command_writes(page, button(page, "Save picture"))
    assert (
        saves_what_its_command_writes(page, button(page, "Save face 1"), "faces") == "sample_01.png"
    )

    button(page, "Undo my changes").click()
    expect(page.locator("#command")).to_have_text("facesr upscale sample.png -s 4 -o sample_4x.png")


def test_a_face_is_added_by_keyboard_alone(page):
    open_sample(page)
    button(page, "Add a face").press("Enter")
    page.keyboard.press("Escape")
    expect(button(page, "Add a face")).to_have_attribute("aria-pressed", "false")
    button(page, "Add a face").press("Enter")
    for key in ("ArrowDown", "+", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="3 faces")).to_be_visible()


def test_natural_is_said_to_make_up_texture(page):
    open_sample(page)
    warning = page.get_by_text("is made up")
    expect(warning).to_be_hidden()
    page.get_by_label("Method").select_option("natural")
    expect_command(page, "-m natural")
    expect(warning).to_be_visible()
    saves_what_its_command_writes(page, button(page, "Save picture"))


def test_settings_change_the_result_and_outlast_a_reload(page, server):
    open_sample(page)
    page.get_by_role("radio", name="2").check()
    page.get_by_label("Method").select_option("cascade")
    page.get_by_label("Strength").fill("60")
    page.get_by_label("Fix dark or faded tones").check()
    words = "-s 2 -m cascade --strength 0.6 --levels"
    expect_command(page, words)
    page.reload()
    expect_command(page, words)
    page.get_by_role("combobox", name="Save as").select_option("jpg")
    assert saves_what_its_command_writes(page, button(page, "Save picture")) == "sample_2x.jpg"
    assert server.call("GET", "info")["used"]["jobs"] <= 4


def test_work_shows_progress_and_can_be_cancelled(page, server):
    choose(page, save(Image.new("L", (5000, 4000)), "scan.png"))
    expect(page.get_by_role("radio", name="1")).to_be_checked()
    expect(page.locator("#picture progress")).to_have_attribute("value", re.compile(r"^0\.\d"))
    button(page, "Cancel").click()
    expect(page.locator("#picture-status")).to_contain_text("Cancelled")
    button(page, "Try again").click()
    expect(button(page, "Cancel")).to_be_visible()
    with page.expect_response(lambda response: "/api/files/1?" in response.url):
        button(page, "Remove scan.png").click()
    expect(button(page, "Choose files")).to_be_focused()
    assert server.call("GET", "jobs") == []


def test_a_bad_file_costs_one_result_and_names_stay_text(page):
    name = '<img src=x onerror="alert(1)">.png'
    shutil.copy(TINY, name)
    Path("broken.jpg").write_bytes(HOPPER.read_bytes()[:3000])
    blank = Image.new("L", (16, 16))
    save(blank, "pages.tif", save_all=True, append_images=[blank])
    choose(page, "broken.jpg", name, "pages.tif")
    expect(page.locator("#pending-text")).to_contain_text("The JPEG file is damaged")
    page.get_by_title("pages.tif").click()
    page.get_by_label("Page, from 0").fill("1")
    button(page, "Use this page").click()
    expect_command(page, "--page 1")
    expect(page.locator("#face-note")).to_contain_text("No face here")
    page.get_by_title(name).click()
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    expect_command(page, "onerror")

    _, content = downloaded(page, button(page, "Save all"))
    expect(page.locator("#toast")).to_contain_text("1 file had no result")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        first, second = archive.namelist()
        assert second == "pages_4x.png"
        assert archive.read(first) == written_by(page.locator("#command").inner_text(), first)


def test_a_clip_is_scrubbed_fused_and_enlarged(page):
    choose(page, swaying_clip())
    expect(page.locator("#tracks button")).to_have_count(2)
    page.get_by_role("slider", name="Frame").fill("8")
    button(page, "Next frame").click()
    expect(page.locator("#moment")).to_have_text("Frame 9, at 0:00.360")

    button(page, "Fuse track 1 at this frame").click()
    expect(page.locator("#command")).to_contain_text("fuse clip.mp4 --frame 9")
    for way in ("One frame", "Fused", "No prior"):
        expect(page.get_by_alt_text(way)).to_be_visible()
        saves_what_its_command_writes(page, button(page, f"Save: {way}"))
    button(page, "Draw a box").click()
    drag(page, on_screen(page, 20, 10, "#frame", 140), on_screen(page, 52, 46, "#frame", 140))
    expect(page.locator("#command")).to_contain_text("--box=20,10,32,36")

    button(page, "Start at this frame").click()
    page.get_by_role("slider", name="Frame").fill("11")
    expect(page.locator("#moment")).to_contain_text("Frame 11")
    button(page, "End with this frame").click()
    button(page, "Enlarge this range").click()
    saves_what_its_command_writes(page, button(page, "Save clip"))
    expect(page.locator("#command")).to_contain_text("--start 0.36 --end 0.442")
    expect(page.locator("video")).to_have_js_property("duration", 0.12)

    page.locator("#tracks button").first.click()
    expect(page.locator("#command")).to_contain_text("facesr fuse")


def test_without_the_video_program_the_page_says_so(tab):
    shutil.copy(PROGRAM, "facesr")
    with Server(program="./facesr") as server:
        tab.goto(server.address)
        expect(tab.get_by_text("Clips need facesr-video")).to_be_visible()
        choose(tab, swaying_clip())
        expect(tab.locator("#pending-text")).to_contain_text("need facesr-video")


def test_it_fits_a_phone_in_the_dark_and_every_control_has_a_name(page):
    page.set_viewport_size({"width": 340, "height": 700})
    paper = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(paper)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(paper) != light
    open_sample(page)
    for number in range(2):
        assert page.evaluate("document.documentElement.scrollWidth") == 340
        controls = "button|checkbox|combobox|radio|slider|spinbutton|img"
        assert not re.search(rf'- ({controls})(?! ")\b', page.locator("body").aria_snapshot())
        choose(page, swaying_clip(f"{number}.mp4"))
        page.locator("#tracks button").first.click()


def test_the_page_says_when_it_cannot_reach_the_server(page, server):
    page.goto(server.address[:-1])
    expect(page.get_by_role("alert")).to_contain_text("This address is not valid")
    page.goto(server.address)
    open_sample(page)
    button(page, "Quit").click()
    button(page, "Quit now").click()
    expect(page.get_by_role("alert")).to_contain_text("facesr has stopped")
    assert server.process.wait(60) == 0
