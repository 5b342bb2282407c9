// The colours of the style sheets, for what is drawn on a canvas.

const style = getComputedStyle(document.documentElement);
const named = (name) => style.getPropertyValue(`--${name}`).trim();
const OF_TARGETS = ["#34d399", "#38bdf8", "#facc15", "#c084fc", "#fb923c", "#f472b6", "#a3e635", "#818cf8"];

export const [BACK, CARD, LINE, TEXT, DIM] = ["back", "card", "line", "text", "dim"].map(named);
export const [GOOD, WARN, BAD, INFO] = ["good", "warn", "bad", "info"].map(named);

export const colourOf = (target) => (target ? OF_TARGETS[(target - 1) % OF_TARGETS.length] : DIM);
