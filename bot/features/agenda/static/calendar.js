/** Moving an entry by dragging it to another day or time. Its form does the same without a pointer. */

import { find, sendWith } from "./app.js";
import { draggable } from "./drag.js";

const STEP_MINUTES = 15;
const DAY_MINUTES = 24 * 60;
const DAY_MS = DAY_MINUTES * 60_000;

/** @param {string} time @param {number} steps */
function shifted(time, steps) {
  const [hours, minutes] = time.split(":").map(Number);
  const total = Math.min(Math.max(hours * 60 + minutes + steps * STEP_MINUTES, 0), DAY_MINUTES - STEP_MINUTES);
  return new Date(total * 60_000).toISOString().slice(11, 16);
}

/** @param {Element | null | undefined} element */
function dateOf(element) {
  return Date.parse(element?.closest("[data-date]")?.getAttribute("data-date") ?? "");
}

draggable("[data-move]", (element) => {
  const { move: action = "", start, version, day = "", time: oldTime } = element.dataset;
  const slot = element.closest(".column")?.querySelector(".slot");
  let days = 0;
  let time = oldTime;
  /** @type {Element | null | undefined} */
  let target = null;
  return {
    element,
    move(x, y, moved) {
      target?.classList.remove("is-target");
      target = document.elementFromPoint(x, y)?.closest("[data-date]");
      target?.classList.add("is-target");
      days = (dateOf(target) - dateOf(element)) / DAY_MS;
      if (slot && oldTime) {
        time = shifted(oldTime, Math.round((moved / slot.getBoundingClientRect().height) * (60 / STEP_MINUTES)));
        element.dataset.to = time;
      }
    },
    end(isDropped) {
      target?.classList.remove("is-target");
      if (!(isDropped && target) || (days === 0 && time === oldTime)) return;
      const date = new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
      find("#move").setAttribute("action", action);
      sendWith(find("#move"), { at: start, version, date, time });
    },
  };
});
