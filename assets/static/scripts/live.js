import { mayPass, persist, sendOnce, sleep } from "./client.js";
import { localiseTimes } from "./times.js";

const patience = 120000;
const rest = 15000;

/**
 * Keeps a part of the page fresh. The server renders it, and its first element
 * says in data-next where to ask again, and in data-pause after how many milliseconds.
 * @param {HTMLElement} part
 */
export async function follow(part) {
  const stale = /** @type {HTMLElement} */ (document.getElementById("stale"));
  const spoken = /** @type {HTMLElement} */ (document.getElementById("spoken"));
  for (;;) {
    const { next, pause } = /** @type {HTMLElement} */ (part.firstElementChild).dataset;
    if (!next) return;
    await Promise.all([sleep(Number(pause)), visible()]);
    const reply = await persist(
      (options) => sendOnce(next, options),
      patience,
      () => (stale.hidden = false),
    );
    stale.hidden = reply.status === 200;
    if (!stale.hidden) {
      if (!mayPass(reply)) return;
      // Nobody stands by to reload a projector's page after an outage.
      await sleep(rest * (1 + Math.random()));
      continue;
    }

    const focused = document.activeElement && part.contains(document.activeElement) ? focusable(part).indexOf(document.activeElement) : -1;
    const scrolled = Array.from(part.querySelectorAll(".rows"), (rows) => [rows.scrollLeft, rows.scrollTop]);
    part.innerHTML = reply.text;
    part.querySelectorAll(".rows").forEach((rows, i) => ([rows.scrollLeft, rows.scrollTop] = scrolled[i] || [0, 0]));
    part.dispatchEvent(new Event("live", { bubbles: true }));
    localiseTimes(part);
    const successor = focusable(part)[focused];
    if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
    const news = part.querySelector("[data-news]");
    if (news && spoken.textContent !== news.textContent) spoken.textContent = news.textContent;
  }
}

/** @param {HTMLElement} part */
const focusable = (part) => Array.from(part.querySelectorAll("a, button"));

/** A tab in the background asks for nothing. */
async function visible() {
  while (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
}
