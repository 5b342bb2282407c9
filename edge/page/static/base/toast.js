// The line under the controls: a hint, or for a while what has just been done, with a way to undo it.

import { $, setText } from "./dom.js";
import { isTyping } from "./taps.js";

const SHOWN_MS = 5000;
const UNDOABLE_MS = 12000;

let timer;
let undoLatest = null;

export const hint = (text) => setText($("hint"), text);
export const tell = (text, undo = null) => show(text, "", undo);
export const complain = (text) => show(text, "bad", null);

export function dismiss() {
  $("toast").hidden = true;
  undoLatest = null;
}

function show(text, tone, undo) {
  $("toast").firstChild.textContent = text;
  $("toast").className = tone;
  $("toast").hidden = false;
  $("undo").hidden = !undo;
  undoLatest = undo;
  clearTimeout(timer);
  timer = setTimeout(dismiss, undo || tone ? UNDOABLE_MS : SHOWN_MS);
}

function undo() {
  const action = undoLatest;
  dismiss();
  action?.();
}

$("undo").onclick = undo;
addEventListener("keydown", (event) => {
  if (!undoLatest || event.key !== "z" || !(event.ctrlKey || event.metaKey) || isTyping(event)) return;
  event.preventDefault();
  undo();
});
