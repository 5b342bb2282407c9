// Choosing something to follow. A mouse just drags; a finger would be scrolling, so it first presses Follow.

import { $, setText } from "../base/dom.js";
import { isByKeyboard } from "../base/taps.js";
import { complain, dismiss, tell } from "../base/toast.js";
import { boxAround } from "../picture/geometry.js";
import { Sketch } from "../picture/sketch.js";
import { pixelAt, screenScale, targetAt } from "../picture/stage.js";
import { feed, sendToRun } from "./feed.js";
import { pick } from "./pick.js";

const LEAST_SIDE_PX = 10; // on the screen
const MOST_SLENDER = 8; // the long side by the short one

let isArmed = false;
let drag = null; // the picture holds still during a drag, so the box belongs to the view that the person sees
let sketch = null; // a box that the keyboard moves
let redraw;

export function startFollow(onChange) {
  redraw = onChange;
  $("follow").onclick = (click) => arm(!isArmed, isByKeyboard(click));
  addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape") arm(false);
    if (key === "Enter" && sketch && target.matches(".handle")) follow(boxAround(sketch.points), feed.view);
  });
}

export function arm(on, byKeyboard = false) {
  [isArmed, drag, sketch] = [on, null, null];
  $("follow").setAttribute("aria-pressed", on);
  setText($("follow"), on ? "Cancel" : "Follow");
  if (on) dismiss();
  if (on && byKeyboard) {
    const { size } = feed.view;
    const points = [0.4, 0.6].map((share) => size.map((side) => side * share));
    sketch = new Sketch({ points, size, isPolygon: false, onChange: redraw });
  }
  redraw();
  sketch?.focus();
}

/** What a pointer does on the picture in the Watch tab, and what is drawn for it. */
export const followTool = {
  get takesTouch() {
    return isArmed;
  },

  get sketch() {
    return sketch;
  },

  get heldView() {
    return drag?.view;
  },

  get hint() {
    if (sketch) return "Arrow keys move the box, and Tab goes to its corners. Enter follows what is in it.";
    return isArmed ? "Drag a box around what to follow." : "";
  },

  draw(pen) {
    const points = drag?.points ?? sketch?.points;
    if (points) pen.box(boxAround(points)).fill("#ffffff24").stroke("#ffffff");
  },

  press(event) {
    const mayDrag = (isArmed || event.pointerType === "mouse") && feed.view?.picture && !feed.isStale;
    if (mayDrag) drag = { view: heldStill(feed.view), from: pixelAt(event) };
  },

  tap(event) {
    const target = targetAt(event);
    if (target && !isArmed) pick(target.id);
    this.cancel();
  },

  start: () => drag !== null,

  move(event) {
    if (drag) drag.points = [drag.from, pixelAt(event)];
    redraw();
  },

  end(event) {
    if (drag) follow(boxAround([drag.from, pixelAt(event)]), drag.view);
  },

  cancel() {
    drag = null;
    redraw();
  },
};

function heldStill(view) {
  const picture = new OffscreenCanvas(view.picture.width, view.picture.height);
  picture.getContext("2d").drawImage(view.picture, 0, 0);
  return { ...view, picture };
}

async function follow(box, view) {
  const [short, long] = box.slice(2).sort((a, b) => a - b);
  if (short * screenScale() < LEAST_SIDE_PX || long > MOST_SLENDER * short) {
    followTool.cancel();
    return complain("That is too thin for a box. Drag from one corner of the thing to the opposite one.");
  }
  arm(false);
  const answer = await sendToRun("track", { box, frame: view.picturedFrame });
  if (!answer) return;
  pick(answer.target);
  tell(`Following #${answer.target}.`, () => sendToRun("command", { command: "drop", target: answer.target }));
}
