// The header and the lists beside the picture.

import { $, clamp, clock, colourOf, element, fill } from "./common.js";

/** `actions` holds what the mode allows: drop(target), removeZone(zone), visit(event). */
export function showPanels(view, actions) {
  $("source").textContent = `${view.source} · ${view.size.join("×")}`;
  fill($("problems"), view.problems, (text) => text, (text) => element("li", "", text));
  fill($("alerts"), view.under_way, title, (event) => element("span", "", title(event)));
  fill($("targets"), view.targets, ({ id }) => id, (target) => targetRow(target, actions), (row, target) => updateTarget(row, target, view));
  fill($("zones"), view.zones, ({ name, drawn }) => [name, drawn], (zone) => zoneRow(zone, actions), (row, zone) => setPill(row, zone.state));
  fill($("events"), view.events.toReversed(), (event) => [event.seq, event.time], (event) => eventRow(event, actions), (row, event) => {
    row.lastChild.textContent = actions.visit ? clock(event.time) : ago(view.time - event.time);
  });
}

export function chip(id) {
  const node = element("span", "chip", id ?? "•");
  node.style.setProperty("--colour", id == null ? "var(--dim)" : colourOf(id));
  return node;
}

/** Offers the targets in sight, and leaves the last ones there while none is. */
export function offerTargets(select, targets) {
  if (targets.length) fill(select, targets, ({ id }) => id, ({ id }) => new Option(`#${id}`, id));
}

export function button(text, label, action) {
  const onclick = (event) => (event.stopPropagation(), action());
  return Object.assign(element("button", "", text), { ariaLabel: label, onclick });
}

const title = (event) => [event.name, event.zone, `#${event.target}`].filter(Boolean).join(" · ");

function ago(seconds) {
  const [unit, name] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([length]) => seconds >= 2 * length) ?? [1, "s"];
  return seconds < 1 ? "now" : `${Math.floor(seconds / unit)} ${name} ago`;
}

function setPill(row, state = "") {
  Object.assign(row.querySelector(".pill"), { textContent: state, className: `pill ${state}`, hidden: !state });
}

function targetRow(target, { drop }) {
  const head = element("div", "row", chip(target.id), element("span", "name"), element("span", "pill"));
  if (drop) head.append(button("Drop", `Drop target ${target.id}`, () => drop(target)));
  const row = element("li", "", head, element("div", "gauges"));
  row.style.setProperty("--colour", colourOf(target.id));
  return row;
}

function updateTarget(row, target, view) {
  row.querySelector(".name").textContent = target.class ?? `Target ${target.id}`;
  setPill(row, target.state);
  const gauges = [{ name: "confidence", share: target.confidence, text: `${Math.round(target.confidence * 100)}%`, kind: "" }];
  for (const { name, threshold } of view.models) {
    // The tick stands for the threshold, two thirds along. Scores have no bounds, so the bar flattens at both ends.
    const score = view.scores.find((entry) => entry.name === name && entry.target === target.id)?.score ?? null;
    const kind = score !== null && score >= threshold ? "score over" : "score";
    const share = score === null ? 0 : 1 / (1 + Math.exp(threshold - score) / 2);
    gauges.push({ name, share, text: `${score?.toFixed(1) ?? "–"} / ${threshold.toFixed(1)}`, kind, hint: "The score, and the threshold at which it fires" });
  }
  const create = ({ name }) => element("div", "", element("span", "", name), element("i", ""), element("span", ""));
  fill(row.lastChild, gauges, ({ name, hint }) => [name, hint], create, (gauge, { share, text, kind, hint = "" }) => {
    Object.assign(gauge, { className: `gauge ${kind}`, title: hint });
    gauge.style.setProperty("--fill", `${clamp(share, 0, 1) * 100}%`);
    gauge.lastChild.textContent = text;
  });
}

function zoneRow(zone, { removeZone }) {
  const row = element("li", "row", element("span", "name", zone.name), element("span", "pill"));
  if (removeZone && zone.drawn) row.append(button("Remove", `Remove zone ${zone.name}`, () => removeZone(zone)));
  return row;
}

function eventRow(event, { visit }) {
  const detail = event.type === "mark" ? "marked" : (event.zone ?? "");
  const name = element("span", "name", event.name, element("small", "", detail));
  const row = element("li", "row", chip(event.target), name, element("time", ""));
  if (visit) row.onclick = () => visit(event);
  return row;
}
