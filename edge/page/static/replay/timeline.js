// The timeline's gestures. A drag along it seeks, or in the Labels row makes or changes a label. It zooms from a day
// to a second. A finger that goes up or down is scrolling the page.

import { $ } from "../base/dom.js";
import { onGesture } from "../base/gestures.js";
import { clock } from "../base/words.js";
import { clamp } from "../picture/geometry.js";
import { drawTimeline, GUTTER, ROWS } from "./timeline-art.js";

const LEAST_SPAN_S = 2;
const LEAST_LABEL_PX = 4;
const GRIP_PX = { mouse: 6, pen: 8, touch: 14 }; // from a label's edge

const canvas = $("timeline");

export class Timeline {
  #shown = null; // { run, time, labels, picked }
  #span = Infinity; // seconds in sight; infinite while the whole run is
  #from = 0;
  #drag = null; // in the Labels row: { label, part, from, bounds }

  /** `reshape(label, bounds)` is called with a label of null for a new one. */
  constructor({ seek, open, reshape }) {
    onGesture(canvas, {
      tap: (event) => {
        const label = this.#grip(event)?.label;
        seek(this.#timeAt(event));
        if (label) open(label);
      },
      start: (press, event) => {
        const isAcross = Math.abs(event.clientX - press.clientX) > Math.abs(event.clientY - press.clientY);
        if (!this.#shown || (press.pointerType === "touch" && !isAcross)) return false;
        this.#drag = this.#grip(press);
      },
      move: (event) => {
        if (this.#drag) this.#drag.bounds = this.#boundsAt(this.#timeAt(event));
        seek(this.#timeAt(event));
      },
      end: () => {
        const { label, part, bounds } = this.#drag ?? {};
        this.#drag = null;
        if (bounds && this.#pixels(bounds.end - bounds.start) >= LEAST_LABEL_PX)
          reshape(part === "new" ? null : label, bounds);
        this.#draw();
      },
      cancel: () => {
        this.#drag = null;
        this.#draw();
      },
    });
    canvas.addEventListener("pointermove", (event) => {
      const part = this.#grip(event)?.part;
      canvas.style.cursor = { start: "ew-resize", end: "ew-resize", whole: "grab", new: "crosshair" }[part] ?? "";
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY / 300));
    });
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  show(shown) {
    if (shown?.run.key !== this.#shown?.run.key) this.#span = Infinity;
    this.#shown = shown;
    canvas.style.visibility = shown ? "" : "hidden";
    this.#draw();
  }

  zoom(factor) {
    if (!this.#shown) return;
    const { run, time } = this.#shown;
    const span = Math.max(this.#visibleSpan() * factor, LEAST_SPAN_S);
    this.#span = span < run.end - run.start ? span : Infinity;
    this.#from = time - span / 2;
    this.#draw();
  }

  #draw() {
    if (!this.#shown) return;
    const { run, time } = this.#shown;
    const span = this.#visibleSpan();
    if (time < this.#from || time > this.#from + span) this.#from = time - span / 2;
    this.#from = clamp(this.#from, run.start, Math.max(run.end - span, run.start));
    const aria = { valuemin: run.start, valuemax: run.end, valuenow: time, valuetext: clock(time) };
    for (const [name, value] of Object.entries(aria)) canvas.setAttribute(`aria-${name}`, value);
    drawTimeline(canvas, run, { range: { from: this.#from, span }, time, labels: this.#labels() });
  }

  /** With the one that is being dragged where it now is. */
  #labels() {
    const { labels, picked } = this.#shown;
    if (!this.#drag?.bounds) return labels;
    const { label, part, bounds } = this.#drag;
    if (part === "new") return [...labels, { event: "", target: picked, ...bounds, isDraft: true }];
    const others = labels.filter((other) => JSON.stringify(other) !== JSON.stringify(label));
    return [...others, { ...label, ...bounds, isDraft: true }];
  }

  /** What a drag from here takes hold of: a label's `start`, `end` or `whole`, or a `new` one. */
  #grip(event) {
    if (!this.#shown || event.clientY - canvas.getBoundingClientRect().top < ROWS.Labels.top) return null;
    const { labels, picked } = this.#shown;
    const from = this.#timeAt(event);
    const isPicked = (label) => picked === null || label.target === picked;
    const edges = labels
      .flatMap((label) =>
        ["start", "end"].map((part) => ({ label, part, away: this.#pixels(Math.abs(label[part] - from)) })),
      )
      .filter(({ away }) => away <= (GRIP_PX[event.pointerType] ?? GRIP_PX.mouse))
      .sort((a, b) => isPicked(b.label) - isPicked(a.label) || a.away - b.away);
    if (edges.length) return { ...edges[0], from };
    const under = labels.filter(({ start, end }) => start <= from && from <= end);
    const own = under.findLast(isPicked);
    return { label: own ?? under.at(-1), part: own ? "whole" : "new", from };
  }

  #boundsAt(time) {
    const { label, part, from } = this.#drag;
    if (part === "whole") {
      const shift = clamp(time - from, this.#shown.run.start - label.start, this.#shown.run.end - label.end);
      return { start: label.start + shift, end: label.end + shift };
    }
    const fixed = part === "new" ? from : label[part === "start" ? "end" : "start"];
    return { start: Math.min(fixed, time), end: Math.max(fixed, time) };
  }

  #visibleSpan() {
    return Math.min(this.#span, Math.max(this.#shown.run.end - this.#shown.run.start, 0.001));
  }

  #pixels(seconds) {
    return (seconds / this.#visibleSpan()) * (canvas.clientWidth - GUTTER);
  }

  #timeAt({ clientX }) {
    const share = (clientX - canvas.getBoundingClientRect().left - GUTTER) / (canvas.clientWidth - GUTTER);
    return this.#from + clamp(share, 0, 1) * this.#visibleSpan();
  }
}
