// Drawing on a canvas in the pixels of the source, with lines and text that keep their size on the screen.

import { BACK } from "./colours.js";
import { along, clamp, cornersOf } from "./geometry.js";

export const FONT = "Inter, system-ui, sans-serif";
const SMALL_PX = 480; // a narrower picture has smaller and shorter tags

/** A canvas's context, cleared, as sharp as the screen, and measured in CSS pixels. */
export function freshContext(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(context, { textBaseline: "middle", lineJoin: "round", lineCap: "round" });
}

/** Where a picture of this size lies in a canvas, and how many CSS pixels one of its own takes. */
export function placement(canvas, [width, height]) {
  const scale = Math.min(canvas.clientWidth / width, canvas.clientHeight / height);
  return { scale, left: (canvas.clientWidth - width * scale) / 2, top: (canvas.clientHeight - height * scale) / 2 };
}

export class Pen {
  constructor(canvas, size) {
    const { scale, left, top } = placement(canvas, size);
    [this.scale, this.width, this.height] = [scale, size[0] * scale, size[1] * scale];
    this.context = freshContext(canvas);
    this.isSmall = this.width < SMALL_PX;
    this.context.font = `600 ${this.isSmall ? 9 : 12}px ${FONT}`;
    this.context.translate(left, top);
    this.context.rect(0, 0, this.width, this.height);
    this.context.clip();
  }

  path(points, closed = false) {
    this.context.beginPath();
    for (const [x, y] of points) this.context.lineTo(x * this.scale, y * this.scale);
    if (closed) this.context.closePath();
    return this;
  }

  box(box) {
    return this.path(cornersOf(box), true);
  }

  /** Over a dark edge, so that it shows on any picture. */
  stroke(colour, width = 2, dash = []) {
    this.context.setLineDash(dash);
    Object.assign(this.context, { strokeStyle: "#0004", lineWidth: width + 2 }).stroke();
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width }).stroke();
    return this;
  }

  fill(colour) {
    Object.assign(this.context, { fillStyle: colour }).fill();
    return this;
  }

  glow(colour, width) {
    this.context.setLineDash([]);
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width }).stroke();
    return this;
  }

  hatch(points, colour) {
    this.context.save();
    this.path(points, true).context.clip();
    this.context.beginPath();
    for (let x = -this.height; x < this.width; x += 10) {
      this.context.moveTo(x, this.height);
      this.context.lineTo(x + this.height, 0);
    }
    this.glow(colour, 1).context.restore();
  }

  /** From a point along a unit step, between two distances on the screen. */
  arrow(point, [dx, dy], from, to, colour) {
    const at = (length, aside = 0) => along(along(point, [dx, dy], length / this.scale), [-dy, dx], aside / this.scale);
    this.path([at(from), at(to), at(to - 6, 5), at(to), at(to - 6, -5)]).stroke(colour);
  }

  /** Above a point, or `centred` on it. */
  tag(text, [x, y], colour, centred = false) {
    const [height, padding] = this.isSmall ? [13, 3] : [18, 5];
    const length = this.context.measureText(text).width + 2 * padding;
    const [dx, dy] = centred ? [length / 2, height / 2] : [1, height + 3];
    const left = clamp(x * this.scale - dx, 0, Math.max(this.width - length, 0));
    const top = clamp(y * this.scale - dy, 0, this.height - height);
    this.context.beginPath();
    this.context.roundRect(left, top, length, height, padding);
    this.fill(colour);
    Object.assign(this.context, { fillStyle: BACK }).fillText(text, left + padding, top + height / 2 + 0.5);
  }
}
