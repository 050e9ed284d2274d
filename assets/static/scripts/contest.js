// Keeps a contest's clock and messages fresh, with one waiting request.
import { sleep } from "./client.js";
import { withStorage } from "./drafts.js";
import { localiseTimes } from "./times.js";

const news = /** @type {HTMLElement} */ (document.getElementById("news"));
const path = news.dataset.contest;
const readKey = `gavel-read:${document.body.dataset.user}:${path}`;
const title = document.title;
const patience = 60000;
// A browser has six connections to a server. So a tab in the background, or one
// whose page waits for something else, asks now and then and does not wait.
const waits = () => !document.hidden && !document.querySelector("[data-next]");

const state = () => /** @type {HTMLElement | null} */ (news.firstElementChild);
const field = (/** @type {string} */ name) => Number((state() || news).dataset[name] || 0);

let request = new AbortController();
let wake = () => {};
let read = 0;

/**
 * @param {string} url
 * @param {AbortController} controller
 */
async function load(url, controller) {
  const timer = setTimeout(() => controller.abort(), patience);
  const text = await fetch(url, { signal: controller.signal, headers: { "X-Attempt": "1" } })
    .then((reply) => (reply.ok ? reply.text() : null))
    .catch(() => null);
  clearTimeout(timer);
  return text;
}

/** @param {boolean} seen Whether the reader has now seen every message. */
function markUnread(seen) {
  if (seen) read = field("answers");
  withStorage((storage) => {
    if (seen) storage.setItem(readKey, String(read));
    read = Number(storage.getItem(readKey));
  });
  const unread = "jury" in news.dataset ? 0 : Math.max(0, field("answers") - read);
  const count = unread + field("unanswered");
  const flash = /** @type {HTMLElement | null} */ (news.querySelector(".flash"));
  if (flash) {
    // It shows the latest message only, so several cannot be dismissed unseen.
    flash.hidden = unread === 0;
    flash.classList.toggle("several", unread > 1);
    /** @type {HTMLAnchorElement} */ (flash.querySelector("a")).href = `${path}/clarifications`;
  }
  for (const badge of document.querySelectorAll(".tabs .count")) {
    badge.textContent = String(count);
    badge.toggleAttribute("hidden", count === 0);
  }
  document.title = count ? `(${count}) ${title}` : title;
}

/** Brings the part of the page that the news may change up to their version, unless someone is writing in it. */
async function refresh() {
  const part = document.getElementById("fresh");
  const version = String(field("version"));
  const writing = () => Array.from(part ? part.querySelectorAll("textarea, input:not([type=hidden])") : []).some(inUse);
  if (!part || part.dataset.version === version || writing()) return;
  const html = await load(`${part.dataset.source}?live=1&page=${part.dataset.page || 1}`, new AbortController());
  if (html === null || writing()) return;
  part.dataset.version = version;
  const fresh = /** @type {HTMLElement} */ (part.cloneNode(false));
  fresh.innerHTML = html;
  localiseTimes(fresh);
  patch(part, fresh);
}

/**
 * Replaces only what differs, so that a button is not swapped under a click.
 * @param {ChildNode} old
 * @param {Node} fresh
 */
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  const children = Array.from(fresh.childNodes);
  if (old.childNodes.length !== children.length || !old.cloneNode(false).isEqualNode(fresh.cloneNode(false))) old.replaceWith(fresh);
  else Array.from(old.childNodes).forEach((child, i) => patch(child, children[i]));
}

/** @param {Element} element */
function inUse(element) {
  const input = /** @type {HTMLInputElement} */ (element);
  return input === document.activeElement || input.value !== input.defaultValue && input.type !== "checkbox";
}

async function follow() {
  for (let seen = 0; ; ) {
    // A tab that has just come back needs the time now.
    const query = waits() && !request.signal.aborted ? seen : 0;
    request = new AbortController();
    const html = await load(`${path}/news?seen=${query}`, request);
    seen = 0;
    if (html !== null) {
      news.innerHTML = html;
      localiseTimes(news);
      seen = field("version");
      await refresh();
      const part = document.getElementById("fresh");
      markUnread("reading" in news.dataset && !document.hidden && !!part && part.dataset.version === String(seen));
    }
    news.classList.toggle("offline", html === null && !request.signal.aborted);
    const pause = (html !== null && waits() ? 500 : 4000) * (1 + Math.random());
    if (!request.signal.aborted) await Promise.race([sleep(pause), new Promise((resolve) => (wake = () => resolve(null)))]);
  }
}

document.addEventListener("visibilitychange", () => {
  request.abort();
  wake();
});
news.addEventListener("click", (event) => {
  if (event.target instanceof HTMLButtonElement) markUnread(true);
});
follow();
