// How each kind of zone looks: an area is dashed, one that is ignored is hatched, one that warns ahead has a halo,
// and a line has an arrow for each direction.

import { joined } from "../base/words.js";
import { BAD, DIM, TEXT, WARN } from "./colours.js";
import { along, directionsOf, middleOf } from "./geometry.js";

const STATE_COLOURS = { occupied: BAD, unknown: WARN, ignored: DIM };

export function drawZone(pen, zone, colour = STATE_COLOURS[zone.state] ?? TEXT) {
  const { points, line } = zone;
  if (zone.approach_s) pen.path(points, !line).glow(`${colour}30`, 18);
  if (line) {
    pen.path(points).stroke(colour, 3);
    if (points.length === 2) drawDirections(pen, zone, colour);
  } else if (zone.ignore) {
    pen.path(points, true).fill("#0c0f1480").stroke(colour, 1).hatch(points, `${colour}a0`);
  } else {
    pen.path(points, true).fill(`${colour}24`).stroke(colour, 2, [7, 6]);
  }
  const top = points.reduce((highest, point) => (point[1] < highest[1] ? point : highest));
  if (zone.name) pen.tag(joined(zone.name, zone.ignore && "ignored", zone.feet && "feet"), top, colour);
}

/** Its settings, in words. */
export function describeZone(zone) {
  if (zone.ignore) return "nothing is picked up here";
  return joined(
    zone.line ? "line" : "area",
    zone.inward && `in is ${zone.inward}`,
    zone.feet && "feet",
    zone.classes?.join(", "),
    zone.approach_s && `warns ${zone.approach_s} s ahead`,
    zone.linger_s && `linger ${zone.linger_s} s`,
    zone.cooldown_s && `mutes for ${zone.cooldown_s} s`,
  );
}

function drawDirections(pen, { points, inward }, colour) {
  const middle = middleOf(points);
  for (const { name, step } of directionsOf(points, inward)) {
    pen.arrow(middle, step, 8, 28, colour);
    pen.tag(name, along(middle, step, (41 + 12 * Math.abs(step[0])) / pen.scale), colour, true);
  }
}
