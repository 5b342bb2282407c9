// Draws the timeline: a ruler, and rows of pictures, tracks, events and labels, with each gap across them all.

import { clock, whose } from "../base/words.js";
import { BACK, BAD, CARD, colourOf, DIM, GOOD, INFO, LINE, TEXT, WARN } from "../picture/colours.js";
import { FONT, freshContext } from "../picture/pen.js";

export const GUTTER = 54;
export const ROWS = {
  Pictures: { top: 20, height: 14 },
  Tracks: { top: 35, height: 24 },
  Events: { top: 60, height: 20 },
  Labels: { top: 81, height: 32 },
};
const TICKS_S = [0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400, 604800];
const LEAST_TICK_PX = 64;
const MOST_LANES = 4;
const CHANGE_COLOURS = { new: GOOD, gone: DIM, earlier: INFO, later: WARN };

/** `range` is { from, span }: the seconds in sight. A label that `isDraft` is not saved yet. */
export function drawTimeline(canvas, run, { range, time, labels }) {
  const context = freshContext(canvas);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const xOf = (moment) => GUTTER + ((moment - range.from) / range.span) * (width - GUTTER);
  const paint = (fillStyle) => Object.assign(context, { fillStyle });
  context.font = `11px ${FONT}`;

  /** Gives its left side and width, or null if it is out of sight. */
  function bar({ top, height }, from, to, colour, least = 2) {
    const [left, right] = [Math.max(xOf(from), GUTTER), Math.min(xOf(to), width)];
    if (right < left) return null;
    paint(colour).fillRect(left, top, Math.max(right - left, least), height);
    return [left, right - left];
  }

  function caption(texts, place, y, colour) {
    const text = place && texts.find((one) => context.measureText(one).width + 12 < place[1]);
    if (text) paint(colour).fillText(text, place[0] + 6, y);
  }

  for (const [name, row] of Object.entries(ROWS)) {
    paint(DIM).fillText(name, 0, row.top + row.height / 2);
    paint(CARD).fillRect(GUTTER, row.top, width - GUTTER, row.height);
  }
  const tick = TICKS_S.find((seconds) => (seconds / range.span) * (width - GUTTER) > LEAST_TICK_PX) ?? range.span;
  for (let moment = Math.ceil(range.from / tick) * tick; moment <= range.from + range.span; moment += tick) {
    paint(LINE).fillRect(xOf(moment), 4, 1, height);
    if (xOf(moment) < width - 44) paint(DIM).fillText(clock(moment, tick < 1 ? 1 : 0), xOf(moment) + 5, 10);
  }

  for (const [from, to] of run.pictures) bar(lane(ROWS.Pictures), from, to, "#475569");
  const lanes = Math.min(run.tracks.length, MOST_LANES);
  const laneOf = (id) => lane(ROWS.Tracks, (id + lanes - 1) % lanes, lanes);
  for (const [from, to, id] of run.tracks) bar(laneOf(id), from, to, colourOf(id));
  for (const [from, to, id] of run.losses) bar(laneOf(id), from, to, `${BACK}b0`, 0);

  for (const entry of run.entries.filter(({ kind }) => kind === "event" || kind === "mark")) {
    const colour = entry.kind === "mark" ? TEXT : (CHANGE_COLOURS[entry.change] ?? BAD);
    bar(lane(ROWS.Events), entry.began ?? entry.time, entry.end ?? run.end, `${colour}40`);
    if (entry.kind === "event") bar(lane(ROWS.Events), entry.time, entry.time, colour);
  }
  const across = { top: ROWS.Pictures.top, height: ROWS.Labels.top - ROWS.Pictures.top - 1 };
  for (const gap of run.entries.filter(({ kind }) => kind === "outage")) {
    const place = bar(across, gap.time, gap.end ?? run.end, "#4a3a12");
    caption([gap.name, "Gap"], place, across.top + across.height / 2, WARN);
  }

  for (const label of labels) {
    const row = lane(ROWS.Labels);
    const place = bar(row, label.start, label.end, `${colourOf(label.target)}${label.isDraft ? "90" : "e0"}`);
    for (const edge of [label.start, label.end]) bar(row, edge, edge, TEXT);
    caption([`${label.event} ${whose(label.target)}`, label.event], place, row.top + row.height / 2, BACK);
  }
  paint(TEXT).fillRect(Math.min(xOf(time) - 1, width - 2), 0, 2, height);
}

function lane({ top, height }, index = 0, count = 1) {
  const pitch = (height - 6) / count;
  return { top: top + 3 + index * pitch, height: pitch - (count > 1 ? 1 : 0) };
}
