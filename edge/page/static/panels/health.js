// The word in the header for how things stand, and the message over the picture when it cannot be trusted.

import { $, setPill, setText } from "../base/dom.js";

/** `veil` is { title, text, command }, or null. */
export function showHealth({ word, tone = "", veil = null }) {
  setPill($("link"), word, tone);
  $("veil").hidden = !veil;
  const [title, text, command] = $("veil").children;
  setText(title, veil?.title ?? "");
  setText(text, veil?.text ?? "");
  setText(command, veil?.command ?? "");
}

/** For when the server has refused the page's secret. */
export const LOCKED_OUT = {
  word: "Locked out",
  tone: "bad",
  veil: { title: "This address has been replaced", text: "The new one is given by", command: "edgetrack ctl status" },
};
