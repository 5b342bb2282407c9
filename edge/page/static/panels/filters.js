// What is looked for in the history.

import { $ } from "../base/dom.js";
import { recall, remember } from "../base/place.js";

const TYPING_MS = 250;
const FIELDS = { words: $("filter-words"), kind: $("filter-kind"), until: $("filter-until") };

/** `newest()` gives the Unix time from which the field for a time starts. */
export function startFilters(onChange, newest) {
  let timer;
  for (const [name, field] of Object.entries(FIELDS)) {
    field.value = recall(name) ?? "";
    field.oninput = field.onchange = () => {
      if (field.value === (recall(name) ?? "")) return;
      remember({ [name]: field.value });
      clearTimeout(timer);
      timer = setTimeout(onChange, TYPING_MS);
    };
  }
  FIELDS.until.onfocus = () => (FIELDS.until.value ||= asFieldValue(newest()));
  FIELDS.until.onblur = () => (FIELDS.until.value = recall("until") ?? ""); // unless it was changed, it is off
  $("filters").onsubmit = (event) => event.preventDefault();
}

/** As the server takes them. A time counts up to the end of its minute. */
export function filters() {
  const until = recall("until") && new Date(recall("until")).getTime() / 1000 + 59.999;
  return { words: FIELDS.words.value.trim(), kind: FIELDS.kind.value, until: until || "" };
}

function asFieldValue(wall) {
  const date = new Date(wall * 1000);
  return new Date(date - date.getTimezoneOffset() * 60000).toISOString().slice(0, 16);
}
