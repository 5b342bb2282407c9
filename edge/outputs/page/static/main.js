// The same page serves a running camera and a replayed log; the server says which.

import { ask } from "./common.js";

const about = await ask("about");
document.body.classList.add(about.mode);
(await import(`./${about.mode}.js`)).start(about);
