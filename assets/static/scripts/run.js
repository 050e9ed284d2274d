import { sendOnce } from "./client.js";

const patience = 120000;

/**
 * Runs the form's code where a button says, and shows the outcome in the form.
 * A run is not retried: it stores nothing, and its author can ask again.
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement} button
 */
export async function run(form, button) {
  const outcome = /** @type {HTMLElement} */ (form.querySelector(".trial"));
  const reply = await sendOnce(button.formAction.replace("#trial", "&live=1"), { body: new FormData(form), timeout: patience, attempt: 1 });
  outcome.innerHTML = reply.status === 200 ? reply.text : "";
  outcome.dispatchEvent(new Event("live", { bubbles: true }));
  if (reply.status === 200) outcome.scrollIntoView({ block: "nearest" });
  return reply;
}
