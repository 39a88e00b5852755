import { address } from "./api.js";
import { action, byId } from "./dom.js";
import { StatusLine } from "./job.js";
import { showCommand } from "./settings.js";

/** A range holds the frames that begin in it, and times are given to the millisecond. */
const JUST_AFTER = 0.002;

/** Enlarges a range of a clip, plays it and saves it. */
export class RangeView {
  #item = null;

  /** `secondsShown` gives the time of the frame that is on show. */
  constructor(secondsShown) {
    this.fields = byId("saving").elements;
    this.status = new StatusLine(byId("enlarge-status"), {
      doing: "Enlarging",
      cancel: () => this.#item.enlarging.discard(),
      retry: () => this.#enlarge(),
    });
    byId("start-here").onclick = () => (this.fields.start.value = secondsShown());
    byId("end-here").onclick = () => (this.fields.end.value = (secondsShown() + JUST_AFTER).toFixed(3));
    byId("enlarge").onclick = () => this.#enlarge();
    byId("save-clip").onclick = action(async () => showCommand((await this.#item.enlarging.save()).command));
    // Browsers play only some of what can be saved.
    byId("enlarged").onloadedmetadata = () => (byId("enlarged").hidden = false);
  }

  open(item) {
    this.#item = item;
    for (const name of ["start", "end"]) this.fields[name].value = item?.enlarging?.request[name] ?? "";
    this.update();
  }

  update() {
    const job = this.#item?.enlarging;
    this.status.show(job);
    byId("save-clip").hidden = !job?.isDone;
    const video = byId("enlarged");
    const src = job?.isDone ? address(`${job.path}/file`) : null;
    if (video.getAttribute("src") === src) return;
    video.hidden = true;
    if (src) {
      video.src = src;
      showCommand(job.now.command);
    } else {
      video.removeAttribute("src");
      video.load();
    }
  }

  #enlarge() {
    if (!byId("saving").reportValidity()) return;
    const item = this.#item;
    const { start, end, container, keep } = this.fields;
    const seconds = ({ value }) => (value === "" ? null : Number(value));
    item.enlarging?.discard();
    item.enlarging = item.start({
      ...item.settings,
      start: seconds(start),
      end: seconds(end),
      format: container.value,
      keep_metadata: keep.checked,
    });
    this.update();
  }
}
