import { ApiError, call } from "./api.js";
import { Job } from "./job.js";

/** Going back to one of this many earlier settings takes no work. */
const KEPT_RESULTS = 3;

/** One file that the user gave, with its settings and jobs. It tells of each "change". */
export class Item extends EventTarget {
  /** The server's description, once it has the file. */
  file = null;
  error = null;
  settings = null;
  /** A picture's latest job, and the latest that was done. */
  job = null;
  shown = null;
  /** A clip's. */
  tracking = null;
  enlarging = null;
  fusions = [];
  isRemoved = false;
  #results = [];
  #reading = null;

  constructor(name, blob = null) {
    super();
    this.name = name;
    this.blob = blob;
  }

  /** A file that the server held before this page was loaded, with the jobs on it. */
  static restored(file, jobs) {
    const item = new Item(file.name);
    item.#adopt(file);
    for (const known of jobs) {
      const job = item.start(known.request, known);
      const { command = "upscale", ...options } = known.request;
      if (command === "detect" && item.isClip) {
        item.tracking = job;
      } else if (command === "upscale") {
        for (const name of Object.keys(item.settings)) if (name in options) item.settings[name] = options[name];
        if (item.isClip) item.enlarging = job;
        else item.#results.push(job);
      } else {
        job.ended.then(() => job.discard());
      }
    }
    return item;
  }

  get isClip() {
    return this.file?.kind === "clip";
  }

  get isReading() {
    return this.#reading !== null;
  }

  /** What "Save all" would save. */
  get result() {
    const job = this.isClip ? this.enlarging : this.shown;
    return job?.isDone ? job : null;
  }

  /** Sends the file if need be, and starts on it. Resolves when the next file may have its turn. */
  async begin(page) {
    if (!this.file && !this.isRemoved && !this.isReading) await this.#upload(page);
    if (!this.file || this.isRemoved) return;
    if (this.isClip && !this.tracking) this.track();
    if (!this.isClip && !this.job) await this.render().ended;
  }

  /** Enlarges a picture with its settings, unless that result is still there. */
  render() {
    const { scale, method, strength, levels, boxes } = this.settings;
    const request = { file: this.file.id, scale, method, strength, levels, boxes };
    const isWanted = (job) => JSON.stringify(job.request) === JSON.stringify(request);
    const usable = this.#results.filter((job) => job.isDone || (job.isWorking && isWanted(job)));
    this.job = usable.find(isWanted) ?? this.start(request);
    const others = usable.filter((job) => job !== this.job && job !== this.shown).slice(1 - KEPT_RESULTS);
    const kept = new Set([...others, this.shown ?? this.job, this.job]);
    for (const job of this.#results) if (!kept.has(job)) job.discard();
    this.#results = [...kept];
    this.#changed();
    return this.job;
  }

  track() {
    this.tracking?.discard();
    this.tracking = this.start({ command: "detect", deinterlace: this.settings.deinterlace });
    this.#changed();
  }

  start(options, known) {
    const job = new Job({ file: this.file.id, ...options }, known);
    job.addEventListener("change", () => this.#changed());
    return job;
  }

  async remove() {
    this.isRemoved = true;
    this.#reading?.abort();
    if (this.file) await call("DELETE", `files/${this.file.id}`);
  }

  #adopt(file) {
    this.file = file;
    this.settings = { scale: file.scale, method: "net", strength: 1, levels: false, boxes: null, deinterlace: false };
  }

  async #upload(page) {
    this.#reading = new AbortController();
    this.error = null;
    this.#changed();
    try {
      const { limits, used } = await call("GET", "info");
      if (this.blob.size > limits.bytes - used.bytes)
        throw new ApiError("there is no room for it; remove some files, or use the command line", 413);
      const query = { name: this.name, page };
      this.#adopt(await call("POST", "files", { query, body: this.blob, signal: this.#reading.signal }));
    } catch (error) {
      if (!this.isRemoved) this.error = error.message;
    }
    this.#reading = null;
    this.#changed();
  }

  #changed() {
    if (this.job?.isDone) this.shown = this.job;
    this.dispatchEvent(new Event("change"));
  }
}
