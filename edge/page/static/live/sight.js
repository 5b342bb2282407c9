// What the detector and motion see, drawn over the picture, with a key that says why each is no target.

import { $, element, fill, setText } from "../base/dom.js";
import { recall, remember } from "../base/place.js";
import { percent } from "../base/words.js";
import { BAD, DIM, GOOD, INFO, TEXT, WARN } from "../picture/colours.js";

const PATCHES = {
  moving: [GOOD, "It moves. It is picked up once it has gone some way."],
  faint: [WARN, "Faint or blurred, like a shadow. It must go further."],
  still: [INFO, "Unlike the background, but not moving."],
  small: [TEXT, "Too small to be a thing of its own."],
};
const PASSED_OVER = {
  dropped: "dropped",
  off: "pick-up is off",
  ignored: "in an ignored zone",
  unsure: "not sure yet",
};
const PASSED_OVER_KEY = [BAD, "Seen and not followed; its tag says why."];

export function startSight(redraw) {
  $("sight").checked = recall("sight") !== null;
  $("sight").onchange = () => {
    remember({ sight: $("sight").checked ? "on" : null });
    redraw();
  };
}

export function showSightKey({ pick_up: pickUp, sight }) {
  const byMotion = pickUp.by === "motion";
  const least = percent(pickUp.min_score);
  const detections = [
    [GOOD, `Detected with a score of ${least} or more.`],
    [WARN, `Under min_score, ${least}: it keeps a target, and starts none.`],
    [DIM, "Where the detector has just looked."],
  ];
  fill($("legend"), $("sight").checked ? [...(byMotion ? Object.values(PATCHES) : detections), PASSED_OVER_KEY] : [], {
    key: ([, text]) => text,
    create: ([colour, text]) => {
      const swatch = element("i", "swatch");
      swatch.style.color = colour;
      return element("li", "row", swatch, text);
    },
  });
  setText($("sight-note"), noteOn(pickUp, sight));
}

export function drawSight(pen, { sight, pick_up: pickUp }) {
  if (!$("sight").checked || !sight) return;
  if (pickUp.by === "motion") {
    for (const [box, kind] of sight.patches ?? []) pen.box(box).fill(`${PATCHES[kind][0]}50`).glow(PATCHES[kind][0], 1);
  }
  for (const box of sight.windows) pen.box(box).stroke(DIM, 1, [3, 4]);
  for (const [box, score, label] of sight.detections) {
    const colour = score >= pickUp.min_score ? GOOD : WARN;
    const [x, y, , height] = box;
    pen.box(box).fill(`${colour}38`).glow(colour, 1);
    pen.tag(`${label ?? ""} ${percent(score)}`.trim(), [x, y + height + 22 / pen.scale], colour);
  }
  for (const [box, why] of sight.passed_over) pen.box(box).stroke(BAD, 2, [3, 5]).tag(PASSED_OVER[why], box, BAD);
}

function noteOn(pickUp, sight) {
  if (pickUp.by === "detector") return `${pickUp.detector} looks only for: ${pickUp.classes.join(", ")}.`;
  if (pickUp.by === "caller") return "Your program brings the detections.";
  if (!pickUp.on && !sight?.patches) return "Pick-up is off, so nothing looks for new things.";
  if (sight && !sight.patches) return "The view is moving, and motion sees nothing until it is still.";
  return "Motion compares the picture with the background that it has learned.";
}
