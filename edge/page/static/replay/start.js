// The replay page: ties its parts together, and keeps up with a log that grows or goes.

import { $, fillSelect, setText, sleep, untilVisible } from "../base/dom.js";
import { onGesture } from "../base/gestures.js";
import { recall, remember, showBar, startTabs } from "../base/place.js";
import { ask, reasonFor } from "../base/server.js";
import { complain, hint } from "../base/toast.js";
import { clock, dateAndTime, joined, parseSeconds, percent, sourceName } from "../base/words.js";
import { closeEditor } from "../panels/editor.js";
import { showHealth } from "../panels/health.js";
import { History } from "../panels/history.js";
import { Player } from "../panels/player.js";
import { showTargets } from "../panels/targets.js";
import { showZones } from "../panels/zone-list.js";
import { canvas, shapeScreen, showOnStage, targetAt } from "../picture/stage.js";
import { Labels } from "./labels.js";
import { Timeline } from "./timeline.js";

const REFRESH_MS = 1500; // the overview fills in while a long log is read, and grows with a log being written
const CHANGES = ["new", "gone", "earlier", "later"];
const NOTHING = { size: [640, 480], zones: [], targets: [], under_way: [], problems: [] };

let wanted; // the key of the run to show
let run = null; // its overview
let trouble = null; // why there is none: { word, tone, veil }
let asked = 0;
let history;
const player = new Player(redraw);
const labels = new Labels({ run: () => run, player, refresh, redraw });
const timeline = new Timeline({
  seek: (time) => player.seek(time),
  open: (label) => labels.open(label),
  reshape: (label, bounds) => labels.reshape(label, bounds),
});

export async function start(about) {
  wanted = recall("run") ?? about.run;
  if (about.is_what_if) $("filter-kind").add(new Option("Changed", "changed"));
  history = new History({ open: visit, scope: () => ({ run: wanted }) });
  showBar("player-bar");
  startTabs(["history", "moment", "label"], () => closeEditor());
  $("run").onchange = () => openRun($("run").value);
  $("clock").onfocus = () => player.play(false);
  $("clock").onchange = goToTyped;
  $("zoom-in").onclick = () => timeline.zoom(1 / 3);
  $("zoom-out").onclick = () => timeline.zoom(3);
  onGesture(canvas, { tap: (event) => targetAt(event) && labels.pick(targetAt(event).id) });
  for (;;) {
    await refresh();
    await sleep(REFRESH_MS);
    await untilVisible();
  }
}

function openRun(key) {
  [wanted, run] = [key, null];
  closeEditor();
  player.open(null);
  remember({ time: null });
  labels.pick(null);
  refresh();
}

function visit(entry) {
  player.seek(entry.start ?? entry.time);
  history.highlight(entry);
}

async function refresh() {
  const turn = ++asked;
  const answer = await ask("overview", { run: wanted }).catch((error) => error);
  if (turn !== asked) return;
  if (answer instanceof Error) {
    const veil = { title: "The replay has stopped, or cannot be reached", text: answer.status && reasonFor(answer) };
    trouble = { word: "Offline", tone: "bad", veil };
    return redraw();
  }
  const options = answer.runs.map(({ key, title, began }) => [key, joined(title, began && dateAndTime(began))]);
  fillSelect($("run"), answer.gone ? [[wanted, "Choose a run…"], ...options] : options, wanted);
  trouble = answer.gone && { word: "Gone", tone: "bad", veil: { title: answer.gone } };
  if (answer.gone) leave();
  else take(answer);
  redraw();
}

function leave() {
  run = null;
  closeEditor();
  player.open(null);
}

function take(overview) {
  const old = run;
  run = overview;
  if (!old) {
    remember({ run: run.key });
    player.open(run.key, run.start, run.end, Number(recall("time")) || run.start);
    history.reset();
    return;
  }
  const hasGrown = run.end !== old.end || run.read !== old.read || run.entries.length !== old.entries.length;
  player.end = run.end;
  if (hasGrown || player.error) player.reload();
  if (hasGrown) history.refresh();
}

function redraw() {
  const view = player.view ?? NOTHING;
  const failure = player.error?.status && { word: "Replay", veil: { title: reasonFor(player.error) } };
  const reading = run?.read < 1 && `Reading ${percent(run.read)}`;
  showHealth(
    trouble || failure || { word: reading || (run?.changes ? "What if" : "Replay"), tone: run?.changes && "earlier" },
  );
  document.querySelector("aside").hidden = !run;
  if (player.view) shapeScreen(view.size);
  showOnStage(view, { picked: labels.picked, notices: [view.notice, ...view.problems] });
  timeline.show(run && { run, time: player.time, labels: labels.onTimeline(), picked: labels.picked });
  if (!run) return hint("");
  setText($("source"), sourceName(view.source ?? ""));
  setText($("length"), `of ${clock(run.end)}`);
  if (document.activeElement !== $("clock")) $("clock").value = clock(player.time, 2);
  remember({ time: player.time || null });
  showTargets({ ...view, session: run.key }, labels.picked, (id) => labels.pick(id));
  showZones(view.zones);
  labels.show();
  $("filter-time").hidden = !run.wall_offsets.length;
  setText($("history-note"), run.changes ? describeChanges(run.changes) : "");
  const offset = (run.wall_offsets.findLast(([since]) => since < player.time) ?? run.wall_offsets[0])?.[1];
  hint(joined(offset != null && dateAndTime(player.time + offset), view.frame != null && `frame ${view.frame}`));
}

function describeChanges(counts) {
  const parts = CHANGES.filter((kind) => counts[kind]).map((kind) => `${counts[kind].toLocaleString()} ${kind}`);
  return `This is what would have happened with the zones and models given: ${parts.join(", ") || "no change"}.`;
}

function goToTyped() {
  const time = parseSeconds($("clock").value);
  $("clock").blur();
  if (Number.isNaN(time)) complain("Type a time such as 90, 1:30 or 2:01:30.");
  player.seek(Number.isNaN(time) ? player.time : time);
}
