import { address } from "./api.js";
import { action, byId, counted, element, setText } from "./dom.js";
import { StatusLine } from "./job.js";
import { showCommand } from "./settings.js";

const WAYS = [
  { title: "One frame", options: { length: 1 }, detail: () => "Detail learned from other faces." },
  { title: "Fused", options: {}, detail: (frames) => `${frames}, with detail learned from other faces.` },
  { title: "No prior", options: { prior: false }, detail: (frames) => `${frames}: recorded pixels alone.` },
];

/** One part of a frame, enlarged in three ways side by side. */
export class FusionView {
  #item = null;

  constructor() {
    this.cards = WAYS.map(({ title }, index) => {
      const job = () => this.#item.fusions[index];
      const image = element("img", { alt: title, draggable: false });
      const save = element("button", { className: "quiet", ariaLabel: `Save: ${title}` }, "Save");
      save.onclick = action(async () => showCommand((await job().save()).command));
      const line = element("div", { className: "status" });
      const heading = element("div", { className: "heading" }, element("h3", {}, title), save);
      byId("fusions").append(element("figure", {}, image, element("figcaption", {}, heading, line)));
      const controls = { doing: "Fusing", cancel: () => job().discard(), retry: () => this.again() };
      return { image, save, status: new StatusLine(line, controls) };
    });
  }

  open(item) {
    this.#item = item;
  }

  fuse(frame, box) {
    const item = this.#item;
    const { scale, levels, deinterlace } = item.settings;
    for (const job of item.fusions) job.discard();
    item.fusions = WAYS.map(({ options }) =>
      item.start({ command: "fuse", frame, boxes: [box], scale, levels, deinterlace, ...options }),
    );
    item.fusions[1].ended.then(() => item === this.#item && showCommand(item.fusions[1].now.command));
    this.update();
    byId("fusions").scrollIntoView({ block: "nearest" });
  }

  /** The same part, with the settings as they are now. */
  again() {
    const [first] = this.#item.fusions;
    if (first) this.fuse(first.request.frame, first.request.boxes[0]);
  }

  /** `instruction` takes the place of the note. */
  update(instruction) {
    const { fusions } = this.#item;
    byId("fusions").hidden = fusions.length === 0;
    fusions.forEach((job, index) => {
      const { image, save, status } = this.cards[index];
      const used = job.now.faces?.[0].fused_frames.filter(({ weight }) => weight > 0).length;
      status.show(job, WAYS[index].detail(counted(used, "frame")));
      image.hidden = save.disabled = !job.isDone;
      const src = job.isDone ? address(`${job.path}/file`) : null;
      if (src && image.getAttribute("src") !== src) image.src = src;
    });
    const note = fusions.length > 0
      ? `Around frame ${fusions[0].request.frame}. What only the first two show may be learned, not recorded.`
      : "Choose a track, or a face in the frame, or draw a box.";
    setText(byId("fusion-note"), instruction ?? note);
  }
}
