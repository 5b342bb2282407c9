// The Look back tab of the live page: the history, and playing an entry in the place of the live picture.

import { $, setText, sleep, untilVisible } from "../base/dom.js";
import { currentTab } from "../base/place.js";
import { reasonFor } from "../base/server.js";
import { dismiss } from "../base/toast.js";
import { dateAndTime, duration, joined } from "../base/words.js";
import { closeEditor, isEditing, offerTargets } from "../panels/editor.js";
import { titleOf } from "../panels/entry-row.js";
import { showHealth } from "../panels/health.js";
import { History } from "../panels/history.js";
import { Player } from "../panels/player.js";
import { showOnStage } from "../picture/stage.js";
import { feed } from "./feed.js";
import { editMark } from "./marks.js";

const REFRESH_MS = 2000;
const AROUND_S = 3;
const AROUND_EDITED_S = 10;
const LONGEST_S = 120; // that is played of an event
const WRONG_CLOCK_S = 120;

let [history, player, playing, redraw] = [];

export const isPlaying = () => Boolean(playing);

export function startLookBack(onChange) {
  redraw = onChange;
  player = new Player(redraw);
  history = new History({ open: play, actionsFor: (entry) => (entry.kind === "mark" ? [["Edit", edit]] : []) });
  $("go-live").onclick = goLive;
  $("scrub").oninput = () => {
    player.play(false);
    player.seek(Number($("scrub").value));
  };
  addEventListener("keydown", ({ key }) => key === "Escape" && !isEditing() && goLive(), true);
  keepFresh();
}

export const openHistory = () => history.reset();

export function play(entry) {
  load(entry, AROUND_S);
  player.play(true);
}

export function goLive() {
  playing = null;
  closeEditor();
  player.open(null);
  history.highlight(null);
  redraw();
}

/** Gives the hint that goes with it. */
export function showPlayback() {
  const { view, error, time, start, end } = player;
  const blank = { ...feed.view, picture: null, targets: [], zones: [], under_way: [] };
  showOnStage(view ?? blank, { picked: playing.target, notices: [view?.notice] });
  showHealth({
    word: "Playback",
    tone: "unknown",
    veil: error && { title: "It cannot be played", text: reasonFor(error) },
  });
  Object.assign($("scrub"), { min: start, max: end, value: time });
  offerTargets(view?.targets.map(({ id }) => id) ?? []);
  return joined(titleOf(playing), playing.wall && dateAndTime(playing.wall + time - playing.time));
}

export function showHistoryNote({ replay, now }) {
  const aheadBy = now - feed.heardAt / 1000;
  const wrongClock = `The board’s clock is ${duration(Math.abs(aheadBy))} ${aheadBy > 0 ? "ahead" : "behind"}.`;
  const notes = [
    !replay && "The log is off, so this is only the latest.",
    Math.abs(aheadBy) > WRONG_CLOCK_S && wrongClock,
  ];
  setText($("history-note"), notes.filter(Boolean).join(" "));
}

function load(entry, around) {
  const hasLength = entry.kind === "event" || entry.kind === "mark";
  const from = Math.max(entry.began ?? entry.time, entry.time - (entry.kind === "mark" ? LONGEST_S : AROUND_S));
  const to = hasLength ? Math.min(entry.end ?? entry.time, entry.time + LONGEST_S) : entry.time;
  playing = entry;
  dismiss();
  player.open(entry.run, Math.max(from - around, 0), to + around);
  history.highlight(entry);
}

function edit(entry) {
  load(entry, AROUND_EDITED_S);
  player.seek(entry.began);
  editMark(entry, { now: () => player.time, show: (changed) => history.edit(changed), onChange: redraw });
}

async function keepFresh() {
  for (;;) {
    await sleep(REFRESH_MS);
    await untilVisible();
    if (currentTab() === "history" && !feed.error) await history.refresh();
  }
}
