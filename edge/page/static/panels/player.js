// Plays a run from the log: one request at a time, always for the latest time asked for, so scrubbing never queues up.

import { $, setText } from "../base/dom.js";
import { ask } from "../base/server.js";
import { isTyping } from "../base/taps.js";
import { clamp } from "../picture/geometry.js";

const LEAST_TICK_S = 0.03;
const LONGEST_TICK_S = 0.25; // a slow server slows the playing, and skips no more than this
const MOST_WAITING_STEPS = 10;

export class Player {
  run = null; // its key; null while there is nothing to play
  start = 0;
  end = 0;
  time = 0;
  view = null;
  error = null;
  #playing = null;
  #steps = [];
  #shownFor = null;
  #isLoading = false;
  #onChange;

  /** `onChange()` is called for each new time, view or error. */
  constructor(onChange) {
    this.#onChange = onChange;
    $("play").onclick = () => this.play(!this.#playing);
    $("step-back").onclick = () => this.step(-1);
    $("step-on").onclick = () => this.step(1);
    addEventListener("keydown", (event) => this.run && this.#onKey(event));
  }

  open(run, start, end, time = start) {
    this.play(false);
    this.view?.picture?.close();
    Object.assign(this, { run, start, end, view: null, error: null });
    this.#shownFor = null;
    if (run) this.seek(time);
  }

  seek(time) {
    this.time = clamp(time, this.start, this.end);
    this.#steps = [];
    this.#onChange();
    this.#load();
  }

  /** Asks for the same moment again, since the log may have grown. */
  reload() {
    if (this.#isLoading || !this.run) return;
    this.#shownFor = null;
    this.#load();
  }

  /** One frame on, or with -1 back. */
  step(direction) {
    this.play(false);
    if (this.#steps.length < MOST_WAITING_STEPS) this.#steps.push(direction);
    this.#load();
  }

  play(on) {
    cancelAnimationFrame(this.#playing);
    this.#playing = null;
    setText($("play"), on ? "Pause" : "Play");
    if (!on) return;
    if (this.time >= this.end) this.seek(this.start);
    let last = performance.now();
    const tick = () => {
      this.#playing = requestAnimationFrame(tick);
      const elapsed = (performance.now() - last) / 1000;
      if (elapsed < LEAST_TICK_S || this.#isLoading) return;
      last = performance.now();
      this.seek(this.time + Math.min(elapsed, LONGEST_TICK_S) * $("speed").value);
      if (this.time >= this.end) this.play(false);
    };
    tick();
  }

  #onKey(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (isTyping(event) || event.altKey || event.ctrlKey || event.metaKey) return;
    if (direction && event.shiftKey) this.seek(this.time + direction);
    else if (direction) this.step(direction);
    else if (event.key === " " && !event.target.matches("button")) this.play(!this.#playing);
    else return;
    event.preventDefault();
  }

  async #load() {
    if (this.#isLoading) return;
    this.#isLoading = true;
    const wanted = () => `${this.run} ${this.time}`;
    while (this.run && (this.#shownFor !== wanted() || this.#steps.length)) {
      const [run, asked] = [this.run, wanted()];
      const step = this.#shownFor === asked ? this.#steps.shift() : null;
      const time = (step && this.view?.time) ?? this.time;
      const answer = await ask("moment", { run, time, step }).catch((error) => error);
      if (run !== this.run) continue;
      const hasStepped = step && asked === wanted() && answer.time != null;
      if (hasStepped) this.time = clamp(answer.time, this.start, this.end);
      this.#shownFor = hasStepped && this.time === answer.time ? wanted() : asked;
      this.#take(answer);
    }
    this.#isLoading = false;
  }

  #take(answer) {
    this.error = answer instanceof Error ? answer : null;
    if (this.error) {
      this.play(false);
    } else {
      this.view?.picture?.close();
      this.view = answer;
    }
    this.#onChange();
  }
}
