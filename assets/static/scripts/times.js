/** @param {number} n */
const twoDigits = (n) => String(n).padStart(2, "0");

/**
 * Rewrites times from the server's zone into the reader's, and starts the countdowns.
 * @param {ParentNode} root
 */
export function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    if (time.classList.contains("fixed")) continue;
    const t = new Date(time.dateTime);
    const day = [t.getFullYear(), t.getMonth() + 1, t.getDate()].map(twoDigits).join("-");
    const clock = [t.getHours(), t.getMinutes(), t.getSeconds()].map(twoDigits).join(":");
    time.textContent = `${day} ${clock} ${offset(t)}`;
  }
  for (const element of root.querySelectorAll(".countdown")) countDown(/** @type {HTMLElement} */ (element));
}

/** @param {Date} t */
function offset(t) {
  const east = -t.getTimezoneOffset();
  const minutes = Math.abs(east) % 60;
  return east === 0 ? "UTC" : `UTC${east > 0 ? "+" : "-"}${Math.floor(Math.abs(east) / 60)}${minutes ? `:${minutes}` : ""}`;
}

/**
 * Counts from what the server said was left, so a wrong clock or a sleeping tab does not matter.
 * @param {HTMLElement} element
 */
function countDown(element) {
  const end = Date.now() + Number(element.dataset.left);
  const tick = () => {
    const left = Math.max(0, Math.ceil((end - Date.now()) / 1000));
    const days = Math.floor(left / 86400);
    const clock = [Math.floor(left / 3600) % 24, Math.floor(left / 60) % 60, left % 60].map(twoDigits).join(":");
    element.textContent = days ? `${days} ${element.dataset.days} ${clock}` : clock;
    if (left > 0 && element.isConnected) setTimeout(tick, 250);
  };
  tick();
}

/** Offers the browser's zone for something new. */
export function suggestZone() {
  const field = document.querySelector("[data-own-zone]");
  if (field instanceof HTMLInputElement && !field.value) field.value = Intl.DateTimeFormat().resolvedOptions().timeZone || "";
}
