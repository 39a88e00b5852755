import { ApiError, call, download } from "./api.js";
import { element, sentence, setText, tell } from "./dom.js";

const WAIT_SECONDS = 30;

/** A job on the server, followed until it ends. It tells of each "change". */
export class Job extends EventTarget {
  /** As the server last described it. */
  now = { state: "queued" };
  #discarded = false;

  /** `known` is the description of a job that the server has already. */
  constructor(request, known) {
    super();
    this.request = request;
    this.ended = this.#follow(known);
  }

  get isDone() {
    return this.now.state === "done";
  }

  get isWorking() {
    return ["queued", "running"].includes(this.now.state);
  }

  get path() {
    return `jobs/${this.now.id}`;
  }

  /** Cancels it, and frees its result. */
  discard() {
    if (this.#discarded) return;
    this.#discarded = true;
    if (this.now.id) this.#remove(this.now.id);
    this.#update({ state: "cancelled" });
  }

  /** Has the file written first, since a failed download would not say why. */
  async save(query = {}) {
    tell("Saving…", { stays: true });
    const file = await call("POST", `${this.path}/file`, { query });
    download(`${this.path}/file`, query);
    tell([`Saved ${file.name}.`, ...file.notes.map(sentence)].join(" "), { stays: file.notes.length > 0 });
    return file;
  }

  #remove(id) {
    // It may have gone with its file.
    call("DELETE", `jobs/${id}`).catch(() => {});
  }

  #update(now) {
    this.now = now;
    this.dispatchEvent(new Event("change"));
  }

  async #follow(known) {
    try {
      let now = await (known ?? call("POST", "jobs", { body: JSON.stringify(this.request) }));
      if (this.#discarded) this.#remove(now.id);
      while (!this.#discarded) {
        this.#update(now);
        if (!this.isWorking) break;
        now = await call("GET", this.path, { query: { wait: WAIT_SECONDS, after: now.revision } });
      }
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (!this.#discarded) this.#update({ ...this.now, state: "failed", error: error.message });
    }
  }
}

/** A line that shows how a job is going, with a button to cancel it or to try again. */
export class StatusLine {
  /** `doing` stands in for the name of the job's stage. */
  constructor(root, { doing, cancel, retry }) {
    this.doing = doing;
    this.text = element("span", { role: "status" });
    this.bar = element("progress", { ariaLabel: "Progress", hidden: true });
    this.cancel = element("button", { type: "button", className: "quiet", hidden: true, onclick: cancel }, "Cancel");
    this.retry = element("button", { type: "button", className: "quiet", hidden: true, onclick: retry }, "Try again");
    root.append(this.text, this.bar, this.cancel, this.retry);
  }

  /** `whenDone` is what to say of a job that is done, or of none. */
  show(job, whenDone = "") {
    const { state, stage, fraction, error, notes = [] } = job?.now ?? { state: "done" };
    const words = {
      queued: () => "Waiting…",
      running: () => `${this.doing ?? sentence(stage ?? "starting").slice(0, -1)}…`,
      done: () => [whenDone, ...notes.map(sentence)].join(" ").trim(),
      failed: () => sentence(error),
      cancelled: () => "Cancelled.",
    };
    setText(this.text, words[state]());
    this.text.className = state === "failed" ? "error" : "";
    const hadFocus = [this.cancel, this.retry].includes(document.activeElement);
    this.bar.hidden = this.cancel.hidden = !job?.isWorking;
    this.retry.hidden = !["failed", "cancelled"].includes(state);
    if (hadFocus) (this.cancel.hidden ? this.retry : this.cancel).focus();
    if (fraction === undefined) this.bar.removeAttribute("value");
    else this.bar.value = fraction;
  }
}
