// One entry of the history as a row: its picture, what happened, when, and a place for buttons that act on it.

import { button, element, setPill, setText } from "../base/dom.js";
import { clock, duration, joined, timeOfDay, whose } from "../base/words.js";
import { chip } from "./targets.js";
import { thumbnail } from "./thumbnails.js";

export const titleOf = (entry) => joined(entry.name, entry.zone, entry.direction);

/** `open(entry)` plays it. `actions` are pairs of a button's text and what it does with the entry. */
export function createRow(entry, open, actions) {
  const row = element("li", `entry ${entry.kind}`);
  const name = element("span", "name stacked", element("span", ""), element("small", ""));
  const when = element("span", "when", element("time", ""), element("span", "pill"));
  const isOfTarget = !["outage", "problem"].includes(entry.kind);
  const sign = element("span", "sign", isOfTarget ? chip(entry.target) : "!");
  if (isOfTarget && entry.pictured) sign.prepend(thumbnail(entry));
  const buttons = actions.map(([text, act]) => button("", () => act(row.entry), text));
  row.append(
    button("row", () => open(row.entry), sign, name, when),
    element("span", "actions", ...buttons),
  );
  return row;
}

export function updateRow(row, entry) {
  if (row.entry && row.entry.target !== entry.target) row.querySelector(".chip").replaceWith(chip(entry.target));
  row.entry = entry;
  const [title, detail] = row.querySelector(".name").children;
  setText(title, titleOf(entry));
  setText(detail, detailOf(entry));
  setText(row.querySelector("time"), entry.wall ? timeOfDay(entry.wall) : clock(entry.time));
  setPill(row.querySelector(".pill"), changeOf(entry), entry.change ?? "");
  row.classList.toggle("struck", Boolean(entry.isRemoved) || entry.change === "gone");
  row.lastChild.inert = Boolean(entry.isRemoved);
}

function detailOf(entry) {
  if (entry.isRemoved) return "taken back";
  const seconds = entry.lasted_s ?? (entry.end ?? entry.time) - (entry.start ?? entry.time);
  const length = seconds >= 1 && duration(Math.round(seconds));
  return joined(
    entry.kind === "mark" ? `marked for ${whose(entry.target)}` : entry.class,
    length && (entry.ongoing ? `${length} so far` : length),
    entry.muted && "muted",
    entry.detail,
  );
}

function changeOf({ change = "", shift_s: shift }) {
  return shift ? `${Math.abs(shift).toFixed(2)} s ${change}` : change;
}
