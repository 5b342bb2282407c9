// Points are [x, y] and boxes are [x, y, w, h], in the pixels of the source.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const distance = ([x0, y0], [x1, y1]) => Math.hypot(x1 - x0, y1 - y0);
export const along = ([x, y], [dx, dy], length = 1) => [x + dx * length, y + dy * length];
export const dot = ([x0, y0], [x1, y1]) => x0 * x1 + y0 * y1;
export const cornersOf = ([x, y, w, h]) => [
  [x, y],
  [x + w, y],
  [x + w, y + h],
  [x, y + h],
];

export const WAYS = { left: [-1, 0], right: [1, 0], up: [0, -1], down: [0, 1] };

export function middleOf(points) {
  return [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
}

export function boxAround(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return [x, y, Math.max(...xs) - x, Math.max(...ys) - y];
}

export function boxHolds([x, y, w, h], [px, py], margin = 0) {
  return px >= x - margin && px <= x + w + margin && py >= y - margin && py <= y + h + margin;
}

/** How far the points are from all lying on one straight line. */
export function thickness(points) {
  const pairs = points.flatMap((one) => points.map((other) => [one, other]));
  const [a, b] = pairs.reduce((longest, pair) => (distance(...pair) > distance(...longest) ? pair : longest));
  const across = normalOf([a, b]);
  return Math.max(...points.map((point) => Math.abs(dot(along(point, a, -1), across))));
}

/**
 * The two ways across a line, each with its `way` in the picture, its `name` in events, and a `step` of one pixel.
 * The runtime names them by the same rule.
 */
export function directionsOf(line, inward) {
  const across = normalOf(line);
  const isUpright = Math.abs(across[0]) >= Math.abs(across[1]);
  return (isUpright ? ["left", "right"] : ["up", "down"]).map((way) => {
    const step = along([0, 0], across, Math.sign(dot(across, WAYS[way])));
    const name = !inward ? way : dot(step, WAYS[inward]) > 0 ? "in" : "out";
    return { way, name, step };
  });
}

function normalOf([[x0, y0], [x1, y1]]) {
  const length = Math.hypot(x1 - x0, y1 - y0) || 1;
  return [(y1 - y0) / length, (x0 - x1) / length];
}
