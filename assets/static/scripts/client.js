// The one layer at which the pages retry. It follows the rules of the Go client.

const firstPause = 250;
const longestPause = 8000;
// A request earns a tenth of a retry. The reserve carries a quiet page over a restart.
const retryShare = 0.1;
const retryReserve = 10;
let budget = retryReserve;

/** The path of the site's root, without its slash: a reverse proxy may show the site under a prefix. */
export const root = new URL(document.scripts[0].src).pathname.replace(/^(.*)\/static\/.*/, "$1");

/** @typedef {{status: number, text: string, retryAfter: number}} Reply A status of 0 means that no answer came. */

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {Reply} reply */
export const mayPass = (reply) => [0, 408, 429, 502, 503, 504].includes(reply.status);

/**
 * Sends a request once.
 * @param {string} url
 * @param {{body?: FormData, timeout: number, attempt: number}} options
 * @returns {Promise<Reply>}
 */
export function sendOnce(url, { body, timeout, attempt }) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open(body ? "POST" : "GET", url);
    request.timeout = timeout;
    request.setRequestHeader("X-Attempt", String(attempt));
    request.setRequestHeader("Request-Timeout", `${Math.ceil(timeout / 1000)}s`);
    request.onloadend = () => {
      const retryAfter = 1000 * Number(request.getResponseHeader("Retry-After")) || 0;
      resolve({ status: request.status, text: request.responseText, retryAfter });
    };
    request.send(body);
  });
}

/**
 * Repeats an idempotent request until it is answered, its deadline would pass or
 * the budget is spent, and returns the last reply.
 * @param {(options: {timeout: number, attempt: number}) => Promise<Reply>} send
 * @param {number} patience in milliseconds
 * @param {(reply: Reply) => void} onRetry
 */
export async function persist(send, patience, onRetry) {
  const deadline = performance.now() + patience;
  budget = Math.min(retryReserve, budget + retryShare);
  for (let attempt = 1; ; attempt++) {
    // Half the time is kept back, so that a silent attempt can be followed by another.
    const reply = await send({ attempt, timeout: Math.max(1000, (deadline - performance.now()) / 2) });
    const backoff = Math.min(longestPause, firstPause * 2 ** attempt);
    const pause = reply.retryAfter + Math.random() * backoff;
    if (!mayPass(reply) || budget < 1 || performance.now() + pause > deadline) return reply;
    budget--;
    onRetry(reply);
    await sleep(pause);
  }
}
