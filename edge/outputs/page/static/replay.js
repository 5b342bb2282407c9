// The replay page: asks for the view at a time, plays, and saves labels.

import { $, ask, clamp, clock, element, fill, send, showLink, sleep, toast } from "./common.js";
import { button, chip, offerTargets, showPanels } from "./panels.js";
import { drawStage } from "./stage.js";
import { Timeline } from "./timeline.js";

const REFRESH_MS = 1500; // the overview fills in while a long log is read, and grows with a log being written
const FRAME_S = 1 / 30;

const timeline = new Timeline({ seek, label });
let view = null;
let playing = false;
let loading = false;

export async function start(about) {
  $("run").append(...about.runs.map(({ key, title }) => new Option(title, key)));
  Object.assign($("run"), { value: about.runs.at(-1).key, hidden: about.runs.length < 2, onchange: open });
  $("label-form").onsubmit = (event) => event.preventDefault();
  $("play").onclick = () => play(!playing);
  $("clock").onfocus = () => play(false);
  $("clock").onchange = goToTyped;
  $("zoom-in").onclick = () => timeline.zoom(1 / 3);
  $("zoom-out").onclick = () => timeline.zoom(3);
  onresize = () => view && (drawStage(view), timeline.draw());
  onkeydown = press;
  await open();
  for (;;) {
    await sleep(REFRESH_MS);
    if (!document.hidden) await refresh();
  }
}

async function open() {
  $("label-target").replaceChildren();
  await refresh();
  seek(timeline.run.start);
}

async function refresh() {
  try {
    const run = await ask(`overview?run=${encodeURIComponent($("run").value)}`);
    if (run.key !== $("run").value) return;
    timeline.run = run;
    showLink(run.read < 1 ? `Reading ${Math.floor(run.read * 100)}%` : "Replay");
  } catch {
    return showLink("Offline", "bad");
  }
  $("length").textContent = `of ${clock(timeline.run.end)}`;
  $("label-file").textContent = timeline.run.labels_note;
  fill($("labels"), timeline.run.labels, (row) => row, labelRow);
  seek(timeline.time);
}

function seek(time) {
  timeline.time = clamp(time, timeline.run.start, timeline.run.end);
  if (document.activeElement !== $("clock")) $("clock").value = clock(timeline.time, 2);
  timeline.draw();
  load();
}

/** One request at a time, always for the latest time asked for, so that scrubbing never queues up. */
async function load() {
  if (loading) return;
  loading = true;
  const wanted = () => `view?run=${encodeURIComponent($("run").value)}&time=${timeline.time}`;
  for (let asked; asked !== wanted(); ) {
    const next = await send((asked = wanted()));
    if (!next) break;
    view?.picture?.close();
    view = next;
    $("rate").textContent = view.wall ? new Date(view.wall * 1000).toLocaleString([], { dateStyle: "short", timeStyle: "medium" }) : "";
    drawStage(view);
    showPanels(view, { visit: (event) => seek(event.time) });
    offerTargets($("label-target"), view.targets);
  }
  loading = false;
}

function play(on) {
  const wasPlaying = playing;
  playing = on;
  $("play").textContent = on ? "Pause" : "Play";
  if (!on || wasPlaying) return;
  if (timeline.time >= timeline.run.end) seek(timeline.run.start);
  let last = performance.now();
  requestAnimationFrame(function advance() {
    const elapsed = (performance.now() - last) / 1000;
    if (playing && elapsed >= FRAME_S * 0.9) {
      last = performance.now();
      seek(timeline.time + Math.min(elapsed, 0.25) * $("speed").value);
      if (timeline.time >= timeline.run.end) play(false);
    }
    if (playing) requestAnimationFrame(advance);
  });
}

function goToTyped() {
  const parts = $("clock").value.replace(",", ".").split(":").map(Number);
  $("clock").blur();
  if (parts.some(Number.isNaN)) toast("Type a time such as 90, 1:30 or 2:01:30.", "bad");
  seek(parts.some(Number.isNaN) ? timeline.time : parts.reduce((total, part) => total * 60 + part));
}

function press(event) {
  if (event.target.matches("input, select, button")) return;
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (direction) seek(timeline.time + direction * (event.shiftKey ? 1 : FRAME_S));
  else if (event.key === " ") play(!playing);
  else return;
  event.preventDefault();
}

async function label(start, end) {
  const event = $("label-name").value.trim() || prompt("What happened here?")?.trim();
  if (!event) return;
  $("label-name").value = event;
  const present = timeline.run.tracks.filter(([from, to]) => from <= end && start <= to).map(([, , id]) => id);
  const target = present.length === 1 ? present[0] : Number($("label-target").value);
  if (!present.includes(target)) {
    const why = timeline.run.read < 1 ? "The log is still being read." : "Nothing was followed then, so there is nothing to learn from.";
    return toast(present.length ? "Choose the target that it happened to." : why, "bad");
  }
  if (await send("label", { run: $("run").value, target, event, start, end })) refresh();
}

function labelRow(label) {
  const remove = async () => (await send("unlabel", { run: $("run").value, ...label })) && refresh();
  const times = element("time", "", `${clock(label.start)} – ${clock(label.end)}`);
  const parts = [chip(label.target), element("span", "name", label.event), times, button("Remove", `Remove label ${label.event}`, remove)];
  return Object.assign(element("li", "row", ...parts), { onclick: () => seek(label.start) });
}
