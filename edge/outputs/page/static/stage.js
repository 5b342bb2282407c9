// Draws a view: the picture or a grid, then zones, trails, targets and whatever the person is drawing.

import { $, clamp, colourOf, freshContext } from "./common.js";

const ZONE_COLOURS = { occupied: "#fb7185", unknown: "#fbbf24" };
const canvas = $("stage");

/** Where the source's frame lies in the canvas, and how many CSS pixels one of its pixels takes. */
function placement([width, height]) {
  const scale = Math.min(canvas.clientWidth / width, canvas.clientHeight / height);
  return { scale, left: (canvas.clientWidth - width * scale) / 2, top: (canvas.clientHeight - height * scale) / 2 };
}

/** The source pixel under a pointer. */
export function pixelAt(event, size) {
  const { scale, left, top } = placement(size);
  const { x, y } = canvas.getBoundingClientRect();
  return [clamp((event.clientX - x - left) / scale, 0, size[0]), clamp((event.clientY - y - top) / scale, 0, size[1])];
}

export function drawStage(view, draft = {}) {
  canvas.style.aspectRatio = view.size.join(" / ");
  const [context] = freshContext(canvas);
  const { scale, left, top } = placement(view.size);
  const [width, height] = view.size.map((side) => side * scale);
  context.translate(left, top);
  context.rect(0, 0, width, height);
  context.clip();
  Object.assign(context, { font: "600 12px Inter, system-ui, sans-serif", textBaseline: "middle", lineJoin: "round", lineCap: "round" });

  function path(points, closed) {
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x * scale, y * scale);
    if (closed) context.closePath();
  }

  function stroke(colour, lineWidth = 2, dash = []) {
    context.setLineDash(dash);
    Object.assign(context, { strokeStyle: "#0004", lineWidth: lineWidth + 2 }).stroke(); // shows on any picture
    Object.assign(context, { strokeStyle: colour, lineWidth }).stroke();
  }

  function tag(text, [x, y], colour) {
    const length = context.measureText(text).width + 12;
    const corner = [clamp(x * scale - 1, 0, width - length), clamp(y * scale - 22, 0, height - 19)];
    context.beginPath();
    context.roundRect(...corner, length, 19, 5);
    Object.assign(context, { fillStyle: colour }).fill();
    Object.assign(context, { fillStyle: "#0c0f14" }).fillText(text, corner[0] + 6, corner[1] + 10);
  }

  function outline(points, closed, colour, dash) {
    path(points, closed);
    if (closed) Object.assign(context, { fillStyle: `${colour}24` }).fill();
    stroke(colour, 2, dash);
  }

  if (view.picture) context.drawImage(view.picture, 0, 0, width, height);
  else drawGrid(context, width, height);

  for (const { name, points, state } of view.zones) {
    const colour = ZONE_COLOURS[state] ?? "#e2e8f0";
    outline(points, points.length > 2, colour, [7, 6]);
    tag(name, points.reduce((a, b) => (b[1] < a[1] ? b : a)), colour);
  }
  for (const [id, points] of Object.entries(view.trails ?? {})) {
    path(points);
    stroke(`${colourOf(Number(id))}b0`);
  }
  for (const target of view.targets.filter(({ box }) => box)) {
    path(corners(target.box), true);
    stroke(colourOf(target.id));
    if (target.angle != null) {
      path(needle(target.box, target.angle));
      stroke(colourOf(target.id));
    }
    const name = [`#${target.id}`, target.class, `${Math.round(target.confidence * 100)}%`].filter(Boolean).join("  ");
    tag(name, target.box, colourOf(target.id));
  }
  if (draft.box) outline(corners(draft.box), true, "#ffffff");
  if (draft.points) {
    outline(draft.points, draft.points.length > 2, "#34d399");
    for (const point of draft.points) {
      path([point, [point[0] + 0.01, point[1]]]);
      stroke("#34d399", 9);
    }
  }
}

const corners = ([x, y, w, h]) => [[x, y], [x + w, y], [x + w, y + h], [x, y + h]];

/** From the middle of a box towards what was its top; `degrees` are clockwise. */
function needle([x, y, w, h], degrees) {
  const [radians, length] = [(degrees * Math.PI) / 180, Math.min(w, h) / 2];
  return [0, length].map((far) => [x + w / 2 + far * Math.sin(radians), y + h / 2 - far * Math.cos(radians)]);
}

function drawGrid(context, width, height) {
  Object.assign(context, { fillStyle: "#10151d" }).fillRect(0, 0, width, height);
  context.fillStyle = "#1a212c";
  const step = width / 16;
  for (let x = step; x < width - 1; x += step) context.fillRect(x, 0, 1, height);
  for (let y = step; y < height - 1; y += step) context.fillRect(0, y, width, 1);
  Object.assign(context, { fillStyle: "#93a0b4" }).fillText("No picture", 14, height - 18);
}
