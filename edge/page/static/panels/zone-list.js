// The list of zones, each with its settings and its state.

import { $, button, element, fill, setPill, setText } from "../base/dom.js";
import { describeZone } from "../picture/zones.js";

/** With `edit(name)`, a row can be pressed. */
export function showZones(zones, edit = null) {
  fill($("zones"), zones, {
    key: ({ name }) => name,
    create: ({ name }) => {
      const parts = [
        element("i", ""),
        element("span", "name stacked", name, element("small", "")),
        element("span", "pill"),
      ];
      return element("li", "", edit ? button("row", () => edit(name), ...parts) : element("span", "row", ...parts));
    },
    update: (row, zone) => {
      row.querySelector("i").className = `swatch ${zone.line ? "line" : zone.ignore ? "ignore" : "area"}`;
      setText(row.querySelector("small"), describeZone(zone));
      setPill(row.querySelector(".pill"), zone.state);
    },
  });
}
