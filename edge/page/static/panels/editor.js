// The form in which a mark or a label gets its name, its target, its start and its end. It takes the panels' place.

import { $, fillSelect, setText } from "../base/dom.js";
import { oneAtATime } from "../base/taps.js";
import { complain } from "../base/toast.js";
import { clock, parseSeconds } from "../base/words.js";

const NO_TARGET = "none";

let task = null;
let scrolledTo = 0;

export const isEditing = () => task !== null;

/**
 * `span` is { name, target, start, end }; its target is null for none, and undefined if it has yet to be chosen.
 * `save(span)` and `remove()` say whether they succeeded. `now()` gives the time that the picture shows.
 */
export function edit({ title, span, save, remove = null, now, onChange = () => {} }) {
  if (!task) scrolledTo = scrollY;
  task = { span, save, remove, now, onChange, targets: new Set(span.target ? [span.target] : []) };
  setText($("editor-title"), title);
  $("editor-name").value = span.name;
  for (const edge of ["start", "end"]) $(`editor-${edge}`).value = clock(span[edge], 2);
  fillTargets(span.target === null ? NO_TARGET : (span.target ?? ""));
  $("editor-remove").hidden = !remove;
  $("editor").hidden = false;
  scrollTo(0, 0);
  $(span.name ? "editor-save" : "editor-name").focus({ preventScroll: true });
  onChange();
}

/** Adds to the targets that can be chosen. */
export function offerTargets(ids) {
  if (!task || ids.every((id) => task.targets.has(id))) return;
  for (const id of ids) task.targets.add(id);
  fillTargets($("editor-target").value);
}

/** As it stands in the form. A time that has not been touched keeps all its decimals. */
export function editedSpan() {
  const timeOf = (edge) => {
    const text = $(`editor-${edge}`).value;
    return text === clock(task.span[edge], 2) ? task.span[edge] : parseSeconds(text);
  };
  const chosen = $("editor-target").value;
  const target = chosen === NO_TARGET ? null : chosen ? Number(chosen) : undefined;
  return { name: $("editor-name").value.trim(), target, start: timeOf("start"), end: timeOf("end") };
}

export function setBounds(bounds) {
  for (const [edge, time] of Object.entries(bounds)) {
    task.span = { ...task.span, [edge]: time };
    $(`editor-${edge}`).value = clock(time, 2);
  }
  task.onChange();
}

export function closeEditor() {
  if (!task) return;
  const { onChange } = task;
  task = null;
  $("editor").hidden = true;
  scrollTo(0, scrolledTo);
  onChange();
}

function fillTargets(chosen) {
  const ids = [...task.targets].map((id) => [id, `#${id}`]);
  const first = task.span.target === undefined ? [["", "Choose…"]] : [];
  fillSelect($("editor-target"), [...first, [NO_TARGET, "No target"], ...ids], chosen);
}

function mistakeIn({ name, target, start, end }) {
  if (!name) return "Give it a name, such as fall.";
  if (target === undefined) return "Choose the target that it happened to.";
  if (Number.isNaN(start + end)) return "Type a time such as 90, 1:30 or 2:01:30.5.";
  return start < end ? null : "It has to start before it ends.";
}

$("editor").onsubmit = oneAtATime(async () => {
  const span = editedSpan();
  if (mistakeIn(span)) complain(mistakeIn(span));
  else if (await task.save(span)) closeEditor();
});
$("editor-remove").onclick = oneAtATime(async () => (await task.remove()) && closeEditor());
$("editor-cancel").onclick = closeEditor;
$("editor").oninput = () => task?.onChange();
for (const edge of ["start", "end"]) $(`editor-${edge}-here`).onclick = () => setBounds({ [edge]: task.now() });
addEventListener("keydown", (event) => event.key === "Escape" && closeEditor());
