/** Sends forms without leaving the page, and keeps a page up to date. Every form also works without this. */

import { morph } from "./morph.js";

const TIMEOUT_MS = 15_000;
const NOTICE_MS = 10_000;
const FIRST_REFRESH_MS = 1500; // The weather is fetched only after a page has been served.
const DOUBLE_TAP_MS = 600;
const DOUBLE_TAP_PIXELS = 24;
const NEEDS_ANSWER = 422;

let queue = Promise.resolve(); // Requests go one at a time, so that an older answer never replaces a newer one.
let waiting = 0;
let version = "";
let noticeTimer = 0;
/** @type {MouseEvent | undefined} */
let lastTap;

/** @param {string} selector @param {ParentNode} within */
export function find(selector, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`The page has no ${selector}`);
  return element;
}

/** Give a form's fields these values, and send it. @param {HTMLElement} form @param {Record<string, string | undefined>} values */
export function sendWith(form, values) {
  for (const [name, value] of Object.entries(values)) find(`[name=${name}]`, form).setAttribute("value", value ?? "");
  if (form instanceof HTMLFormElement) form.requestSubmit();
}

/** @param {string} url @param {RequestInit} options */
export async function load(url, options = {}) {
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
  return { response, page: new DOMParser().parseFromString(await response.text(), "text/html") };
}

/** @param {() => Promise<void>} work */
function enqueue(work) {
  waiting += 1;
  queue = queue.then(work).catch(reportError).finally(() => {
    waiting -= 1;
  });
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} submitter */
function submit(form, submitter) {
  if (form.ariaBusy) return;
  const body = new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
  const action = form.getAttribute("action") ?? "";
  // A line for one entry after another is free for the next at once, and gets its words back if they are not saved.
  const line = form.querySelector("input[data-clears]");
  const words = line instanceof HTMLInputElement ? line.value : "";
  if (line instanceof HTMLInputElement) line.value = "";
  else form.ariaBusy = "true";
  enqueue(async () => {
    const isSaved = await send(action, body, line ? null : form);
    form.ariaBusy = null;
    if (line instanceof HTMLInputElement && !isSaved) line.value = [words, line.value].filter(Boolean).join(", ");
    document.dispatchEvent(new Event("sent"));
  });
}

/** @param {string} action @param {URLSearchParams} body @param {HTMLFormElement | null} formToReset */
async function send(action, body, formToReset) {
  const answer = await load(action, { method: "POST", body }).catch(() => null);
  if (!answer?.page.querySelector("#app")) {
    showFailure(answer?.page.querySelector("#refusal")?.textContent ?? document.body.dataset.failure);
    if (answer?.page.querySelector("#refusal") && answer.response.ok) location.reload(); // The session has ended.
    return false;
  }
  const { response, page } = answer;
  if (response.redirected && !isThisPage(response.url, page)) {
    location.assign(response.url);
    return true;
  }
  document.querySelector("#question")?.remove();
  morph(find("#app"), find("#app", page), () => false);
  if (!formToReset?.querySelector("[type=password]") || response.status !== NEEDS_ANSWER) formToReset?.reset();
  find("#notice").replaceChildren(...find("#notice", page).childNodes);
  document.body.append(...page.querySelectorAll("#question"));
  present();
  return response.status !== NEEDS_ANSWER;
}

/** @param {string} url @param {Document} page */
function isThisPage(url, page) {
  return withoutNotice(url).href === withoutNotice(location.href).href && page.documentElement.lang === document.documentElement.lang;
}

/** @param {string} address */
function withoutNotice(address) {
  const url = new URL(address);
  url.searchParams.delete("done");
  url.hash = "";
  return url;
}

/** Bring a question, a problem or a confirmation to the person's attention. */
function present() {
  const question = document.querySelector("#question");
  if (question instanceof HTMLDialogElement) {
    question.removeAttribute("open");
    question.showModal();
  }
  document.querySelector("[data-copies]")?.toggleAttribute("hidden", !navigator.clipboard); // Plain HTTP has none.
  if (document.querySelector("#problem")) find("#problem").focus();
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(hideNotice, NOTICE_MS * (1 + find("#notice").querySelectorAll(".remark").length));
}

function hideNotice() {
  if (find("#notice").matches(":focus-within")) noticeTimer = setTimeout(hideNotice, NOTICE_MS);
  else find("#notice").replaceChildren();
}

/** It stays until the next answer from the server. @param {string | undefined} text */
function showFailure(text, className = "toast failure") {
  clearTimeout(noticeTimer);
  const toast = Object.assign(document.createElement("p"), { className, textContent: text });
  (document.querySelector("#question[open]") ?? find("#notice")).querySelector(".toast")?.remove();
  (document.querySelector("#question[open]") ?? find("#notice")).append(toast);
}

async function refresh() {
  const answer = await load(location.href, { headers: { "If-None-Match": version } }).catch(() => null);
  const refusal = answer?.page.querySelector("#refusal")?.textContent;
  if (!answer || answer.response.status >= 400) {
    if (!document.querySelector(".failure")) showFailure(refusal ?? document.body.dataset.offline, "toast failure offline");
    return;
  }
  document.querySelector(".offline")?.remove();
  if (!answer.page.querySelector("#app") || isOccupied()) return;
  version = answer.response.headers.get("ETag") ?? "";
  // A form keeps its key, so that sending it again after a lost answer saves nothing twice.
  morph(find("#app"), find("#app", answer.page), (element) => element.matches("[name=key]"));
}

function isOccupied() {
  return document.querySelector("#question[open], #problem, .is-dragged") !== null;
}

export function refreshSoon() {
  if (find("#app").dataset.refresh && !document.hidden && !waiting && !isOccupied()) enqueue(refresh);
}

document.addEventListener("submit", (event) => {
  if (event.target instanceof HTMLFormElement && event.target.method === "post" && !event.defaultPrevented) {
    event.preventDefault();
    submit(event.target, event.submitter);
  }
});

document.addEventListener("click", (event) => {
  if (event.target instanceof HTMLDialogElement && event.offsetY < 0) event.target.close();
  if (event.target instanceof Element && !event.target.closest(".switcher")) document.querySelector(".switcher")?.removeAttribute("open");
});

document.addEventListener("click", async ({ target }) => {
  if (target instanceof HTMLTextAreaElement && target.readOnly) target.select();
  if (target instanceof HTMLElement && target.dataset.copies) {
    await navigator.clipboard.writeText(find(".secret textarea").textContent ?? "");
    target.textContent = target.dataset.copies;
  }
});

// The second half of a double tap must not answer the next dose or to-do, which has just moved under the finger.
document.addEventListener("click", (event) => {
  if (!(event.detail && event.target instanceof Element && event.target.closest(".tick, .huge"))) return;
  const distance = lastTap ? Math.hypot(event.x - lastTap.x, event.y - lastTap.y) : Infinity;
  if (lastTap && event.timeStamp - lastTap.timeStamp < DOUBLE_TAP_MS && distance < DOUBLE_TAP_PIXELS) event.preventDefault();
  else lastTap = event;
});

document.addEventListener("visibilitychange", refreshSoon);
addEventListener("pageshow", (event) => event.persisted && refreshSoon());

if (find("#app").dataset.refresh) {
  setTimeout(refreshSoon, FIRST_REFRESH_MS);
  setInterval(refreshSoon, Number(find("#app").dataset.refresh) * 1000);
}
history.replaceState(null, "", withoutNotice(location.href).href + location.hash);
present();
