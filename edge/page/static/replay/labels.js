// The Label tab: making, changing and removing labels. Each change is saved at once, and can be undone.

import { $, button, element, fill, fillSelect, setText } from "../base/dom.js";
import { recall, remember } from "../base/place.js";
import { send } from "../base/server.js";
import { isInUse } from "../base/taps.js";
import { complain, tell } from "../base/toast.js";
import { clock, joined, whose } from "../base/words.js";
import { edit, editedSpan, isEditing, offerTargets, setBounds } from "../panels/editor.js";
import { chip } from "../panels/targets.js";

const NEAR_S = 10; // targets are offered that were there within this time
const NEW_LABEL_S = 2;

export class Labels {
  picked = Number(recall("target")) || null; // the target that a new label is for
  #page;
  #edited = null;

  /** `page` gives the overview of the open `run()` and the `player`, and can `refresh()` and `redraw()`. */
  constructor(page) {
    this.#page = page;
    $("label-target").onchange = ({ target }) => this.pick(Number(target.value) || null);
    $("label-form").onsubmit = (event) => {
      event.preventDefault();
      const { time, start, end } = page.player;
      const from = Math.max(Math.min(time, end - NEW_LABEL_S), start);
      if (page.run()) this.#editNew({ start: from, end: Math.min(from + NEW_LABEL_S, end) });
    };
  }

  pick(target) {
    this.picked = target;
    remember({ target });
    this.#page.redraw();
  }

  /** Those of the run, with the one in the editor as it stands there. */
  onTimeline() {
    const { labels } = this.#page.run();
    if (!isEditing()) return labels;
    const { name, target, start, end } = editedSpan();
    const others = labels.filter((label) => JSON.stringify(label) !== JSON.stringify(this.#edited));
    return [...others, { event: name, target, start, end, isDraft: true }];
  }

  /** After a drag on the timeline; `label` is null for a new one. */
  reshape(label, bounds) {
    if (isEditing() && (!label || label.isDraft)) return setBounds(bounds);
    if (label) return this.#save(label, { name: label.event, target: label.target, ...bounds });
    const span = this.#newSpan(bounds);
    if (span.name && span.target) this.#save(null, span);
    else this.#editNew(bounds);
  }

  open(label) {
    if (label.isDraft) return;
    this.#page.player.seek(label.start);
    this.#edit("Label", label, { ...label, name: label.event });
  }

  show() {
    const { labels, sheet, train, other_sheet: otherSheet, sheet_problem: problem } = this.#page.run();
    const { time } = this.#page.player;
    const near = new Set([this.picked, ...this.#presentIn({ start: time - NEAR_S, end: time + NEAR_S })]);
    const ids = [...near].filter(Boolean).sort((a, b) => a - b);
    const options = [["", "Target…"], ...ids.map((id) => [id, `#${id}`])];
    fillSelect($("label-target"), options, this.picked ?? "", isInUse($("label-target")));
    offerTargets(ids);
    const inOrder = labels.toSorted((a, b) => a.start - b.start);
    fill($("labels"), inOrder, { key: (label) => label, create: (label) => this.#createRow(label) });
    const other = otherSheet && ` There is also ${otherSheet}, which --labels would open.`;
    setText(
      $("sheet"),
      problem ?? `They are saved in ${sheet}.${other ?? ""}${labels.length ? " To learn them:" : ""}`,
    );
    $("sheet").classList.toggle("bad", Boolean(problem));
    setText($("train"), labels.length ? train : "");
  }

  #createRow(label) {
    const times = element("time", "", `${clock(label.start)} – ${clock(label.end)}`);
    const parts = [chip(label.target), element("span", "name", label.event), times];
    return element(
      "li",
      "",
      button("row", () => this.open(label), ...parts),
    );
  }

  #presentIn({ start, end }) {
    return this.#page
      .run()
      .tracks.filter(([from, to]) => from <= end && start <= to)
      .map(([, , id]) => id);
  }

  /** The picked target is never exchanged for another. With none picked, it is the only one there. */
  #newSpan(bounds) {
    const present = this.#presentIn(bounds);
    const target = this.picked ?? (present.length === 1 && this.#page.run().read === 1 ? present[0] : undefined);
    return { name: $("label-name").value.trim(), target, ...bounds };
  }

  #editNew(bounds) {
    this.#edit("New label", null, this.#newSpan(bounds));
  }

  #edit(title, label, span) {
    const { player, redraw } = this.#page;
    const remove = label && (() => this.#change(label, null, `Removed “${label.event}”.`));
    this.#edited = label;
    player.play(false);
    edit({
      title,
      span,
      save: (edited) => this.#save(label, edited),
      remove,
      now: () => player.time,
      onChange: redraw,
    });
    offerTargets(this.#presentIn(span));
  }

  #save(old, { name, target, start, end }) {
    const run = this.#page.run();
    const isKnown = run.read === 1 || run.tracks.some(([, to]) => to >= end);
    if (target && isKnown && !this.#presentIn({ start, end }).includes(target)) {
      complain(`#${target} was not there from ${clock(start)} to ${clock(end)}, so nothing was saved.`);
      return false;
    }
    if (!old) $("label-name").value = name;
    const label = { run: old && (old.run || !target) ? old.run : run.key, target, event: name, start, end };
    return this.#change(old, label, joined(`Saved “${name}” for ${whose(target)}`, `${clock(start)} – ${clock(end)}`));
  }

  async #change(old, label, done) {
    const run = this.#page.run().key;
    const save = async (from, to) => {
      const answer = await send("label", { run, old: from, new: to });
      await this.#page.refresh();
      return answer;
    };
    const answer = await save(old, label);
    if (answer) tell(done, () => save(answer.label, old));
    return Boolean(answer);
  }
}
