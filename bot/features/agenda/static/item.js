/** In an item's form, the end moves along with the start, and what was typed goes along to another kind's form. */

const DAY_MS = 24 * 60 * 60_000;
/** @type {Record<string, string>} */
const ENDS = { date: "end_date", time: "end_time" };
let before = Number.NaN;

/** @param {string} name */
function field(name) {
  const found = document.querySelector(`#item [name=${name}]`);
  return found instanceof HTMLInputElement ? found : null;
}

document.addEventListener("focusin", ({ target }) => {
  if (target instanceof HTMLInputElement) before = target.valueAsNumber;
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement && target.name in ENDS && target.value)) return;
  const end = field(ENDS[target.name]);
  if (end?.value && !Number.isNaN(before)) {
    const moved = end.valueAsNumber + target.valueAsNumber - before;
    end.valueAsNumber = end.type === "time" ? (moved + DAY_MS) % DAY_MS : moved;
    const lastDay = field("end_date");
    if (end.type === "time" && lastDay?.value) lastDay.valueAsNumber += Math.floor(moved / DAY_MS) * DAY_MS;
  }
  before = target.valueAsNumber;
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLAnchorElement && target.dataset.carries)) return;
  const url = new URL(target.href);
  for (const name of target.dataset.carries.split(" ")) url.searchParams.set(name, field(name)?.value ?? "");
  target.href = url.href;
});
