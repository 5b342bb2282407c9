// A shape that is being drawn or changed. Its handles are real buttons, so they work by finger, mouse and keyboard.

import { $, element, fill } from "../base/dom.js";
import { onGesture } from "../base/gestures.js";
import { along, boxAround, clamp, distance, middleOf, WAYS } from "./geometry.js";
import { placement } from "./pen.js";
import { canvas, pixelAt } from "./stage.js";

const MOST_CORNERS = 64;
const ROOMY_PX = 80; // on the screen: a shorter edge has no handle for a new corner
const KEY_STEP = 0.005; // of the picture's width; ten times that with Shift
const ARROWS = { ArrowLeft: WAYS.left, ArrowRight: WAYS.right, ArrowUp: WAYS.up, ArrowDown: WAYS.down };
const NAMES = { corner: "Corner", edge: "Add a corner after corner", whole: "The whole shape" };

export const hideHandles = () => $("handles").replaceChildren();

export class Sketch {
  static #count = 0;
  #id = Sketch.#count++;
  #earlier = [];
  #selected = null;

  /** Unless it `isPolygon`, it has two points: the ends of a line, or opposite corners of a box. */
  constructor({ points, size, isPolygon, onChange }) {
    Object.assign(this, { points, size, isPolygon, onChange });
  }

  get canUndo() {
    return this.#earlier.length > 0;
  }

  get canCut() {
    return this.isPolygon && this.points.length > 3 && this.#selected !== null;
  }

  get isWhole() {
    return this.points.length >= (this.isPolygon ? 3 : 2);
  }

  /** A change that can be undone. */
  change(points) {
    this.#earlier.push(this.points);
    this.adjust(points);
  }

  /** A change that is undone together with the last. */
  adjust(points) {
    this.points = points;
    this.onChange();
  }

  add(point, index = this.points.length) {
    if (this.points.length >= (this.isPolygon ? MOST_CORNERS : 2)) return false;
    this.#selected = index;
    this.change(this.points.toSpliced(index, 0, point));
    return true;
  }

  undo() {
    this.#selected = null;
    if (this.canUndo) this.adjust(this.#earlier.pop());
  }

  cut() {
    if (!this.canCut) return;
    const rest = this.points.toSpliced(this.#selected, 1);
    this.#selected = null;
    this.change(rest);
  }

  focus() {
    $("handles").querySelector(".whole")?.focus();
  }

  showHandles() {
    const { scale, left, top } = placement(canvas, this.size);
    fill($("handles"), this.#handles(), {
      key: ({ kind, index }) => [this.#id, kind, index],
      create: ({ kind, index }) => this.#createHandle(kind, index),
      update: (node, { kind, index, at }) => {
        node.style.translate = `${left + at[0] * scale}px ${top + at[1] * scale}px`;
        node.classList.toggle("selected", kind === "corner" && index === this.#selected);
        node.classList.toggle("cramped", kind === "edge" && distance(...this.#edge(index)) * scale < ROOMY_PX);
      },
    });
  }

  #handles() {
    const corners = this.points.map((at, index) => ({ kind: "corner", index, at }));
    if (!this.isWhole) return corners;
    const edges = corners.map(({ index }) => ({ kind: "edge", index, at: middleOf(this.#edge(index)) }));
    return [{ kind: "whole", at: middleOf(this.points) }, ...corners, ...(this.isPolygon ? edges : [])];
  }

  #edge(index) {
    return [this.points[index], this.points[(index + 1) % this.points.length]];
  }

  #createHandle(kind, index) {
    const node = element("button", `handle ${kind}`);
    node.setAttribute("aria-label", kind === "whole" ? NAMES.whole : `${NAMES[kind]} ${index + 1}`);
    const split = () => this.add(middleOf(this.#edge(index)), index + 1);
    const select = () => {
      this.#selected = kind === "corner" ? index : null;
      this.onChange();
    };
    let grip = null;
    onGesture(node, {
      tap: () => (kind === "edge" ? split() : select()),
      start: (press) => {
        if (kind === "edge" && !split()) return false;
        if (kind !== "edge") {
          select();
          this.change(this.points);
        }
        grip = { from: pixelAt(press), points: this.points, corner: this.#selected };
      },
      move: (event) => this.adjust(this.#moved(grip.points, grip.corner, along(pixelAt(event), grip.from, -1))),
    });
    node.onkeydown = (event) => {
      if (kind === "edge" && [" ", "Enter"].includes(event.key)) split();
      else if (kind !== "edge" && event.key in ARROWS) this.#nudge(index ?? null, event);
      else if (kind === "corner" && ["Delete", "Backspace"].includes(event.key)) this.#cutCorner(index);
      else return;
      event.preventDefault();
    };
    return node;
  }

  #nudge(corner, { key, shiftKey }) {
    const length = Math.max(Math.round(this.size[0] * KEY_STEP), 1) * (shiftKey ? 10 : 1);
    this.#selected = corner;
    this.change(this.#moved(this.points, corner, along([0, 0], ARROWS[key], length)));
  }

  #cutCorner(index) {
    this.#selected = index;
    this.cut();
    this.focus();
  }

  /** One corner, or with null all of them, as far as the picture allows. What was outside it may stay so. */
  #moved(points, corner, by) {
    const box = boxAround(corner === null ? points : [points[corner]]);
    const room = (axis) => [Math.min(-box[axis], 0), Math.max(this.size[axis] - box[axis] - box[axis + 2], 0)];
    const step = by.map((length, axis) => clamp(length, ...room(axis)));
    return points.map((point, index) => (corner === null || index === corner ? along(point, step) : point));
  }
}
