// The only way to the server. docs/api.md describes each call.

const token = new URLSearchParams(location.search).get("token") ?? "";

/** Tells of "lost" when the server does not answer, or no longer knows this page. */
export const connection = new EventTarget();

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return `/api/${path}?${new URLSearchParams([...given, ["token", token]])}`;
}

function lost(status) {
  connection.dispatchEvent(new CustomEvent("lost", { detail: status }));
  return new ApiError("facesr does not answer", status);
}

/** A server that stops can cut a body short. */
function jsonOf(response, signal) {
  return response.json().catch(() => {
    signal?.throwIfAborted();
    throw lost(0);
  });
}

export async function request(method, path, { query, body, signal } = {}) {
  let response;
  try {
    response = await fetch(address(path, query), { method, body, signal });
  } catch {
    signal?.throwIfAborted();
    // A file that cannot be read, or is refused while it is sent, fails just as a dead server does.
    if (!(body instanceof Blob)) throw lost(0);
    await request("GET", "info");
    throw new ApiError("it could not be read; if it is a folder, choose the files in it", 0);
  }
  if (response.status === 401) throw lost(response.status);
  if (!response.ok) throw new ApiError((await jsonOf(response, signal)).error, response.status);
  return response;
}

export async function call(method, path, options) {
  return jsonOf(await request(method, path, options), options?.signal);
}

export async function sample() {
  try {
    return new File([await (await fetch("sample.png")).blob()], "sample.png");
  } catch {
    throw lost(0);
  }
}

/** For `Comparison.show`. */
export function pixelsOf(path, { width, height }, scale) {
  return {
    size: [width, height],
    scale,
    fetch: (area, side) => address(`${path}/pixels`, { area: area.join(), side }),
  };
}

export function download(path, query) {
  Object.assign(document.createElement("a"), { href: address(path, query), download: "" }).click();
}
