// The ways that files reach the page: a chooser, a drop, a paste and the sample.

import { sample } from "./api.js";
import { byId } from "./dom.js";

/** Every file under a dropped entry, but for hidden ones in folders. */
async function filesUnder(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const children = [];
  // A folder is listed a hundred entries at a time.
  for (let more; (more = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; )
    children.push(...more.filter(({ name }) => !name.startsWith(".")));
  children.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  return (await Promise.all(children.map(filesUnder))).flat();
}

function listenForDrops(take) {
  const cover = byId("drop-cover");
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    cover.hidden = false;
  });
  addEventListener("dragleave", (event) => (cover.hidden = event.relatedTarget === null));
  addEventListener("drop", async (event) => {
    event.preventDefault();
    cover.hidden = true;
    const dropped = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
    const lists = dropped.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesUnder(entry) : [item.getAsFile()];
    });
    take((await Promise.all(lists)).flat());
  });
}

/** `take` is given each lot of files. */
export function listenForFiles(take) {
  const chooser = byId("chooser");
  byId("choose").onclick = byId("add").onclick = () => chooser.click();
  chooser.onchange = () => {
    take([...chooser.files]);
    chooser.value = "";
  };
  byId("sample").onclick = async () => take([await sample()]);
  addEventListener("paste", (event) => take([...event.clipboardData.files]));
  listenForDrops(take);
}
