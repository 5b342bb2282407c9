// The live page: pulls the newest view, and turns gestures into commands.

import { $, ask, send, showLink, sleep, toast } from "./common.js";
import { offerTargets, showPanels } from "./panels.js";
import { drawStage, pixelAt } from "./stage.js";

const RETRY_MS = 1000;
const LEAST_DRAG_PX = 6; // on the screen: anything less is a tap
const ZONE_KINDS = { plain: {}, approach: { approach_s: 2 }, ignore: { ignore: true } };
const HINTS = {
  follow: "Drag a box around anything to follow it.",
  zone: "Tap each corner of the zone.",
  line: "Tap the two ends of the line.",
};

let view = null;
let drag = null; // the picture holds still during a drag, so the box belongs to the view that the person sees
let points = [];

const tool = () => document.querySelector("[name=tool]:checked").value;
const actions = {
  drop: ({ id }) => send("command", { command: "drop", target: id }),
  removeZone: ({ name }) => confirm(`Remove the zone “${name}”?`) && send("command", { command: "unzone", name }),
};

export function start() {
  const stage = $("stage");
  stage.onpointerdown = press;
  stage.onpointermove = move;
  stage.onpointerup = release;
  stage.onpointercancel = cancel;
  addEventListener("keydown", (event) => event.key === "Escape" && cancel());
  onresize = draw;
  for (const radio of document.getElementsByName("tool")) radio.onchange = cancel;
  $("zone-undo").onclick = () => (points.pop(), draw());
  $("zone-form").onsubmit = saveZone;
  $("mark-form").onsubmit = mark;
  draw();
  watch();
}

async function watch() {
  for (;;) {
    // A tab that nobody sees asks for nothing, and then the board encodes nothing.
    while (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    try {
      show(await ask(`view?after=${view?.frame ?? -1}`));
    } catch (error) {
      showLink("Offline", "bad");
      if (error.refused) toast(error.message, "bad");
      await sleep(RETRY_MS);
    }
  }
}

function show(next) {
  const old = view;
  view = { picture: old?.picture, frame: old?.frame, ...next };
  if (old?.picture !== view.picture && old?.picture !== drag?.view.picture) old?.picture?.close();
  showLink(...(next.picture ? ["Live", "good"] : ["No frames", "unknown"]));
  $("rate").textContent = view.fps ? `${Math.round(view.fps)} fps` : "";
  showPanels(view, actions);
  offerTargets($("mark-target"), view.targets);
  $("mark-target").hidden = view.targets.length < 2;
  draw();
}

function draw() {
  $("hint").textContent = HINTS[tool()];
  $("zone-form").hidden = tool() === "follow";
  $("zone-undo").disabled = !points.length;
  $("zone-save").disabled = points.length < (tool() === "line" ? 2 : 3);
  if (view) drawStage(drag?.view ?? view, { box: drag?.box, points });
}

function press(event) {
  if (!view?.picture || event.button || !event.isPrimary) return;
  const pixel = pixelAt(event, view.size);
  if (tool() === "follow") {
    drag = { view, from: pixel, pressed: event };
    $("stage").setPointerCapture(event.pointerId);
  } else {
    points = [...(tool() === "line" ? points.slice(0, 1) : points), pixel];
  }
  draw();
}

function move(event) {
  if (event.pointerId !== drag?.pressed.pointerId) return;
  const [[x0, y0], [x1, y1]] = [drag.from, pixelAt(event, drag.view.size)];
  drag.box = [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
  draw();
}

function release(event) {
  if (event.pointerId !== drag?.pressed.pointerId) return;
  move(event);
  const distance = Math.hypot(event.clientX - drag.pressed.clientX, event.clientY - drag.pressed.clientY);
  if (distance >= LEAST_DRAG_PX) send("track", { box: drag.box, frame: drag.view.frame });
  cancel();
}

function cancel() {
  [drag, points] = [null, []];
  draw();
}

async function saveZone(event) {
  event.preventDefault();
  const name = $("zone-name").value.trim();
  if (view.zones.some((zone) => zone.name === name) && !confirm(`Replace the zone “${name}”?`)) return;
  const shape = { [tool() === "line" ? "line" : "polygon"]: points.map((point) => point.map(Math.round)) };
  const zone = { name, size: view.size, ...shape, ...ZONE_KINDS[$("zone-kind").value] };
  if (!(await send("command", { command: "zone", zone }))) return;
  toast(`Saved “${name}”.`);
  $("zone-form").reset();
  document.querySelector("[name=tool]").click();
}

async function mark(event) {
  event.preventDefault();
  const name = $("mark-name").value.trim();
  const target = $("mark-target").hidden ? null : Number($("mark-target").value);
  if (await send("command", { command: "mark", name, target })) toast(`Marked the last few seconds as “${name}”.`);
}
