// The target that Mark and Drop mean. One that the person picked is never exchanged for another.

import { $, fillSelect } from "../base/dom.js";
import { isInUse } from "../base/taps.js";

export const NOBODY = 0;
const LINGER_MS = 2500; // the only target stays meant this long after it has gone, as a mark reaches back

let [picked, isByHand, session, seenAt] = [null, false, null, 0];

/** An id; NOBODY; or null if there are several to choose from. */
export const pickedTarget = () => picked;

/** With null, the only target in view is meant again. */
export function pick(id) {
  [picked, isByHand, seenAt] = [id, id !== null, Date.now()];
}

/** After it has been dropped, so that another can be meant in a while. */
export function letGo() {
  [isByHand, seenAt] = [false, Date.now()];
}

export function showPick({ targets, session: now }) {
  if (now !== session) pick(null);
  session = now;
  const isThere = targets.some(({ id }) => id === picked);
  if (isThere) seenAt = Date.now();
  else if (!isByHand && (!picked || Date.now() - seenAt > LINGER_MS)) picked = onlyOne(targets);
  const ids = targets.map(({ id }) => [id, `#${id}`]);
  const gone = picked && !targets.some(({ id }) => id === picked) ? [[picked, `#${picked} gone`]] : [];
  const options = [["", "Target…"], [NOBODY, "None"], ...gone, ...ids];
  fillSelect($("mark-target"), options, picked ?? "", isInUse($("mark-target")));
}

function onlyOne(targets) {
  return targets.length > 1 ? null : (targets[0]?.id ?? NOBODY);
}
