// What every part of the page uses. Text from the board only ever becomes a text node, never markup.

const COLOURS = ["#34d399", "#38bdf8", "#facc15", "#c084fc", "#fb923c", "#f472b6", "#a3e635", "#818cf8"];
const TOAST_MS = 4000;

export const $ = (id) => document.getElementById(id);
export const colourOf = (id) => COLOURS[(id + COLOURS.length - 1) % COLOURS.length];
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

/** Seconds as m:ss or h:mm:ss. */
export function clock(seconds, decimals = 1) {
  const [whole, fraction] = Math.max(seconds, 0).toFixed(decimals).split(".");
  const two = (value) => String(Math.floor(value) % 60).padStart(2, "0");
  const minutes = whole < 3600 ? Math.floor(whole / 60) : `${Math.floor(whole / 3600)}:${two(whole / 60)}`;
  return `${minutes}:${two(whole)}${fraction ? `.${fraction}` : ""}`;
}

/** Asks the server, which answers with a line of JSON and then perhaps a JPEG. A refusal throws its reason. */
export async function ask(path, body) {
  const request = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await fetch(path, { ...request, signal: AbortSignal.timeout(body ? 60000 : 10000) });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { refused: true });
  const bytes = new Uint8Array(await response.arrayBuffer());
  const end = bytes.indexOf(10);
  const answer = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  if (end + 1 < bytes.length) answer.picture = await createImageBitmap(new Blob([bytes.subarray(end + 1)]));
  return answer;
}

/** Sends what the person asked for, and tells them if it failed. */
export async function send(path, body) {
  try {
    return await ask(path, body);
  } catch (error) {
    toast(error.refused ? error.message : "There was no answer.", "bad");
    return null;
  }
}

let toastTimer;
export function toast(text, tone = "") {
  Object.assign($("toast"), { textContent: text, className: tone, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), TOAST_MS);
}

export function showLink(text, tone = "") {
  if ($("link").textContent !== text) Object.assign($("link"), { textContent: text, className: `pill ${tone}` });
  document.body.classList.toggle("offline", tone === "bad");
}

/** Brings a list up to date. Rows that stay are kept, so that a button does not vanish under a finger. */
export function fill(list, items, keyOf, create, update = () => {}) {
  const old = new Map([...list.children].map((row) => [row.dataset.key, row]));
  const rows = items.map((item) => {
    const key = JSON.stringify(keyOf(item));
    const row = old.get(key) ?? create(item);
    old.delete(key);
    row.dataset.key = key;
    update(row, item);
    return row;
  });
  old.forEach((row) => row.remove());
  rows.forEach((row, index) => list.children[index] === row || list.insertBefore(row, list.children[index] ?? null));
  while (list.children.length > rows.length) list.lastChild.remove();
}

/** A canvas's context, cleared, as sharp as the screen, and measured in CSS pixels. */
export function freshContext(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) });
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return [context, width, height];
}
