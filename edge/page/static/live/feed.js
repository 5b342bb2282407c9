// Pulls the newest view from the board, and goes on trying through restarts and outages.

import { sleep, untilVisible } from "../base/dom.js";
import { ask, send } from "../base/server.js";

const RETRY_MS = 1000;
const TIMEOUT_MS = 6000;
const STALE_S = 2.5;

export const feed = {
  view: null,
  error: null, // of the latest request
  heardAt: 0,

  /** Seconds since the last answer. */
  get silence() {
    return (Date.now() - this.heardAt) / 1000;
  },

  /** Seconds since the camera's last frame, or null before its first. */
  get age() {
    return this.view?.age_s == null ? null : this.view.age_s + this.silence;
  },

  get isStale() {
    if (this.error || this.age === null || this.view.ended) return true;
    return (this.view.is_file ? this.silence : this.age) > STALE_S;
  },
};

/** `isAway()` says that no pictures are wanted. */
export async function watch(onChange, isAway) {
  for (;;) {
    await untilVisible();
    const old = feed.view;
    try {
      const query = { after: old?.picturedFrame, session: old?.session, midnight: midnight(), away: isAway() || null };
      const view = await ask("view", query, TIMEOUT_MS);
      if (view.picture) view.picturedFrame = view.frame;
      const kept = view.session === old?.session ? old : {}; // the last picture stays until there is another
      Object.assign(feed, { view: { ...kept, ...view }, error: null, heardAt: Date.now() });
    } catch (error) {
      feed.error = error;
    }
    try {
      onChange();
    } catch (error) {
      reportError(error); // one view that cannot be shown must not end the watching
    }
    if (old?.picture !== feed.view?.picture) old?.picture?.close();
    if (feed.error || feed.view.ended) await sleep(RETRY_MS);
  }
}

/** Sends a request that is about the run which the page shows, and no later one. */
export const sendToRun = (path, body) => send(path, { ...body, session: feed.view?.session });
export const command = (name, fields = {}) => sendToRun("command", { command: name, ...fields });

/** The view with all taken out that is no longer known to be so. */
export function asKnown(view) {
  if (!feed.isStale) return view;
  const targets = view.ended ? [] : view.targets.map((it) => ({ id: it.id, class: it.class, state: "unknown" }));
  const zones = view.zones.map((zone) => ({ ...zone, state: zone.ignore ? "ignored" : "unknown" }));
  return { ...view, targets, zones, scores: [], under_way: [], sight: null };
}

/** When the person's day began, by the board's clock. */
function midnight() {
  const start = new Date().setHours(0, 0, 0, 0) / 1000;
  const aheadBy = feed.view ? feed.view.now - feed.heardAt / 1000 : 0;
  return start + Math.round(aheadBy / 900) * 900;
}
