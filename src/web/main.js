import { ApiError, call, connection, download } from "./api.js";
import { ClipView } from "./clip_view.js";
import { action, byId, counted, dismiss, sentence, setText, tell } from "./dom.js";
import { entryFor } from "./file_list.js";
import { listenForFiles } from "./intake.js";
import { Item } from "./item.js";
import { PictureView } from "./picture_view.js";
import { SettingsPanel, saving } from "./settings.js";

/** Tells a server that stops when idle that the page is still open. */
const HEARTBEAT_MS = 30_000;

/** The files on the page, and which of them is on show. */
class Page {
  /** Each item, and its entry in the list. */
  #entries = new Map();
  #chosen = null;
  #view = null;
  /** Files are begun one at a time, so a change to the one on show never waits behind a crowd. */
  #queue = Promise.resolve();

  constructor(info) {
    this.pictureView = new PictureView();
    this.clipView = new ClipView();
    this.settings = new SettingsPanel(info.methods, (name) => this.#view.changeSettings(name));
    byId("clips-too").hidden = !info.video;
    byId("no-clips").hidden = info.video;
    byId("pending-remove").onclick = () => this.#remove(this.#chosen);
    byId("use-page").onclick = () => byId("page").reportValidity() && this.#chosen.begin(byId("page").value);
    byId("save-all").onclick = action(() => this.#saveAll());
  }

  add(items) {
    for (const item of items) {
      const entry = entryFor(item, { choose: () => this.#choose(item), remove: () => this.#remove(item) });
      this.#entries.set(item, entry);
      byId("files").append(entry);
      item.addEventListener("change", () => this.#update(item));
      this.#queue = this.#queue.then(() => item.error ?? item.begin());
    }
    if (items.length > 0 || !this.#chosen) this.#choose(items[0] ?? null);
  }

  #choose(item) {
    this.#view?.open(null);
    this.#view = null;
    this.#chosen = item;
    for (const [other, entry] of this.#entries) entry.firstChild.ariaCurrent = String(other === item);
    byId("welcome").hidden = item !== null;
    byId("desk").hidden = byId("add").hidden = item === null;
    document.title = item ? `${item.name} – facesr` : "facesr";
    // It need not wait for its turn.
    if (item && !item.error) item.begin();
    this.#update(item);
  }

  #update(item) {
    byId("save-all").hidden = this.#entries.size < 2;
    byId("save-all").disabled = this.#results().length === 0;
    if (!item || item !== this.#chosen) return;
    byId("work").hidden = !item.file;
    byId("pending").hidden = Boolean(item.file);
    if (!item.file) {
      this.#showPending(item);
    } else if (this.#view) {
      this.#view.update();
    } else {
      this.settings.open(item);
      this.#view = item.isClip ? this.clipView : this.pictureView;
      this.#view.open(item);
    }
  }

  #showPending({ name, error }) {
    byId("pending-name").textContent = name;
    const asksForPage = error?.includes("--page") || error?.startsWith("it has no page");
    // The page has a field in place of the option.
    const cause = asksForPage ? error.replace(/; .*--page.*/, "") : error;
    setText(byId("pending-text"), error ? sentence(cause) : "Reading…");
    byId("pending-text").className = error && !asksForPage ? "error" : "";
    byId("pending-progress").hidden = Boolean(error);
    byId("page-choice").hidden = !asksForPage;
    byId("pending-remove").textContent = error ? "Remove" : "Cancel";
  }

  async #remove(item) {
    const items = [...this.#entries.keys()];
    const place = items.indexOf(item);
    const neighbour = items[place + 1] ?? items[place - 1] ?? null;
    this.#entries.get(item).remove();
    this.#entries.delete(item);
    if (item === this.#chosen) this.#choose(neighbour);
    else this.#update(null);
    (neighbour ? this.#entries.get(neighbour).firstChild : byId("choose")).focus();
    await item.remove();
  }

  #results() {
    return [...this.#entries.keys()].filter((item) => item.result);
  }

  async #saveAll() {
    tell("Waiting for the last pictures…", { stays: true });
    await this.#queue;
    await Promise.all([...this.#entries.keys()].map((item) => item.job?.ended));
    const query = saving();
    const items = this.#results();
    const saved = [];
    const remarks = new Set();
    for (const item of items) {
      tell(`Writing ${saved.length + 1} of ${items.length}…`, { stays: true });
      try {
        const job = item.result;
        const { notes } = await call("POST", `${job.path}/file`, { query });
        saved.push(job.now.id);
        for (const note of notes) remarks.add(sentence(note));
      } catch (error) {
        remarks.add(`${item.name}: ${error.message}.`);
      }
    }
    const left = this.#entries.size - saved.length;
    if (left > 0) remarks.add(`${counted(left, "file")} had no result to save.`);
    if (saved.length > 0) download("archive", { ...query, jobs: saved.join() });
    const summary = saved.length > 0 ? `Saved ${counted(saved.length, "result")} in facesr.zip.` : "Nothing was saved.";
    tell([summary, ...remarks].join(" "), { stays: remarks.size > 0 });
  }
}

function showTheEnd(title, text) {
  if (!byId("gone").hidden) return;
  document.body.classList.add("ended");
  byId("gone-title").textContent = title;
  byId("gone-text").textContent = text;
  byId("gone").hidden = false;
  dismiss();
}

const showStopped = () => showTheEnd("facesr has stopped", "Its temporary copies are deleted. You can close this tab.");
// Other calls may fail before the answer to this one comes.
let quitting = false;

async function quit() {
  byId("confirm-quit").close();
  quitting = true;
  await call("POST", "quit");
  showStopped();
}

async function start() {
  connection.addEventListener("lost", ({ detail: status }) => {
    if (status === 401)
      showTheEnd("This address is not valid", "Use the whole address that “facesr serve” printed this time.");
    else if (quitting) showStopped();
    else showTheEnd("facesr is not running", "Start it again, and use the page that it opens.");
  });
  addEventListener("unhandledrejection", (event) => {
    const { reason } = event;
    if (reason instanceof ApiError) event.preventDefault();
    if (byId("gone").hidden) tell(sentence(reason.message), { isError: true });
  });
  byId("toast-close").onclick = dismiss;
  byId("quit").onclick = () => (byId("desk").hidden ? quit() : byId("confirm-quit").showModal());
  byId("stay").onclick = () => byId("confirm-quit").close();
  byId("really-quit").onclick = quit;

  const [info, files, jobs] = await Promise.all(["info", "files", "jobs"].map((path) => call("GET", path)));
  const page = new Page(info);
  page.add(files.map((file) => Item.restored(file, jobs.filter((job) => job.request.file === file.id))));
  listenForFiles((given) => page.add(given.map((file) => new Item(file.name, file))));
  setInterval(() => call("GET", "info"), HEARTBEAT_MS);
}

start();
