// Drawing a zone or a line, changing one, and saving it.

import { $ } from "../base/dom.js";
import { isByKeyboard, oneAtATime } from "../base/taps.js";
import { complain, dismiss, tell } from "../base/toast.js";
import { GOOD } from "../picture/colours.js";
import { boxAround, boxHolds, cornersOf, distance, thickness } from "../picture/geometry.js";
import { Sketch } from "../picture/sketch.js";
import { pixelAt, screenScale } from "../picture/stage.js";
import { drawZone } from "../picture/zones.js";
import { command, feed } from "./feed.js";
import { adaptForm, fillForm, mistakeIn, readForm } from "./zone-form.js";

const LEAST_PX = 6; // on the screen, of a line's length and a zone's thickness
const FINGER_PX = 16;
const STARTING_SHAPES = {
  line: [
    [0.5, 0.2],
    [0.5, 0.8],
  ],
  polygon: cornersOf([0.35, 0.3, 0.3, 0.4]),
};

let editing = null; // { sketch, saved }, where `saved` is the zone as it was, or null for a new one
let draggedFrom = null;
let redraw;

export function startZones(onChange) {
  redraw = onChange;
  $("new-zone").onclick = (click) => begin("polygon", isByKeyboard(click));
  $("new-line").onclick = (click) => begin("line", isByKeyboard(click));
  $("sketch-undo").onclick = () => editing.sketch.undo();
  $("sketch-cut").onclick = () => editing.sketch.cut();
  $("sketch-cancel").onclick = finish;
  $("zone-form").oninput = redraw;
  $("zone-form").onsubmit = oneAtATime(save);
  $("zone-remove").onclick = oneAtATime(remove);
  addEventListener("keydown", ({ key }) => key === "Escape" && editing && $("zone-form").offsetParent && finish());
}

export function editZone(name) {
  const zone = feed.view.zones.find((zone) => zone.name === name);
  open(zone, zone);
}

export function showZoneForm() {
  $("zone-form").hidden = !editing;
  $("zones-card").hidden = Boolean(editing);
  if (!editing) return;
  const { sketch } = editing;
  adaptForm(sketch.isPolygon ? null : sketch.points);
  $("sketch-undo").disabled = !sketch.canUndo;
  $("sketch-cut").hidden = !sketch.isPolygon;
  $("sketch-cut").disabled = !sketch.canCut;
}

/** What a pointer does on the picture in the Set up tab, and what is drawn for it. */
export const zoneTool = {
  get takesTouch() {
    return editing?.sketch.points.length === 0;
  },

  get sketch() {
    return editing?.sketch;
  },

  get hiddenZone() {
    return editing?.saved?.name;
  },

  get hint() {
    if (!editing) return "Draw a zone or a line, or tap one to change it.";
    const { isWhole, isPolygon } = editing.sketch;
    if (!isWhole) return isPolygon ? "Tap each corner, or drag a rectangle." : "Tap its two ends, or drag it.";
    return isPolygon ? "Drag a corner, or the middle to move it all. + adds a corner." : "Drag an end, or the middle.";
  },

  draw(pen) {
    const { points, isPolygon } = editing?.sketch ?? {};
    if (points?.length) drawZone(pen, { ...readForm(), points, line: !isPolygon }, GOOD);
  },

  tap(event) {
    const point = pixelAt(event);
    if (editing && !editing.saved) editing.sketch.add(point);
    if (editing) return;
    const area = ({ points }) => boxAround(points)[2] * boxAround(points)[3];
    const near = feed.view.zones.filter(({ points }) => boxHolds(boxAround(points), point, FINGER_PX / screenScale()));
    if (near.length) editZone(near.sort((a, b) => area(a) - area(b))[0].name);
  },

  start(press) {
    if (!this.takesTouch) return false;
    draggedFrom = pixelAt(press);
    editing.sketch.change([]);
  },

  move(event) {
    const ends = [draggedFrom, pixelAt(event)];
    editing?.sketch.adjust(editing.sketch.isPolygon ? cornersOf(boxAround(ends)) : ends);
  },
};

/** A keyboard cannot tap, so it starts with a shape to move. */
function begin(shape, byKeyboard) {
  const [width, height] = feed.view.size;
  const points = byKeyboard ? STARTING_SHAPES[shape].map(([x, y]) => [x * width, y * height]) : [];
  open({ points, line: shape === "line" }, null);
}

function open(zone, saved) {
  const sketch = new Sketch({ points: zone.points, size: feed.view.size, isPolygon: !zone.line, onChange: redraw });
  editing = { sketch, saved };
  fillForm(zone, !saved);
  dismiss();
  scrollTo(0, 0);
  redraw();
  sketch.focus();
}

function finish() {
  editing = null;
  redraw();
}

function mistakeInShape({ points, isWhole, isPolygon }) {
  if (!isWhole) return isPolygon ? "A zone needs three corners. Tap them on the picture." : "Tap the line’s two ends.";
  if (!isPolygon) return distance(...points) * screenScale() < LEAST_PX && "The line’s ends are in the same place.";
  return thickness(points) * screenScale() < LEAST_PX && "Those corners lie in a row, so the zone has no inside.";
}

async function save() {
  const { sketch, saved } = editing;
  const settings = readForm();
  const otherNames = feed.view.zones.map(({ name }) => name).filter((name) => name !== saved?.name);
  const mistake = mistakeInShape(sketch) || mistakeIn(settings, otherNames);
  if (mistake) return complain(mistake);
  const points = sketch.points.map((point) => point.map((value) => Math.round(value * 10) / 10));
  const zone = { ...settings, size: sketch.size, [sketch.isPolygon ? "polygon" : "line"]: points };
  if (!(await command("zone", { zone, replaces: saved?.name }))) return;
  finish();
  const { name } = zone;
  const caveat = feed.view.replay ? "" : " The log is off, so it lasts only until a restart.";
  tell(`Saved “${name}”.${caveat}`, () => (saved?.drawn ? restore(saved, name) : command("unzone", { name })));
}

async function remove() {
  const { saved } = editing;
  if (!(await command("unzone", { name: saved.name }))) return;
  finish();
  tell(`Removed “${saved.name}”.`, () => restore(saved));
}

function restore({ points, drawn, state, ...zone }, replaces) {
  return command("zone", { zone, replaces });
}
