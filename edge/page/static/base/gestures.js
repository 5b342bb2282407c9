// Telling a tap from a drag, and both from a finger that is scrolling the page.

const LEAST_DRAG_PX = 6;

/**
 * Calls `press(event)`, and then `tap(event)`, or `start(press, event)` followed by `move(event)` and `end(event)`.
 * If `start` gives false, or the browser takes the gesture, or a second finger comes, it ends with `cancel()`.
 */
export function onGesture(node, handlers) {
  let pressed = null;
  let dragging = false;

  function cancel() {
    if (!pressed) return;
    pressed = null;
    handlers.cancel?.();
  }

  node.addEventListener("pointerdown", (event) => {
    if (event.button || !event.isPrimary) return cancel();
    [pressed, dragging] = [event, false];
    node.setPointerCapture(event.pointerId);
    handlers.press?.(event);
  });
  node.addEventListener("pointermove", (event) => {
    if (event.pointerId !== pressed?.pointerId) return;
    if (!dragging) {
      if (Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) < LEAST_DRAG_PX) return;
      if (handlers.start?.(pressed, event) === false) return cancel();
      dragging = true;
    }
    handlers.move?.(event);
  });
  node.addEventListener("pointerup", (event) => {
    if (event.pointerId !== pressed?.pointerId) return;
    pressed = null;
    if (dragging) handlers.end?.(event);
    else handlers.tap?.(event);
  });
  node.addEventListener("pointercancel", cancel);
  addEventListener("keydown", (event) => event.key === "Escape" && cancel());
}
