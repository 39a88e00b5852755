import { address } from "./api.js";
import { counted, element, setText } from "./dom.js";

const THUMBNAIL_SIDE = 200;

function stateOf(item) {
  if (item.error) return "Not read";
  const job = item.isClip ? item.tracking : item.job;
  if (!job) return item.isReading ? "Reading…" : "Waiting…";
  if (job.isDone) return counted(job.now.faces.length, item.isClip ? "track" : "face");
  return { queued: "Waiting…", running: "Working…", failed: "Failed", cancelled: "Cancelled" }[job.now.state];
}

/** A file's entry in the list, which keeps itself up to date. */
export function entryFor(item, { choose, remove }) {
  const thumbnail = element("span", { className: "thumbnail" });
  const state = element("span");
  const button = element(
    "button",
    { className: "choose", title: item.name, onclick: choose },
    thumbnail,
    element("span", {}, item.name),
    state,
  );
  const update = () => {
    setText(state, stateOf(item));
    state.className = item.error || item.job?.now.state === "failed" ? "hint error" : "hint";
    if (!item.file || thumbnail.firstChild) return;
    const src = address(`files/${item.file.id}/pixels`, { side: THUMBNAIL_SIDE });
    thumbnail.append(element("img", { loading: "lazy", alt: "", draggable: false, src }));
  };
  item.addEventListener("change", update);
  update();
  const cross = element("button", { className: "remove", ariaLabel: `Remove ${item.name}`, onclick: remove }, "×");
  return element("li", {}, button, cross);
}
