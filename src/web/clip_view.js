import { request } from "./api.js";
import { Comparison } from "./comparison.js";
import { byId, element } from "./dom.js";
import { FusionView } from "./fusion_view.js";
import { StatusLine } from "./job.js";
import { RangeView } from "./range_view.js";
import { showCommand } from "./settings.js";

const LARGEST_FRAME = 8192;
/** A face is fused with this much of its surroundings, as on the command line. */
const SURROUNDINGS = 1.5;
const HOW_TO_DRAW =
  "Drag a box round the face. Or aim with the arrow keys, plus and minus, and press Enter. Escape calls it off.";

function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(3).padStart(6, "0")}`;
}

function withSurroundings([x, y, width, height], file) {
  const span = (start, length, limit) => {
    const margin = (length * (SURROUNDINGS - 1)) / 2;
    const first = Math.max(0, Math.floor(start - margin));
    return [first, Math.min(limit, Math.ceil(start + length + margin)) - first];
  };
  const [[left, across], [top, down]] = [span(x, width, file.width), span(y, height, file.height)];
  return [left, top, across, down];
}

/** A clip to scrub through, with its tracks. */
export class ClipView {
  #item = null;
  /** What is on show: its number, time and address. */
  #frame = null;
  #wanted = null;
  #isLoading = false;
  #listedTracks = null;
  #chosenTrack = null;
  #isDrawing = false;

  constructor() {
    this.viewer = new Comparison(byId("frame"), { label: "The frame" });
    this.fusion = new FusionView();
    this.range = new RangeView(() => this.#frame?.seconds ?? 0);
    this.status = new StatusLine(byId("tracks-status"), {
      doing: "Following faces",
      cancel: () => this.#item.tracking.discard(),
      retry: () => this.#item.track(),
    });
    const position = byId("position");
    position.oninput = () => this.#goTo(position.valueAsNumber);
    byId("previous").onclick = () => this.#goTo(Math.max(0, position.valueAsNumber - 1));
    byId("next").onclick = () => this.#goTo(position.valueAsNumber + 1);
    byId("draw-box").onclick = () => this.#drawBox();
  }

  open(item) {
    this.#item = item;
    this.#listedTracks = this.#chosenTrack = this.#wanted = null;
    this.#setFrame(null);
    byId("clip").hidden = !item;
    this.viewer.reset(item?.file.width ?? 1, item?.file.height ?? 1);
    if (item) showCommand(null);
    this.fusion.open(item);
    this.range.open(item);
    if (!item) return;
    byId("position").max = Math.max(0, (item.file.frames ?? 1) - 1);
    this.update();
    this.#goTo(item.fusions[0]?.request.frame ?? 0);
  }

  changeSettings(name) {
    if (name === "deinterlace") {
      this.#item.track();
      this.#goTo(byId("position").valueAsNumber);
    }
    if (["deinterlace", "levels", "scale"].includes(name)) this.fusion.again();
  }

  update() {
    const { tracking } = this.#item;
    const tracks = this.#tracks();
    this.status.show(tracking, tracks.length > 0 ? "" : "No face was found.");
    if (tracking?.now !== this.#listedTracks && !tracking?.isWorking) {
      this.#listedTracks = tracking?.now;
      if (tracking?.isDone) byId("position").max = tracking.now.frames - 1;
      byId("tracks").replaceChildren(...tracks.map((track) => this.#barFor(track)));
      this.#showMarks();
    } else if (tracking?.isWorking) {
      byId("tracks").replaceChildren();
    }
    this.fusion.update(this.#isDrawing ? HOW_TO_DRAW : undefined);
    this.range.update();
  }

  #tracks() {
    return this.#item.tracking?.now.faces ?? [];
  }

  /** Frames are fetched one at a time, and those that the slider has left behind are skipped. */
  async #goTo(number) {
    const position = byId("position");
    position.max = Math.max(position.max, number);
    position.value = this.#wanted = number;
    if (this.#isLoading) return;
    this.#isLoading = true;
    while (this.#wanted !== null) {
      const frame = this.#wanted;
      this.#wanted = null;
      await this.#load(this.#item, frame).catch((error) => {
        byId("moment").textContent = `Frame ${frame} cannot be shown: ${error.message}.`;
      });
    }
    this.#isLoading = false;
  }

  async #load(item, wanted) {
    const query = { frame: wanted, side: LARGEST_FRAME, deinterlace: item.settings.deinterlace };
    const response = await request("GET", `files/${item.file.id}/pixels`, { query });
    const pixels = await response.blob();
    if (item !== this.#item) return;
    const [number, seconds] = ["Frame", "Seconds"].map((name) => Number(response.headers.get(`Facesr-${name}`)));
    const address = URL.createObjectURL(pixels);
    await this.viewer.show("after", { address, scale: 1 });
    if (item !== this.#item) return;
    // The clip is shorter than its header said.
    if (number < wanted) byId("position").max = number;
    this.#setFrame({ number, seconds, address });
    this.#showMarks();
  }

  #setFrame(frame) {
    if (this.#frame) URL.revokeObjectURL(this.#frame.address);
    this.#frame = frame;
    const words = frame ? `Frame ${frame.number}, at ${clock(frame.seconds)}` : "";
    byId("moment").textContent = byId("position").ariaValueText = words;
  }

  #barFor(track) {
    const [first, last] = track.frames;
    const count = this.#item.tracking.now.frames;
    const label = `Track ${track.track}, frames ${first} to ${last}: fuse it at frame ${track.frame}`;
    const onclick = () => {
      this.#goTo(track.frame);
      this.#fuse(track.frame, withSurroundings(track.box, this.#item.file), track.track);
    };
    const bar = element("button", { ariaLabel: label, title: label, value: track.track, onclick });
    bar.append(element("span", {}, "Track "), String(track.track));
    bar.style.left = `${(100 * first) / count}%`;
    bar.style.width = `${(100 * (last + 1 - first)) / count}%`;
    return element("li", {}, bar);
  }

  #showMarks() {
    if (!this.#frame) return;
    const { number } = this.#frame;
    const marks = [];
    const fused = this.#item.fusions[0]?.request;
    if (fused?.frame === number) {
      const outline = element("div", { ariaCurrent: "true" });
      outline.style.pointerEvents = "none";
      marks.push({ element: outline, box: fused.boxes[0] });
    }
    for (const { track, frames, boxes } of this.#tracks()) {
      const box = boxes[number - frames[0]];
      if (!box) continue;
      const onclick = () => {
        byId("draw-box").focus({ preventScroll: true });
        this.#fuse(number, withSurroundings(box, this.#item.file), track);
      };
      const ariaLabel = `Fuse track ${track} at this frame`;
      marks.push({ element: element("button", { ariaLabel, onclick }, element("span", {}, String(track))), box });
    }
    this.viewer.mark(marks);
    for (const bar of byId("tracks").querySelectorAll("button"))
      bar.ariaCurrent = String(Number(bar.value) === this.#chosenTrack);
  }

  #fuse(frame, box, track = null) {
    this.#chosenTrack = track;
    this.fusion.fuse(frame, box);
    this.#showMarks();
  }

  async #drawBox() {
    if (this.#isDrawing) {
      this.viewer.stopDrawing();
      return;
    }
    const setDrawing = (isDrawing) => {
      this.#isDrawing = isDrawing;
      byId("draw-box").ariaPressed = String(isDrawing);
      if (this.#item) this.update();
    };
    setDrawing(true);
    const box = await this.viewer.drawBox();
    setDrawing(false);
    if (box && this.#frame) this.#fuse(this.#frame.number, box);
  }
}
