import { address, call, pixelsOf } from "./api.js";
import { Comparison } from "./comparison.js";
import { action, byId, counted, element, setText } from "./dom.js";
import { StatusLine } from "./job.js";
import { saving, showCommand } from "./settings.js";

const STRIP_SIDE = 256;
const TOO_SMALL = "Too small to trust";
const HOW_TO_DRAW =
  "Drag a box from cheek to cheek and hairline to chin. Or aim with the arrow keys, plus and minus, " +
  "and press Enter. Escape calls it off.";

/** A picture before and after, and the strip of its faces. */
export class PictureView {
  #item = null;
  /** The job whose result was given to the comparison, and the one that it has drawn. */
  #compared = null;
  #drawn = null;
  /** One for each face in the strip. */
  #cards = [];
  #chosenBox = null;
  #isDrawing = false;

  constructor() {
    this.comparison = new Comparison(byId("comparison"), { label: "The picture, before and after" });
    this.status = new StatusLine(byId("picture-status"), {
      cancel: () => this.#item.job.discard(),
      retry: () => this.#item.render(),
    });
    byId("outlines").onchange = () => this.#showOutlines();
    byId("add-face").onclick = () => this.#addFace();
    byId("detect-again").onclick = () => {
      byId("add-face").focus();
      this.#useBoxes(null);
    };
    byId("save").onclick = action(() => this.#save());
    byId("saving").addEventListener("change", () => this.#showCommand());
  }

  open(item) {
    this.#item = item;
    this.#compared = this.#drawn = this.#chosenBox = null;
    this.#setCards([]);
    byId("picture").hidden = !item;
    this.comparison.reset(item?.file.width ?? 1, item?.file.height ?? 1);
    if (!item) return;
    showCommand(null);
    this.#show("before", pixelsOf(`files/${item.file.id}`, item.file, 1));
    this.update();
  }

  changeSettings() {
    this.#item.render();
  }

  update() {
    const { job, shown, settings } = this.#item;
    this.status.show(job, job ? "Done. Drag the divider to compare." : "Waiting…");
    byId("save").disabled = !shown || job.isWorking;
    byId("detect-again").hidden = settings.boxes === null;
    if (shown && shown !== this.#compared) {
      this.#compared = shown;
      this.#showResult(shown);
    }
    this.#showFaces(job?.isWorking && job.now.faces ? job : shown);
  }

  async #showResult(job) {
    await this.#show("after", pixelsOf(job.path, job.now, job.now.width / this.#item.file.width));
    if (job !== this.#compared) return;
    // The picture comes first, and the strip's many small ones after it.
    this.#drawn = job;
    this.update();
    await this.#showCommand();
  }

  async #show(side, source) {
    // A result that was replaced while it loaded is no loss, and a dead server is told of elsewhere.
    await this.comparison.show(side, source).catch(() => call("GET", "info"));
  }

  async #showCommand() {
    const job = this.#compared;
    if (!job) return;
    const { command } = await call("GET", `${job.path}/command`, { query: saving() });
    if (job === this.#compared) showCommand(command);
  }

  async #save(face) {
    showCommand((await this.#item.shown.save({ ...saving(), face })).command);
  }

  #showFaces(job) {
    const faces = job?.now.faces ?? [];
    const boxesOf = (list) => JSON.stringify(list.map(({ box }) => box));
    if (boxesOf(faces) !== boxesOf(this.#cards))
      this.#setCards(faces.map((face, index) => this.#cardFor(face, index)));
    this.#cards.forEach((card, index) => {
      card.face = faces[index];
      card.save.disabled = !job.isDone;
      const remark = card.face.status === "unchanged" ? "Nothing to restore" : "";
      setText(card.remark, card.face.too_small_to_trust ? TOO_SMALL : remark);
      card.remark.className = card.face.too_small_to_trust ? "warning" : "hint";
      // An early copy is made at full strength, so the final one is fetched too.
      const src = address(`${job.path}/faces/${index}`, { side: STRIP_SIDE, done: job.isDone });
      const isThere = job.isDone ? job === this.#drawn : job.isWorking && index < job.now.faces_shown;
      if (!isThere || card.after.getAttribute("src") === src) return;
      card.after.src = src;
      card.before.src ||= address(`files/${this.#item.file.id}/pixels`, { area: card.area.join(), side: STRIP_SIDE });
    });
    byId("face-count").textContent = job ? counted(faces.length, "face") : "Faces";
    byId("add-face").disabled = !job;
    this.#showChoice(job && faces.length === 0);
  }

  #setCards(cards) {
    this.#cards = cards;
    byId("faces").replaceChildren(...cards.map(({ entry }) => entry));
    this.comparison.mark(cards.map(({ outline, box }) => ({ element: outline, box })));
  }

  #cardFor({ box, area }, index) {
    const choose = () => {
      this.#chosenBox = box.join();
      this.comparison.zoomTo(area);
      this.#showChoice();
    };
    const picture = () => element("img", { loading: "lazy", alt: "", draggable: false });
    const [before, after] = [picture(), picture()];
    const name = `Face ${index}`;
    const pair = element("button", { className: "pair", ariaLabel: `Zoom to face ${index}`, onclick: choose });
    pair.append(before, after);
    const button = (text, onclick) =>
      element("button", { className: "quiet", ariaLabel: `${text} face ${index}`, onclick }, text);
    const save = button("Save", action(() => this.#save(index)));
    const remove = button("Remove", () => {
      byId("add-face").focus();
      this.#useBoxes(this.#boxes().filter((other) => other.join() !== box.join()));
    });
    const remark = element("p");
    const heading = element("div", { className: "heading" }, element("span", {}, name), save, remove);
    const entry = element("li", {}, pair, heading, remark);
    const outline = element("div", {}, element("span", {}, name));
    outline.style.pointerEvents = "none";
    return { box, area, entry, pair, before, after, save, remark, outline };
  }

  #showChoice(isFaceless = false) {
    const chosen = this.#cards.find(({ box }) => box.join() === this.#chosenBox);
    for (const card of this.#cards) card.pair.ariaCurrent = card.outline.ariaCurrent = String(card === chosen);
    const warning = chosen?.face.too_small_to_trust ? ` ${TOO_SMALL}: do not rely on its features.` : "";
    let note = chosen ? `${chosen.face.detail}${warning}` : "Choose a face to look at it closely.";
    if (this.#cards.length === 0) note = isFaceless ? "No face here. If one was missed, add it by drawing a box." : "";
    setText(byId("face-note"), this.#isDrawing ? HOW_TO_DRAW : note);
  }

  #showOutlines() {
    byId("comparison").classList.toggle("outlined", byId("outlines").checked || this.#isDrawing);
  }

  /** With any change that is still on its way to the strip. */
  #boxes() {
    return this.#item.settings.boxes ?? this.#cards.map(({ box }) => box);
  }

  #useBoxes(boxes) {
    this.#item.settings.boxes = boxes;
    this.#item.render();
  }

  async #addFace() {
    if (this.#isDrawing) return this.comparison.stopDrawing();
    const setDrawing = (isDrawing) => {
      this.#isDrawing = isDrawing;
      byId("add-face").ariaPressed = String(isDrawing);
      this.#showOutlines();
      if (this.#item) this.update();
    };
    setDrawing(true);
    const box = await this.comparison.drawBox();
    setDrawing(false);
    if (!box) return undefined;
    this.#chosenBox = box.join();
    return this.#useBoxes([...this.#boxes(), box]);
  }
}
