// Shows a statement as it is typed. The server renders it, exactly as pupils will see it.
import { sendOnce, sleep } from "./client.js";
import { typesetFormulas } from "./formulas.js";

const pause = 300;
const form = /** @type {HTMLFormElement} */ (document.getElementById("problem"));
const preview = /** @type {HTMLElement} */ (document.getElementById("preview"));
let outdated = false;
let asking = false;
let unsaved = false;

/** One request is on its way at a time, so replies cannot overtake each other. */
async function refresh() {
  outdated = unsaved = true;
  if (asking) return;
  asking = true;
  while (outdated) {
    await sleep(pause);
    outdated = false;
    const reply = await sendOnce(form.dataset.preview || "", { body: new FormData(form), timeout: 30000, attempt: 1 });
    if (reply.status === 200) {
      preview.innerHTML = reply.text;
      typesetFormulas(preview);
    }
    if (reply.retryAfter) {
      outdated = true;
      await sleep(reply.retryAfter);
    }
  }
  asking = false;
}

form.addEventListener("input", refresh);
form.addEventListener("submit", () => (unsaved = false));
addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});

form.addEventListener("click", (event) => {
  if (event.target !== document.getElementById("add-sample")) return;
  event.preventDefault();
  const last = /** @type {Element} */ (Array.from(form.querySelectorAll(".sample-fields")).pop());
  const copy = /** @type {Element} */ (last.cloneNode(true));
  for (const area of copy.querySelectorAll("textarea")) area.value = "";
  last.after(copy);
  copy.querySelectorAll("textarea")[0].focus();
});
