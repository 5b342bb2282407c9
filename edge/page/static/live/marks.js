// Making a mark, and changing or taking back one in the history.

import { $ } from "../base/dom.js";
import { recall, remember } from "../base/place.js";
import { oneAtATime } from "../base/taps.js";
import { complain, tell } from "../base/toast.js";
import { whose } from "../base/words.js";
import { edit } from "../panels/editor.js";
import { command, feed } from "./feed.js";
import { pickedTarget } from "./pick.js";

export function startMarks() {
  $("mark-name").value = recall("mark") ?? "";
  $("watch-bar").onsubmit = oneAtATime(mark);
}

/** `show(entry)` is called with the entry as it stands after each change. */
export function editMark(entry, { now, show, onChange }) {
  const { run, mark } = entry;

  async function change(from, to) {
    if (!(await command("unmark", { run, mark: from, instead: to }))) return false;
    const times = to && { began: to.start, time: to.end, wall: entry.wall + to.end - mark.end };
    show(to ? { ...entry, ...to, ...times, mark: to } : { ...entry, isRemoved: true });
    return true;
  }

  async function save(span) {
    const changed = { ...mark, ...span };
    const isSaved = await change(mark, changed);
    if (isSaved) tell(`Saved “${changed.name}” for ${whose(changed.target)}.`, () => change(changed, mark));
    return isSaved;
  }

  async function remove() {
    const isRemoved = await change(mark, null);
    if (isRemoved) tell(`Took back “${mark.name}”.`, () => change(mark, mark));
    return isRemoved;
  }

  edit({ title: "Mark", span: mark, save, remove, now, onChange });
}

async function mark() {
  const [name, target, run] = [$("mark-name").value.trim(), pickedTarget(), feed.view.run];
  if (!feed.view.replay) return complain("The log is off, so a mark would not be kept.");
  if (!name) {
    $("mark-name").focus();
    return complain("First type what happened, such as fall.");
  }
  if (target === null) return complain("First tap the target that it happened to.");
  remember({ mark: name });
  const answer = await command("mark", { name, target });
  if (!answer) return;
  const undo = async () => (await command("unmark", { run, mark: answer.mark })) && tell(`Took back “${name}”.`);
  tell(`Marked the last 2 s as “${name}” for ${whose(answer.mark.target)}.`, undo);
}
