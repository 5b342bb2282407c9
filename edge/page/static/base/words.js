// Times and names as a person reads them.

const TIME_OF_DAY = new Intl.DateTimeFormat([], { timeStyle: "medium" });
const DAY = new Intl.DateTimeFormat([], { weekday: "short", day: "numeric", month: "short", year: "numeric" });
const DATE_AND_TIME = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "medium" });
const UNITS = [
  [86400, "days"],
  [3600, "h"],
  [60, "min"],
  [1, "s"],
];

export const timeOfDay = (wall) => TIME_OF_DAY.format(wall * 1000);
export const day = (wall) => DAY.format(wall * 1000);
export const dateAndTime = (wall) => DATE_AND_TIME.format(wall * 1000);
export const percent = (share) => `${Math.round(share * 100)}%`;
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const sourceName = (source) => (/:\/\/|^\/dev\/video/.test(source) ? source : source.split("/").at(-1));
export const whose = (target) => (target ? `#${target}` : "no target");

/** Seconds as m:ss or h:mm:ss. */
export function clock(seconds, decimals = 1) {
  const [whole, fraction] = Math.max(seconds, 0).toFixed(decimals).split(".");
  const twoDigits = (value) => String(Math.floor(value) % 60).padStart(2, "0");
  const minutes = whole < 3600 ? Math.floor(whole / 60) : `${Math.floor(whole / 3600)}:${twoDigits(whole / 60)}`;
  return `${minutes}:${twoDigits(whole)}${fraction ? `.${fraction}` : ""}`;
}

/** The inverse of `clock`, which also takes plain seconds and a decimal comma. NaN for anything else. */
export function parseSeconds(text) {
  const plain = text.trim().replace(",", ".").replace(/\s*s$/, "");
  if (!/^(\d+(:[0-5]?\d){0,2}(\.\d*)?|\.\d+)$/.test(plain)) return NaN;
  return plain.split(":").reduce((total, part) => total * 60 + Number(part), 0);
}

export function duration(seconds) {
  const [length, unit] = UNITS.find(([length]) => seconds >= 2 * length) ?? UNITS.at(-1);
  return `${Math.floor(Math.max(seconds, 0) / length)} ${unit}`;
}

export const ago = (seconds) => (seconds < 1 ? "now" : `${duration(seconds)} ago`);
