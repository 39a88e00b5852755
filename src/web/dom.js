export const byId = (id) => document.getElementById(id);

/** Strings among the children become text, never markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The server's messages start in lower case, and end without a full stop. */
export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

/** A screen reader speaks a live region again whenever it is written, even with the same words. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

const TOAST_MS = 6000;
let toastTimer = 0;

/** What `stays` is there until it is dismissed. */
export function tell(text, { isError = false, stays = isError } = {}) {
  byId("spoken").textContent = byId("toast-text").textContent = text;
  byId("toast-text").className = isError ? "error" : "";
  byId("toast").hidden = false;
  clearTimeout(toastTimer);
  if (!stays) toastTimer = setTimeout(dismiss, TOAST_MS);
}

export function dismiss() {
  byId("toast").hidden = true;
}

/** A button's action, which cannot be started twice at once. */
export function action(work) {
  let busy = false;
  return async () => {
    if (busy) return;
    busy = true;
    try {
      await work();
    } finally {
      busy = false;
    }
  };
}
