// The list of targets: what each is, why it is followed, and how sure the tracker and the event models are.

import { $, button, element, fill, setPill, setText } from "../base/dom.js";
import { isInUse } from "../base/taps.js";
import { percent } from "../base/words.js";
import { colourOf } from "../picture/colours.js";
import { clamp } from "../picture/geometry.js";

export function chip(target) {
  const node = element("span", "chip", target ?? "•");
  node.style.setProperty("--colour", colourOf(target));
  return node;
}

/** `pick(id)` is called when a row is pressed. */
export function showTargets(view, picked, pick) {
  fill($("targets"), view.targets, {
    key: ({ id }) => [view.session, id],
    create: ({ id }) => createRow(id, pick),
    update: (row, target) => updateRow(row, target, view, picked),
    hold: isInUse($("targets")),
  });
}

function createRow(id, pick) {
  const name = element("span", "name", element("span", ""), element("small", ""));
  const head = element("span", "row", chip(id), name, element("span", "pill"));
  const row = element(
    "li",
    "",
    button("target", () => pick(id), head, element("span", "gauges")),
  );
  row.style.setProperty("--colour", colourOf(id));
  return row;
}

function updateRow(row, target, view, picked) {
  const [name, why] = row.querySelector(".name").children;
  setText(name, target.class ?? `Target ${target.id}`);
  setText(why, reasonFor(target, view.origins?.[target.id]));
  setPill(row.querySelector(".pill"), target.left ? "left" : target.state, target.state);
  row.firstChild.setAttribute("aria-pressed", target.id === picked);
  const gauges = [confidenceGauge(target), ...view.models.map((model) => scoreGauge(model, target, view.scores))];
  fill(row.querySelector(".gauges"), gauges, {
    key: ({ name, kind }) => [name, kind],
    create: ({ name }) => element("span", "", element("span", "", name), element("i", ""), element("span", "")),
    update: (gauge, { kind, share, text, isOver, title = "" }) => {
      Object.assign(gauge, { className: `gauge ${kind}${isOver ? " over" : ""}`, title });
      gauge.style.setProperty("--fill", percent(clamp(share, 0, 1)));
      setText(gauge.lastChild, text);
    },
  });
}

function reasonFor({ score }, origin) {
  if (origin === "chosen") return "chosen";
  if (origin === "motion") return "it moved";
  return score == null ? "" : `detected, ${percent(score)}`;
}

function confidenceGauge({ confidence }) {
  return { name: "confidence", kind: "", share: confidence ?? 0, text: confidence == null ? "–" : percent(confidence) };
}

/** The tick stands for the threshold, two thirds along. Scores have no bounds, so the bar flattens at both ends. */
function scoreGauge({ name, threshold }, target, scores) {
  const score = scores.find((entry) => entry.name === name && entry.target === target.id)?.score;
  return {
    name,
    kind: "score",
    share: score == null ? 0 : 1 / (1 + Math.exp(threshold - score) / 2),
    text: `${score?.toFixed(1) ?? "–"} / ${threshold.toFixed(1)}`,
    isOver: score >= threshold,
    title: "The score, and the threshold at which it fires",
  };
}
