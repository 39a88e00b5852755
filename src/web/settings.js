import { byId, element, setText, tell } from "./dom.js";

const SCALES = [1, 2, 3, 4, 6, 8];

/** The panel beside a picture or clip. */
export class SettingsPanel {
  #item = null;

  constructor(methods, onChange) {
    this.methods = methods.filter((method) => !method.needs_training);
    this.fields = byId("settings").elements;
    this.fields.method.append(...this.methods.map(({ name }) => element("option", {}, name)));
    byId("scales").append(
      ...SCALES.map((value) =>
        element("label", {}, element("input", { type: "radio", name: "scale", value }), `${value}×`),
      ),
    );
    byId("settings").addEventListener("input", () => this.#describe());
    byId("settings").addEventListener("change", (event) => {
      Object.assign(this.#item.settings, this.#chosen());
      onChange(event.target.name);
    });
    byId("copy").onclick = async () => {
      await navigator.clipboard.writeText(byId("command").textContent);
      tell("The command is copied.");
    };
  }

  open(item) {
    this.#item = item;
    const { scale, method, strength, levels, deinterlace } = item.settings;
    const { fields } = this;
    fields.scale.value = scale;
    fields.method.value = method;
    fields.strength.value = 100 * strength;
    fields.levels.checked = levels;
    fields.deinterlace.checked = deinterlace;
    byId("name").textContent = item.name;
    byId("work").classList.toggle("clip", item.isClip);
    this.#describe();
  }

  #chosen() {
    const { scale, method, strength, levels, deinterlace } = this.fields;
    return {
      scale: Number(scale.value),
      method: method.value,
      strength: strength.value / 100,
      levels: levels.checked,
      deinterlace: deinterlace.checked,
    };
  }

  #describe() {
    const { scale, method } = this.#chosen();
    const { width, height } = this.#item.file;
    const change = scale === 1 ? ", restored at its own size" : ` becomes ${width * scale} × ${height * scale}`;
    byId("size").textContent = `${width} × ${height}${change}`;
    const { summary, synthesises } = this.methods.find(({ name }) => name === method);
    byId("method-summary").textContent = summary;
    byId("synthesised").hidden = !synthesises;
    byId("strength-shown").textContent = `${this.fields.strength.value}%`;
  }
}

/** The query that saves a picture as the panel says. */
export function saving() {
  const { format, keep } = byId("saving").elements;
  return { format: format.value, keep_metadata: keep.checked };
}

export function showCommand(command) {
  byId("command-box").hidden = !command;
  setText(byId("command"), command ?? "");
}
