// The picture, with its zones, trails and targets, and whatever else a part of the page lays over it.

import { $, fillWithText } from "../base/dom.js";
import { joined, percent, whose } from "../base/words.js";
import { colourOf } from "./colours.js";
import { along, boxHolds, clamp, cornersOf, middleOf } from "./geometry.js";
import { Pen, placement } from "./pen.js";
import { drawZone } from "./zones.js";

const FINGER_PX = 12;
const FEW = 3; // among more targets, only the picked one has more than its number in its tag

export const canvas = $("stage");
let view = null;
let extras = {};

/** `picked` is a target's id, `notices` are lines of text, and each of `layers` is called with a pen. */
export function showOnStage(next, { picked = null, notices = [], layers = [] } = {}) {
  [view, extras] = [next, { picked, layers }];
  fillWithText($("notices"), notices.filter(Boolean));
  fillWithText($("alerts"), alertsOf(view.under_way), "span");
  draw();
}

/** Gives the screen the shape of pictures of this size. */
export function shapeScreen(size) {
  $("screen").style.aspectRatio = size.join(" / ");
}

/** The source's pixel under a pointer. */
export function pixelAt({ clientX, clientY }) {
  const { scale, left, top } = placement(canvas, view.size);
  const { x, y } = canvas.getBoundingClientRect();
  return [clamp((clientX - x - left) / scale, 0, view.size[0]), clamp((clientY - y - top) / scale, 0, view.size[1])];
}

export const screenScale = () => placement(canvas, view.size).scale;

/** The smallest one under a pointer. */
export function targetAt(event) {
  const near = (view?.targets ?? []).filter(
    ({ box }) => box && boxHolds(box, pixelAt(event), FINGER_PX / screenScale()),
  );
  return near.sort((a, b) => a.box[2] * a.box[3] - b.box[2] * b.box[3])[0];
}

export function drawBackdrop(pen, picture) {
  const { context, width, height } = pen;
  if (picture) return context.drawImage(picture, 0, 0, width, height);
  Object.assign(context, { fillStyle: "#10151d" }).fillRect(0, 0, width, height);
  context.fillStyle = "#1a212c";
  const step = width / 16;
  for (let x = step; x < width - 1; x += step) context.fillRect(x, 0, 1, height);
  for (let y = step; y < height - 1; y += step) context.fillRect(0, y, width, 1);
}

/** One for each event and zone, with all of its targets. */
function alertsOf(underWay) {
  const targets = new Map();
  for (const { name, zone, target } of underWay) {
    targets.set(joined(name, zone), [...(targets.get(joined(name, zone)) ?? []), whose(target)]);
  }
  return [...targets].map(([title, ids]) => joined(title, ids.join(" ")));
}

function draw() {
  if (!view || !canvas.clientWidth) return;
  const pen = new Pen(canvas, view.size);
  drawBackdrop(pen, view.picture);
  for (const zone of view.zones) drawZone(pen, zone);
  const seen = view.targets.filter(({ box }) => box);
  for (const { id } of seen) drawTrail(pen, view.trails?.[id] ?? [], colourOf(id));
  for (const target of seen) drawTarget(pen, target, target.id === extras.picked);
  for (const layer of extras.layers) layer(pen, view);
}

/** The points come newest first, and fade. */
function drawTrail(pen, points, colour) {
  pen.path(points).glow("#0004", 5);
  for (let index = 1; index < points.length; index++) {
    pen.context.globalAlpha = 1 - (0.6 * index) / points.length;
    pen.path(points.slice(index - 1, index + 1)).glow(colour, 3);
  }
  pen.context.globalAlpha = 1;
}

function drawTarget(pen, target, isPicked) {
  const colour = colourOf(target.id);
  if (isPicked) pen.box(target.box).glow("#ffffff", 5);
  pen.box(target.box).glow(colour, 2);
  if (target.angle != null) pen.path(needle(target.box, target.angle)).stroke(colour);
  const details =
    isPicked || (!pen.isSmall && view.targets.length <= FEW) ? [target.class, percent(target.confidence)] : [];
  pen.tag([`#${target.id}`, ...details].filter(Boolean).join("  "), target.box, colour);
}

/** From the middle of a box towards what was its top; `degrees` are clockwise. */
function needle(box, degrees) {
  const radians = (degrees * Math.PI) / 180;
  const middle = middleOf(cornersOf(box));
  return [middle, along(middle, [Math.sin(radians), -Math.cos(radians)], Math.min(box[2], box[3]) / 2)];
}

new ResizeObserver(draw).observe(canvas);
