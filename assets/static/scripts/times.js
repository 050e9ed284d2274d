/** @param {number} n */
const twoDigits = (n) => String(n).padStart(2, "0");

/**
 * Rewrites times from the server's zone into the reader's.
 * @param {ParentNode} root
 */
export function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const t = new Date(time.dateTime);
    const day = [t.getFullYear(), t.getMonth() + 1, t.getDate()].map(twoDigits).join("-");
    const clock = [t.getHours(), t.getMinutes(), t.getSeconds()].map(twoDigits).join(":");
    time.title = t.toString();
    time.textContent = `${day} ${clock}`;
  }
}
