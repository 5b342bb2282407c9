// The timeline of a run: a ruler, and rows of tracks, events, pictures and labels. It zooms from a day to a second.

import { $, clamp, clock, colourOf, freshContext } from "./common.js";

const [GUTTER, RULER, ROW] = [62, 24, 26];
const ROWS = ["Tracks", "Events", "Pictures", "Labels"];
const TICKS_S = [0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400, 604800];
const LEAST_SPAN_S = 2;
const canvas = $("timeline");

export class Timeline {
  run = null; // {start, end, tracks, losses, events, pictures, labels}
  time = 0;
  #span = Infinity; // seconds in sight; infinite while the whole run is
  #from = 0;
  #draft = null;

  constructor({ seek, label }) {
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      if (event.offsetY >= RULER + 3 * ROW) this.#draft = [this.#timeAt(event), this.#timeAt(event)];
      seek(this.#timeAt(event));
    };
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      if (this.#draft) this.#draft[1] = this.#timeAt(event);
      seek(this.#timeAt(event));
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      const [start, end] = this.#draft?.sort((a, b) => a - b) ?? [0, 0];
      this.#draft = null;
      if (event.type === "pointerup" && this.#x(end) - this.#x(start) > 3) label(start, end);
      this.draw();
    };
    canvas.onwheel = (event) => (event.preventDefault(), this.zoom(Math.exp(event.deltaY / 300)));
  }

  zoom(factor) {
    const span = Math.max(this.#visible() * factor, LEAST_SPAN_S);
    this.#span = span < this.run.end - this.run.start ? span : Infinity;
    this.#from = this.time - span / 2;
    this.draw();
  }

  draw() {
    const { start, end, tracks, losses, events, pictures, labels } = this.run;
    const span = this.#visible();
    if (this.time < this.#from || this.time > this.#from + span) this.#from = this.time - span / 2;
    this.#from = clamp(this.#from, start, Math.max(end - span, start));
    Object.assign(canvas, { ariaValueMin: start, ariaValueMax: end, ariaValueNow: this.time, ariaValueText: clock(this.time) });

    const [context, width, height] = freshContext(canvas);
    Object.assign(context, { font: "11px Inter, system-ui, sans-serif", textBaseline: "middle" });
    const paint = (fillStyle) => Object.assign(context, { fillStyle });
    const bar = (row, [from, to], colour, lane = 0, lanes = 1, least = 2) => {
      const [left, right] = [Math.max(this.#x(from), GUTTER), Math.min(this.#x(to), width)];
      const pitch = (ROW - 8) / lanes;
      if (right >= left) paint(colour).fillRect(left, RULER + row * ROW + 4 + lane * pitch, Math.max(right - left, least), pitch - (lanes > 1));
    };

    ROWS.forEach((name, row) => {
      paint("#93a0b4").fillText(name, 0, RULER + (row + 0.5) * ROW);
      paint("#0c0f14").fillRect(GUTTER, RULER + row * ROW + 1, width - GUTTER, ROW - 2);
    });
    const tick = TICKS_S.find((seconds) => (seconds / span) * (width - GUTTER) > 64) ?? span;
    for (let time = Math.ceil(this.#from / tick) * tick; time <= this.#from + span; time += tick) {
      paint("#2a3341").fillRect(this.#x(time), 6, 1, height);
      if (this.#x(time) < width - 44) paint("#93a0b4").fillText(clock(time, tick < 1 ? 1 : 0), this.#x(time) + 5, 12);
    }

    const lanes = Math.min(new Set(tracks.map(([, , id]) => id)).size, 4);
    for (const [from, to, id] of tracks) bar(0, [from, to], colourOf(id), (id + lanes - 1) % lanes, lanes);
    for (const [from, to, id] of losses) bar(0, [from, to], "#0c0f14b0", (id + lanes - 1) % lanes, lanes, 0);
    for (const interval of events) bar(1, interval, "#fb718566");
    for (const [, , fired] of events) if (fired !== null) bar(1, [fired, fired], "#fb7185");
    for (const interval of pictures) bar(2, interval, "#475569");
    for (const label of labels) {
      bar(3, [label.start, label.end], "#fbbf24");
      const room = Math.min(this.#x(label.end), width) - Math.max(this.#x(label.start), GUTTER);
      if (room > context.measureText(label.event).width + 8) {
        paint("#0c0f14").fillText(label.event, Math.max(this.#x(label.start), GUTTER) + 4, RULER + 3.5 * ROW);
      }
    }
    if (this.#draft) bar(3, [Math.min(...this.#draft), Math.max(...this.#draft)], "#fbbf2488");
    paint("#e8ecf2").fillRect(Math.min(this.#x(this.time) - 1, width - 2), 0, 2, height);
  }

  #visible() {
    return Math.min(this.#span, Math.max(this.run.end - this.run.start, 0.001));
  }

  #x(time) {
    return GUTTER + ((time - this.#from) / this.#visible()) * (canvas.clientWidth - GUTTER);
  }

  #timeAt(event) {
    const share = clamp((event.offsetX - GUTTER) / (canvas.clientWidth - GUTTER), 0, 1);
    return this.#from + share * this.#visible();
  }
}
