/** Reordering a list by its handles, with a pointer or with the arrow keys. Without this, a handle moves its row up. */

import { find, sendWith } from "./app.js";
import { draggable } from "./drag.js";

/** @param {Element} handle */
function rowOf(handle) {
  return /** @type {HTMLElement} */ (handle.closest(".row"));
}

/** @param {HTMLElement} row @param {Element | null | undefined} before the row that is to follow it */
function place(row, before) {
  if ((before ?? null) === row.nextElementSibling) return;
  const hadFocus = row.contains(document.activeElement);
  row.parentElement?.insertBefore(row, before ?? null);
  if (hadFocus) find(".handle button", row).focus();
  find(".handle", row).ariaBusy = null; // A further move need not wait for the answer to the last.
  sendWith(find(".handle", row), { before: before?.getAttribute("data-item") ?? "" });
}

draggable(".handle button", (handle) => {
  const row = rowOf(handle);
  const others = [...document.querySelectorAll("#undated > .row")].filter((other) => other !== row);
  /** @type {Element | undefined} */
  let before;
  const mark = (isShown = true) => {
    for (const other of others) other.classList.toggle("gets-above", isShown && other === before);
    others.at(-1)?.classList.toggle("gets-below", isShown && !before);
  };
  return {
    element: row,
    isHandle: true,
    onlyVertical: true,
    move(_, y) {
      before = others.find((other) => other.getBoundingClientRect().top + other.clientHeight / 2 > y);
      mark();
    },
    end(isDropped) {
      mark(false);
      if (isDropped) place(row, before);
    },
  };
});

document.addEventListener("keydown", (event) => {
  if (!(event.target instanceof Element && event.target.matches(".handle button"))) return;
  const row = rowOf(event.target);
  if (event.key === "ArrowUp" && row.previousElementSibling) place(row, row.previousElementSibling);
  else if (event.key === "ArrowDown" && row.nextElementSibling) place(row, row.nextElementSibling.nextElementSibling);
  else return;
  event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest(".new-list summary")) setTimeout(() => find(".new-list input").focus());
});
