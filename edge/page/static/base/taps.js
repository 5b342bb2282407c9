// Keeping a finger from doing what it did not mean to.

const DOUBLE_TAP_MS = 600;
const DOUBLE_TAP_PX = 24;
const HOLD_MS = 5000; // after a list was last touched, its rows stay where they are
const OPEN_SELECT_HOLD_MS = 20000;

const usedAt = new WeakMap();

export const isTyping = (event) => event.target.matches("input:not([type=range], [type=checkbox]), select");
export const isByKeyboard = (click) => click.detail === 0;

/** The second tap of a pair does nothing, whatever is under it by then, unless that is marked `data-repeats`. */
export function guardAgainstDoubleTaps() {
  let previous = null;
  let byPointer = false;

  function isRepeat(click) {
    const distance = previous && Math.hypot(click.clientX - previous.clientX, click.clientY - previous.clientY);
    return previous && click.timeStamp - previous.timeStamp < DOUBLE_TAP_MS && distance < DOUBLE_TAP_PX;
  }

  function onClick(click) {
    const pressed = click.target.closest("button");
    if (isByKeyboard(click)) return;
    if (pressed && isRepeat(click) && !pressed.matches("[data-repeats]")) {
      click.preventDefault();
      click.stopPropagation();
      return;
    }
    previous = click;
    if (!pressed?.matches(".handle")) pressed?.blur(); // so that the space bar plays, and does not press it again
  }

  function onKey(event) {
    byPointer = false;
    if (event.key === "Enter" && event.repeat) event.preventDefault();
  }

  addEventListener("click", onClick, true);
  addEventListener("keydown", onKey, true);
  addEventListener("pointerdown", () => (byPointer = true), true);
  addEventListener("change", ({ target }) => byPointer && target.matches("select") && target.blur());
}

/** Whether the person is at this element, so that nothing in it may move. */
export function isInUse(node) {
  if (!usedAt.has(node)) {
    usedAt.set(node, -Infinity);
    for (const type of ["pointerdown", "pointermove", "keydown", "wheel"]) {
      node.addEventListener(type, () => usedAt.set(node, performance.now()), { passive: true });
    }
  }
  return performance.now() - usedAt.get(node) < (node.matches("select:focus") ? OPEN_SELECT_HOLD_MS : HOLD_MS);
}

/** An event's handler that does not start again while it is waiting for the server. */
export function oneAtATime(action) {
  let busy = false;
  return async (event) => {
    event?.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await action(event);
    } finally {
      busy = false;
    }
  };
}
