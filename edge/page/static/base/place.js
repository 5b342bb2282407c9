// Where the person is on the page. It is kept in the address, so that a reload or a bookmark comes back to it.

import { $ } from "./dom.js";

const WRITE_GAP_MS = 400; // Safari allows 100 changes of address in 30 s

const place = new URLSearchParams(location.hash.slice(1));
let writing = null;

export const recall = (name) => place.get(name);

export function remember(values) {
  for (const [name, value] of Object.entries(values)) {
    if (value == null || value === "") place.delete(name);
    else place.set(name, value);
  }
  writing ??= setTimeout(() => {
    writing = null;
    history.replaceState(null, "", `#${place}`);
  }, WRITE_GAP_MS);
}

export const currentTab = () => document.body.dataset.tab;

/** The first of `names` is the usual one. Gives a function that opens a tab. */
export function startTabs(names, onOpen) {
  const buttons = document.querySelectorAll("nav button");

  function open(name) {
    document.body.dataset.tab = name;
    for (const button of buttons) button.setAttribute("aria-current", button.dataset.opens === name);
    remember({ tab: name === names[0] ? null : name });
    scrollTo(0, 0);
    onOpen(name);
  }

  for (const button of buttons) button.onclick = () => open(button.dataset.opens);
  open(names.includes(recall("tab")) ? recall("tab") : names[0]);
  return open;
}

/** The bars under the picture take turns in one place. */
export function showBar(id) {
  for (const bar of $("viewer").querySelectorAll(":scope > .bar")) bar.hidden = bar.id !== id;
}

addEventListener("hashchange", () => location.reload()); // another place was pasted in
