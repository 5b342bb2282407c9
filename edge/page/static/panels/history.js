// The history, newest first. Older entries come as it is scrolled, and new ones wait while the person is at it.

import { $, element, fill, setText } from "../base/dom.js";
import { ask, reasonFor } from "../base/server.js";
import { isInUse } from "../base/taps.js";
import { dateAndTime, day } from "../base/words.js";
import { createRow, updateRow } from "./entry-row.js";
import { filters, startFilters } from "./filters.js";

const FULL_PAGE = 30;
const MOST_UNATTENDED = 300; // entries, on a page that is left open for days
const STALE_MS = 10 * 60000; // after this long, what is new may not reach back to what is held

const keyOf = ({ position, kind, name, target }) => JSON.stringify([position, kind, kind !== "mark" && [name, target]]);
const isOlder = (a, b) => a[0] < b[0] || (a[0] === b[0] && a[1] < b[1]);

const newestFirst = ({ position: a }, { position: b }) => isOlder(a, b) - isOlder(b, a);

export class History {
  #options;
  #listing = null; // of one search: { entries, waiting, before, total, isLoading, askedAt, trouble }
  #edits = new Map(); // what the person has changed, which the log may not hold yet
  #current = null;

  /** `open(entry)` plays one, `actionsFor(entry)` gives its row's buttons, and `scope()` more for each question. */
  constructor({ open, actionsFor = () => [], scope = () => ({}) }) {
    this.#options = { open, actionsFor, scope };
    const newest = () => this.#listing?.entries[0]?.wall ?? Date.now() / 1000;
    startFilters(() => this.reset(), newest);
    $("history-more").onclick = () => this.#more();
    $("history-new").onclick = () => {
      scrollTo(0, 0);
      this.#takeNews();
    };
    new IntersectionObserver(() => this.#moreIfInSight()).observe($("history-more"));
  }

  reset() {
    this.#listing = { entries: [], waiting: null, before: [], askedAt: Date.now() };
    this.#edits.clear();
    this.#show();
    return this.#more();
  }

  /** Looks for what is new or has changed. */
  async refresh() {
    const listing = this.#listing;
    if (!listing || listing.trouble || Date.now() - listing.askedAt > STALE_MS) return this.reset();
    if (listing.isLoading) return;
    const page = await this.#ask({ recent: true }).catch(() => null);
    if (!page || listing !== this.#listing || listing.isLoading) return;
    const held = listing.waiting?.entries ?? listing.entries;
    const told = new Set(page.entries.map(keyOf));
    const undoable = held.filter((entry) => this.#edits.has(keyOf(entry)) && !told.has(keyOf(entry)));
    const older = page.before ? held.filter((entry) => isOlder(entry.position, page.before)) : [];
    const isApart = page.entries.length >= FULL_PAGE && older.length === held.length;
    const before = isApart || !page.before ? page.before : (listing.waiting ?? listing).before;
    const entries = [...page.entries, ...(isApart ? [] : new Set([...undoable, ...older]))];
    listing.waiting = { entries: entries.sort(newestFirst), before };
    Object.assign(listing, { total: page.total, askedAt: Date.now() });
    const isUnchanged = String(listing.waiting.entries.map(keyOf)) === String(listing.entries.map(keyOf));
    const isAtIt = isInUse($("history-card")) || scrollY > 0;
    if (!isAtIt && !isUnchanged) listing.waiting = shortened(listing.waiting);
    if (isUnchanged || !isAtIt || !listing.entries.length) this.#takeNews();
    else this.#show();
  }

  /** Shows an entry as the person has just changed it. */
  edit(entry) {
    this.#edits.set(keyOf(entry), entry);
    this.#show();
  }

  highlight(entry) {
    this.#current = entry && keyOf(entry);
    this.#show();
  }

  #ask(parameters) {
    return ask("history", { ...filters(), ...this.#options.scope(), ...parameters });
  }

  #takeNews() {
    Object.assign(this.#listing, this.#listing.waiting, { waiting: null });
    this.#show();
  }

  #moreIfInSight() {
    const { top, height } = $("history-more").getBoundingClientRect();
    if (height && top < innerHeight && !this.#listing?.trouble) this.#more();
  }

  async #more() {
    const listing = this.#listing;
    if (!listing?.before || listing.isLoading) return;
    listing.isLoading = true;
    try {
      const page = await this.#ask({ before_run: listing.before[0], before_seq: listing.before[1] });
      listing.entries = [...listing.entries, ...page.entries];
      Object.assign(listing, { before: page.before, total: page.total, waiting: null, trouble: null });
      listing.reached = page.reached ?? listing.reached;
    } catch (error) {
      listing.trouble = reasonFor(error);
    }
    listing.isLoading = false;
    if (listing !== this.#listing) return;
    this.#show();
    this.#moreIfInSight();
  }

  #show() {
    if (!this.#listing) return;
    const { entries, waiting, total, before } = this.#listing;
    const fresh = new Map(waiting?.entries.map((entry) => [keyOf(entry), entry]));
    const shown = entries.map((entry) => this.#edits.get(keyOf(entry)) ?? fresh.get(keyOf(entry)) ?? entry);
    fill($("history"), withDays(shown), {
      key: (item) => (item.day ? [item.day, item.turn] : keyOf(item)),
      create: (item) => (item.day ? element("li", "day", item.day) : this.#createRow(item)),
      update: (row, item) => {
        if (item.day) return;
        updateRow(row, item);
        row.firstChild.setAttribute("aria-current", keyOf(item) === this.#current);
      },
    });
    for (const entry of entries) fresh.delete(keyOf(entry));
    setText($("history-new"), fresh.size ? `${fresh.size} new` : "");
    setText($("history-title"), total == null ? "History" : `History · ${total.toLocaleString()}`);
    setText($("history-more"), this.#footer());
    $("history-more").disabled = !before;
  }

  #createRow(entry) {
    return createRow(entry, this.#options.open, this.#options.actionsFor(entry));
  }

  #footer() {
    const { entries, before, total, reached, trouble } = this.#listing;
    if (trouble) return `${trouble} Try again`;
    if (before) return reached ? `Looking further back than ${dateAndTime(reached)}…` : "Looking further back…";
    if (total === null) return "Reading the log…";
    if (entries.length) return "There is nothing earlier.";
    return Object.values(filters()).some(Boolean) ? "Nothing fits." : "Nothing has happened so far.";
  }
}

function shortened({ entries, before }) {
  const cut = entries[MOST_UNATTENDED]?.position;
  const kept = cut && entries.filter(({ position }) => isOlder(cut, position));
  return kept?.length ? { entries: kept, before: kept.at(-1).position } : { entries, before };
}

/** With a heading above each day. A clock that was set back gives a day a second turn. */
function withDays(entries) {
  const days = [];
  return entries.flatMap((entry) => {
    if (!entry.wall || day(entry.wall) === days.at(-1)) return [entry];
    days.push(day(entry.wall));
    return [{ day: days.at(-1), turn: days.filter((name) => name === days.at(-1)).length }, entry];
  });
}
