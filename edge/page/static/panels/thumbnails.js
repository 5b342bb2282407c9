// A small picture of an entry, close on its target. It is fetched once it is in sight, and one at a time.

import { element, sleep } from "../base/dom.js";
import { ask } from "../base/server.js";
import { colourOf } from "../picture/colours.js";
import { clamp } from "../picture/geometry.js";

const [WIDTH, HEIGHT] = [128, 96];
const AROUND = 1.8; // times the box's size is shown
const FRESH_S = 30; // the clip of so new an entry may not be on the disk yet
const RETRY_MS = 2000;
const RETRIES = 3;

const entries = new WeakMap();
let queue = Promise.resolve();

const observer = new IntersectionObserver((sightings) => {
  for (const { target } of sightings.filter((sighting) => sighting.isIntersecting)) {
    observer.unobserve(target);
    enqueue(target, RETRIES);
  }
});

export function thumbnail(entry) {
  const canvas = Object.assign(element("canvas", "thumbnail"), { width: WIDTH, height: HEIGHT });
  entries.set(canvas, entry);
  observer.observe(canvas);
  return canvas;
}

function enqueue(canvas, retries) {
  const entry = entries.get(canvas);
  queue = queue.then(async () => {
    if (!canvas.isConnected) return;
    const time = entry.kind === "mark" ? (entry.began + entry.end) / 2 : entry.time;
    const view = await ask("moment", { run: entry.run, time }).catch(() => null);
    if (view?.picture) draw(canvas, view, entry);
    else if (retries && Date.now() / 1000 - entry.wall < FRESH_S)
      sleep(RETRY_MS).then(() => enqueue(canvas, retries - 1));
  });
}

function draw(canvas, { picture, size, targets }, entry) {
  const box = targets.find(({ id }) => id === entry.target)?.box ?? entry.box;
  const [x, y, w, h] = box ?? [0, 0, ...size];
  const fullScale = Math.max(WIDTH / size[0], HEIGHT / size[1]);
  const scale = Math.max(Math.min(WIDTH / (AROUND * w), HEIGHT / (AROUND * h), 1), fullScale);
  const left = clamp(WIDTH / 2 - (x + w / 2) * scale, WIDTH - size[0] * scale, 0);
  const top = clamp(HEIGHT / 2 - (y + h / 2) * scale, HEIGHT - size[1] * scale, 0);
  const context = Object.assign(canvas.getContext("2d"), { strokeStyle: colourOf(entry.target), lineWidth: 3 });
  context.drawImage(picture, left, top, size[0] * scale, size[1] * scale);
  if (box) context.strokeRect(left + x * scale, top + y * scale, w * scale, h * scale);
  picture.close();
  canvas.classList.add("drawn");
}
