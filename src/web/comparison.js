// Two pictures of one scene under a divider, to zoom into down to single pixels. Every position
// that comes in or goes out is in the input's pixels. It imports nothing, since reports embed it.

const ZOOM_STEP = 1.5;
/** How many screen pixels wide one pixel of the result may become. */
const LARGEST_PIXEL = 48;
/** From this width on, pixels are drawn as squares. */
const VISIBLE_PIXEL = 4;
const KEY_PAN = 60;
const REST_MS = 80;

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function make(tag, className, parent, attributes = {}) {
  const element = document.createElement(tag);
  element.className = className;
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  parent.append(element);
  return element;
}

/** One of the two pictures: all of it, and over that the part in view, more finely. */
class Side {
  scale = 1;
  #source = null;
  #whole = null;
  #detail = null;
  #wanted = null;

  constructor(element, redraw) {
    this.element = element;
    this.redraw = redraw;
  }

  get isShown() {
    return this.#whole !== null;
  }

  clear() {
    this.#source = this.#whole = this.#detail = this.#wanted = null;
    this.element.replaceChildren();
  }

  /** The last picture stays until this one is there, so that nothing flickers. */
  async show(source, view) {
    this.#source = source;
    const all = [0, 0, view.width, view.height];
    const parts = [source.address ? { box: all, address: source.address } : this.#part(all, view.fit)];
    const finer = this.#finerPart(view, parts[0]);
    if (finer) parts.push(finer);
    await Promise.all(parts.map(Side.#load));
    if (this.#source !== source) return;
    [this.#whole, this.#detail = null] = parts;
    this.#wanted = null;
    this.scale = source.scale ?? this.#whole.image.naturalWidth / view.width;
    this.element.replaceChildren(...parts.map((part) => part.image));
    this.redraw();
  }

  async refine(view) {
    const source = this.#source;
    const part = this.#whole && source && this.#finerPart(view, this.#whole);
    if (!part || part.address === this.#detail?.address || part.address === this.#wanted) return;
    this.#wanted = part.address;
    await Side.#load(part);
    if (this.#source !== source || this.#wanted !== part.address) return;
    this.#wanted = null;
    this.#detail = part;
    this.element.replaceChildren(this.#whole.image, part.image);
    this.redraw();
  }

  draw(place, zoom) {
    for (const part of [this.#whole, this.#detail]) if (part) place(part.image, part.box);
    this.element.classList.toggle("magnified", zoom >= VISIBLE_PIXEL);
  }

  #finerPart(view, whole) {
    if (this.#source.address) return null;
    const part = this.#part(view.visible, view.zoom);
    return part.shrink < whole.shrink ? part : null;
  }

  /** What to fetch for a box at a zoom. It is snapped to a grid, so a small move needs nothing new. */
  #part([x, y, width, height], zoom) {
    const { scale, size, fetch } = this.#source;
    const shrink = 2 ** Math.max(0, Math.floor(Math.log2(scale / (zoom * devicePixelRatio))));
    const step = 128 * shrink;
    const span = (start, length, limit) => {
      const first = clamp(Math.floor((start * scale) / step) * step, 0, limit - 1);
      return [first, clamp(Math.ceil(((start + length) * scale) / step) * step, first + 1, limit) - first];
    };
    const [[left, across], [top, down]] = [span(x, width, size[0]), span(y, height, size[1])];
    const area = [left, top, across, down];
    const address = fetch(area, Math.ceil(Math.max(across, down) / shrink));
    return { box: area.map((value) => value / scale), shrink, address };
  }

  static async #load(part) {
    part.image = Object.assign(new Image(), { src: part.address, alt: "", draggable: false });
    await part.image.decode();
  }
}

export class Comparison {
  #width = 1;
  #height = 1;
  /** Screen pixels to an input pixel, or null while the whole picture is fitted. */
  #zoom = null;
  #centre = [0, 0];
  #split = 50;
  #marks = [];
  #pointers = new Map();
  #drawing = null;
  #resting = 0;

  /** In a scrolling page, the wheel and a swipe scroll that page until the picture is zoomed. */
  constructor(root, { inScrollingPage = false, label = "Picture" } = {}) {
    this.root = root;
    this.inScrollingPage = inScrollingPage;
    root.replaceChildren();
    this.sides = {};
    for (const name of ["after", "before"])
      this.sides[name] = new Side(make("div", `side ${name}`, root), () => this.#draw());
    this.surface = make("div", "surface", root, {
      tabindex: 0,
      role: "application",
      "aria-label": `${label}. Arrow keys move it, plus and minus zoom, and 0 shows all of it.`,
    });
    this.markLayer = make("div", "marks", root);
    this.sketch = make("div", "sketch", root, { hidden: "" });
    this.#addDivider();
    this.#addZoomButtons();
    this.#listenToPointers();
    this.surface.addEventListener("keydown", (event) => this.#onKey(event));
    new ResizeObserver(() => this.#draw()).observe(root);
  }

  /** Starts on another input, with nothing shown. */
  reset(width, height) {
    this.stopDrawing();
    [this.#width, this.#height, this.#zoom] = [width, height, null];
    for (const side of Object.values(this.sides)) side.clear();
    this.mark([]);
  }

  /**
   * `source` is either the `address` of the whole picture; or its `size` and `scale`, with
   * `fetch(area, longestSide)` to give the address of a part.
   */
  show(side, source) {
    return this.sides[side].show(source, this.#view());
  }

  clear(side) {
    this.sides[side].clear();
    this.#draw();
  }

  /** Lays each `element` over its `box`. */
  mark(marks) {
    this.#marks = marks;
    this.markLayer.replaceChildren(...marks.map(({ element }) => element));
    this.#draw();
  }

  /** The divider goes through the middle of the box. */
  zoomTo([x, y, width, height]) {
    const room = this.root.getBoundingClientRect();
    this.#zoom = 0.85 * Math.min(room.width / width, room.height / height);
    this.#centre = [x + width / 2, y + height / 2];
    const { zoom, visible } = this.#view();
    this.#divideAt((100 * (x + width / 2 - visible[0]) * zoom) / room.width);
    this.#draw();
  }

  fit() {
    this.#zoom = null;
    this.#draw();
  }

  /** Gives the box that is dragged out or framed by keyboard, or null if that is called off. */
  drawBox() {
    this.stopDrawing();
    this.root.classList.add("drawing");
    this.surface.focus({ preventScroll: true });
    return new Promise((resolve) => {
      this.#drawing = { resolve };
      this.#draw();
    });
  }

  stopDrawing(box = null) {
    this.#drawing?.resolve(box);
    this.#drawing = null;
    this.root.classList.remove("drawing");
    this.#draw();
  }

  #view() {
    const [across, down] = [this.root.clientWidth || 1, this.root.clientHeight || 1];
    const fit = Math.min(across / this.#width, down / this.#height);
    const { scale } = this.sides.after;
    const limits = [Math.min(fit, scale), Math.max(fit, LARGEST_PIXEL * scale)];
    const zoom = clamp(this.#zoom ?? fit, ...limits);
    const [width, height] = [across / zoom, down / zoom];
    const start = (middle, seen, length) =>
      seen >= length ? (length - seen) / 2 : clamp(middle - seen / 2, 0, length - seen);
    const x = start(this.#centre[0], width, this.#width);
    const y = start(this.#centre[1], height, this.#height);
    return { width: this.#width, height: this.#height, fit, limits, zoom, visible: [x, y, width, height] };
  }

  #draw() {
    const view = this.#view();
    const { zoom, visible } = view;
    const place = ({ style }, [x, y, width, height]) => {
      style.left = `${(x - visible[0]) * zoom}px`;
      style.top = `${(y - visible[1]) * zoom}px`;
      style.width = `${width * zoom}px`;
      style.height = `${height * zoom}px`;
    };
    const { before, after } = this.sides;
    // Both sides turn to squares together, so that neither is flattered.
    const ofResult = zoom / (after.isShown ? after : before).scale;
    before.draw(place, ofResult);
    after.draw(place, ofResult);
    for (const { element, box } of this.#marks) place(element, box);
    const sketched = this.#drawing && (this.#drawing.box ?? (this.#drawing.byKeys && this.#middleBox()));
    this.sketch.hidden = !sketched;
    if (sketched) place(this.sketch, sketched);
    this.root.classList.toggle("divided", before.isShown && after.isShown);
    const scrolls = this.inScrollingPage && zoom <= view.fit && !this.#drawing;
    this.surface.style.touchAction = scrolls ? "pan-y" : "none";
    this.actualSize.textContent = `${Math.round(100 * ofResult)}%`;

    clearTimeout(this.#resting);
    this.#resting = setTimeout(() => {
      // If a part cannot be had, the coarser picture stays.
      for (const side of [before, after]) side.refine(this.#view()).catch(() => {});
    }, REST_MS);
  }

  /** Zooms by `factor` and moves by screen pixels, keeping the point `anchor` where it is. */
  #move({ factor = 1, by = [0, 0], anchor }) {
    const { zoom, fit, limits, visible: [x, y, width, height] } = this.#view();
    const middle = [x + width / 2, y + height / 2];
    const next = clamp(zoom * factor, ...limits);
    const fixed = anchor ?? middle;
    this.#centre = middle.map((value, i) => fixed[i] + ((value - fixed[i]) * zoom - by[i]) / next);
    this.#zoom = next === fit ? null : next;
    this.#draw();
  }

  #pointOf({ clientX, clientY }) {
    const { left, top } = this.root.getBoundingClientRect();
    const { zoom, visible } = this.#view();
    return [visible[0] + (clientX - left) / zoom, visible[1] + (clientY - top) / zoom];
  }

  /** The whole pixels between two corners, as far as the picture has them. */
  #boxBetween(one, other) {
    const [[x, width], [y, height]] = [this.#width, this.#height].map((limit, i) => {
      const [from, to] = [one[i], other[i]].map((value) => clamp(Math.round(value), 0, limit));
      return [Math.min(from, to), Math.abs(to - from)];
    });
    return [x, y, width, height];
  }

  #middleBox() {
    const [x, y, width, height] = this.#view().visible;
    const half = Math.min(width, height) / 5;
    const [across, down] = this.#drawing.aim ?? [x + width / 2, y + height / 2];
    return this.#boxBetween([across - 0.8 * half, down - half], [across + 0.8 * half, down + half]);
  }

  #finishBox(box) {
    if (box[2] > 1 && box[3] > 1) return this.stopDrawing(box);
    this.#drawing.box = null;
    return this.#draw();
  }

  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = event.shiftKey ? KEY_PAN / 6 : KEY_PAN;
    const by = { ArrowLeft: [step, 0], ArrowRight: [-step, 0], ArrowUp: [0, step], ArrowDown: [0, -step] }[event.key];
    const factor = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP }[event.key];
    const drawing = this.#drawing;
    if (drawing && event.key === "Escape") {
      this.stopDrawing();
    } else if (event.key === "0") {
      this.fit();
    } else if (drawing?.byKeys && event.key === "Enter") {
      this.#finishBox(this.#middleBox());
    } else if (drawing && (by || factor !== undefined || event.key === "Enter")) {
      this.#aim(by ?? [0, 0], factor ?? 1);
    } else if (by || factor !== undefined) {
      this.#move({ by, factor });
    } else {
      return;
    }
    event.preventDefault();
  }

  /** The keys move a frame of fixed size on the screen, and the view follows it. */
  #aim(by, factor) {
    const { zoom, visible: [x, y, width, height] } = this.#view();
    const from = this.#drawing.aim ?? [x + width / 2, y + height / 2];
    const limits = [this.#width, this.#height];
    this.#centre = from.map((value, i) => clamp(value - by[i] / zoom, 0, limits[i]));
    this.#zoom = zoom * factor;
    Object.assign(this.#drawing, { byKeys: true, aim: this.#centre });
    this.#draw();
  }

  #listenToPointers() {
    const { surface } = this;
    surface.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      surface.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
      if (this.#drawing) this.#drawing.from = this.#pointOf(event);
    });
    surface.addEventListener("pointermove", (event) => this.#onDrag(event));
    for (const end of ["pointerup", "pointercancel"]) {
      surface.addEventListener(end, (event) => {
        this.#pointers.delete(event.pointerId);
        if (this.#drawing?.box) this.#finishBox(this.#drawing.box);
      });
    }
    surface.addEventListener("dblclick", (event) => this.#move({ factor: 2, anchor: this.#pointOf(event) }));
    const onWheel = (event) => {
      const { zoom, fit } = this.#view();
      if (this.inScrollingPage && !event.ctrlKey && zoom <= fit) return;
      event.preventDefault();
      // A pinch on a touchpad comes as a wheel with Ctrl, in much smaller steps.
      const steps = clamp(-event.deltaY / (event.ctrlKey ? 25 : 100), -1, 1);
      this.#move({ factor: ZOOM_STEP ** steps, anchor: this.#pointOf(event) });
    };
    this.root.addEventListener("wheel", onWheel, { passive: false });
  }

  #onDrag(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return;
    this.#pointers.set(event.pointerId, event);
    const other = [...this.#pointers.values()].find(({ pointerId }) => pointerId !== event.pointerId);
    if (other) {
      const gap = ({ clientX, clientY }) => Math.hypot(clientX - other.clientX, clientY - other.clientY) || 1;
      this.#move({ factor: gap(event) / gap(last), anchor: this.#pointOf(other) });
    } else if (this.#drawing?.from) {
      this.#drawing.box = this.#boxBetween(this.#drawing.from, this.#pointOf(event));
      this.#draw();
    } else {
      this.#move({ by: [event.clientX - last.clientX, event.clientY - last.clientY] });
    }
  }

  #divideAt(percent) {
    this.#split = clamp(percent, 0, 100);
    this.root.style.setProperty("--split", `${this.#split}%`);
    this.divider.setAttribute("aria-valuenow", Math.round(this.#split));
  }

  #addDivider() {
    make("div", "tag before", this.root).textContent = "Before";
    make("div", "tag after", this.root).textContent = "After";
    const divider = make("div", "divider", this.root, {
      tabindex: 0,
      role: "slider",
      "aria-label": "Divider between before and after",
    });
    this.divider = divider;
    this.#divideAt(this.#split);
    divider.addEventListener("pointerdown", (event) => divider.setPointerCapture(event.pointerId));
    divider.addEventListener("pointermove", (event) => {
      const { left, width } = this.root.getBoundingClientRect();
      if (divider.hasPointerCapture(event.pointerId)) this.#divideAt((100 * (event.clientX - left)) / width);
    });
    divider.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -5, ArrowDown: -5, ArrowRight: 5, ArrowUp: 5, Home: -100, End: 100 }[event.key];
      if (step === undefined) return;
      event.preventDefault();
      this.#divideAt(this.#split + step);
    });
  }

  #addZoomButtons() {
    const bar = make("div", "zoom", this.root, { role: "group", "aria-label": "Zoom" });
    const add = (text, label, act) => {
      const button = make("button", "", bar, { type: "button", "aria-label": label, title: label });
      button.textContent = text;
      button.addEventListener("click", act);
      return button;
    };
    add("−", "Zoom out", () => this.#move({ factor: 1 / ZOOM_STEP }));
    this.actualSize = add("", "Actual size", () =>
      this.#move({ factor: this.sides.after.scale / this.#view().zoom }),
    );
    add("+", "Zoom in", () => this.#move({ factor: ZOOM_STEP }));
    add("Fit", "Fit the whole picture", () => this.fit());
  }
}
