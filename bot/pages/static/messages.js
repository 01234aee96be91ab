/** Without a messenger, the page shows the bot's messages, and hands in the taps on their buttons. */

import { find, load, refreshSoon } from "./app.js";
import { morph } from "./morph.js";

const RETRY_MS = 2000;
const box = find("#messages");
const url = box.dataset.url ?? "";
const title = document.title;

async function listen() {
  for (let known = ""; ; ) {
    const answer = await load(`${url}?known=${known}`).catch(() => null);
    const fresh = answer?.page.querySelector("#messages");
    if (!(fresh instanceof HTMLElement)) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    }
    known = fresh.dataset.version ?? "";
    const shown = box.cloneNode(false);
    if (!(shown instanceof Element)) return;
    const hasNews = fresh.children.length !== box.children.length;
    shown.append(...fresh.children);
    morph(box, shown, () => false);
    document.title = box.children.length ? `🔔 ${title}` : title;
    if (hasNews) refreshSoon();
  }
}

box.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!(event.target instanceof HTMLFormElement)) return;
  const fields = [...new FormData(event.target, event.submitter)].map(([name, value]) => [name, String(value)]);
  load(url, { method: "POST", body: new URLSearchParams(fields) }).catch(reportError);
});

listen();
