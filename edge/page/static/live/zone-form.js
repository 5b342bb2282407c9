// The settings of the zone that is being edited: all that the config has.

import { $, fillSelect, setText } from "../base/dom.js";
import { parseSeconds } from "../base/words.js";
import { directionsOf, dot, WAYS } from "../picture/geometry.js";

const WEEK_S = 7 * 86400;
const SECONDS = { approach_s: ["Warning ahead", 60], linger_s: ["Linger", WEEK_S], cooldown_s: ["Muting", WEEK_S] };
const WORDS = { left: "to the left", right: "to the right", up: "upwards", down: "downwards" };

const form = $("zone-form");
const fields = form.elements;
let inwardStep = null; // which side is in, so that it stays so while the line is turned

/** Nothing of an earlier zone is left in it. */
export function fillForm(zone, isNew) {
  const isConfigured = !isNew && !zone.drawn;
  setText($("zone-title"), `${isNew ? "New" : "Edit"} ${zone.line ? "line" : "zone"}`);
  setText(
    $("zone-note"),
    isConfigured ? "It is from the config, which keeps its name. What you save here overrides it." : "",
  );
  Object.assign(fields.name, { value: zone.name ?? "", readOnly: isConfigured });
  for (const name of ["ignore", "feet"]) fields[name].checked = Boolean(zone[name]);
  for (const name in SECONDS) fields[name].value = zone[name] || "";
  fields.classes.value = zone.classes?.join(", ") ?? "";
  inwardStep = zone.inward ? directionsOf(zone.points, zone.inward).find(({ name }) => name === "in").step : null;
  $("zone-remove").hidden = !zone.drawn;
}

/** Shows the fields that go with this shape. `line` is its points, or null for a polygon. */
export function adaptForm(line) {
  const isIgnored = !line && fields.ignore.checked;
  const shown = { ignore: !line, inward: line, linger_s: !line && !isIgnored };
  for (const name of ["ignore", "inward", "feet", "classes", ...Object.keys(SECONDS)]) {
    fields[name].closest("label").hidden = !(name in shown ? shown[name] : !isIgnored);
  }
  if (!line) return;
  const directions = directionsOf(
    line.length === 2
      ? line
      : [
          [0, 0],
          [0, 1],
        ],
  );
  const inward = inwardStep && directions.find(({ step }) => dot(step, inwardStep) > 0);
  inwardStep = inward ? inward.step : inwardStep;
  const plain = ["", directions.map(({ way }) => way).join(" and ")];
  fillSelect(fields.inward, [plain, ...directions.map(({ way }) => [way, `in is ${WORDS[way]}`])], inward?.way ?? "");
}

/** The settings that are in sight. A number that cannot be read is NaN. */
export function readForm() {
  const read = {
    name: fields.name.value.trim(),
    ignore: fields.ignore.checked,
    feet: fields.feet.checked,
    inward: fields.inward.value || null,
    classes: fields.classes.value
      .split(/[,;]/)
      .map((name) => name.trim())
      .filter(Boolean),
  };
  for (const name in SECONDS) read[name] = parseSeconds(fields[name].value.trim() || "0");
  return Object.fromEntries(Object.entries(read).filter(([name]) => !fields[name].closest("label").hidden));
}

/** What is wrong with them, if anything. That field gets the focus. */
export function mistakeIn(settings, otherNames) {
  const blame = (name, text) => {
    fields[name].focus();
    return text;
  };
  if (!settings.name) return blame("name", "Give it a name, such as door.");
  if (otherNames.includes(settings.name)) return blame("name", `There is already one named “${settings.name}”.`);
  for (const [name, [words, most]] of Object.entries(SECONDS)) {
    if (name in settings && !(settings[name] <= most)) return blame(name, `${words} takes seconds, from 0 to ${most}.`);
  }
  return null;
}

fields.inward.oninput = fields.inward.onchange = () => (inwardStep = WAYS[fields.inward.value] ?? null);
