// The same page serves a running camera and a replayed log; the server says which.

import { sleep } from "./base/dom.js";
import { ask } from "./base/server.js";
import { guardAgainstDoubleTaps } from "./base/taps.js";

const RETRY_MS = 1000;

let about = null;
while (!about) about = await ask("about").catch(() => sleep(RETRY_MS));
document.body.classList.add(about.mode);
guardAgainstDoubleTaps();
const { start } = await import(`./${about.mode}/start.js`);
start(about);
