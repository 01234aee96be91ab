/** Dragging with a mouse, or with a finger. A finger must rest for a moment first, unless it is on a handle. */

const HOLD_MS = 350;
const SLACK_PIXELS = 6;
const EDGE_PIXELS = 90;
const SCROLL_PIXELS = 12;

/**
 * @typedef {object} Drag
 * @property {HTMLElement} element what follows the pointer
 * @property {boolean} [isHandle]
 * @property {boolean} [onlyVertical]
 * @property {(x: number, y: number, moved: number) => void} move gets the point, and how far down it has come
 * @property {(isDropped: boolean) => void} end
 */

/** @param {string} selector @param {(grabbed: HTMLElement) => Drag} begin */
export function draggable(selector, begin) {
  document.addEventListener("pointerdown", (event) => {
    const grabbed = event.target instanceof Element ? event.target.closest(selector) : null;
    if (grabbed instanceof HTMLElement && event.isPrimary && event.button === 0) follow(event, begin(grabbed));
  });
}

let isDragging = false;
// A listener that is added during a touch could no longer keep the page from scrolling.
document.addEventListener("touchmove", (event) => isDragging && event.preventDefault(), { passive: false });

/** @param {PointerEvent} down @param {Drag} drag */
function follow(down, drag) {
  const listening = new AbortController();
  const { signal } = listening;
  const mustHold = down.pointerType === "touch" && !drag.isHandle;
  const [left, top] = [down.pageX, down.pageY];
  const timer = mustHold ? setTimeout(start, HOLD_MS) : 0;

  function start() {
    isDragging = true;
    drag.element.classList.add("is-dragged");
  }

  /** @param {PointerEvent} event */
  function move(event) {
    if (!isDragging && Math.hypot(event.pageX - left, event.pageY - top) > SLACK_PIXELS) {
      if (mustHold) stop(false);
      else start();
    }
    if (!isDragging) return;
    if (event.clientY < EDGE_PIXELS) scrollBy(0, -SCROLL_PIXELS);
    if (event.clientY > innerHeight - EDGE_PIXELS) scrollBy(0, SCROLL_PIXELS);
    const moved = event.clientY + scrollY - top;
    drag.element.style.translate = `${drag.onlyVertical ? 0 : event.pageX - left}px ${moved}px`;
    drag.move(event.clientX, event.clientY, moved);
  }

  /** @param {boolean} isDropped */
  function stop(isDropped) {
    clearTimeout(timer);
    listening.abort();
    if (!isDragging) return;
    isDragging = false;
    drag.element.classList.remove("is-dragged");
    drag.element.style.translate = "";
    drag.end(isDropped);
    addEventListener("click", (event) => event.preventDefault(), { capture: true, signal: AbortSignal.timeout(50) });
  }

  addEventListener("pointermove", move, { signal });
  addEventListener("pointerup", () => stop(true), { signal });
  addEventListener("pointercancel", () => stop(false), { signal });
  addEventListener("keydown", (event) => event.key === "Escape" && stop(false), { signal });
  addEventListener("dragstart", (event) => event.preventDefault(), { signal }); // The browser would drag a link below.
  addEventListener("contextmenu", (event) => mustHold && event.preventDefault(), { signal });
}
