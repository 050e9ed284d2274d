// Every page works without these scripts. They save reloads, retries and retyping.
import { enableCopying } from "./copy.js";
import { forgetDraftsOnSignOut } from "./drafts.js";
import { typesetFormulas } from "./formulas.js";
import { follow } from "./live.js";
import { enhanceSubmitForm } from "./submit.js";
import { localiseTimes, suggestZone } from "./times.js";

document.documentElement.classList.add("scripted");
enableCopying();
forgetDraftsOnSignOut();
localiseTimes(document);
suggestZone();

// On the document, so that parts of a live page are covered too.
document.addEventListener("click", (event) => {
  const button = event.target instanceof Element && event.target.closest("button");
  if (!button) return;
  if (button.dataset.confirm && !confirm(button.dataset.confirm)) event.preventDefault();
  if ("print" in button.dataset) print();
});

for (const form of document.forms) {
  if (form.id === "submit") enhanceSubmitForm(form);
  // A slow form shows that it is on its way, and is not sent twice.
  if ("slow" in form.dataset) {
    form.addEventListener("submit", (event) => {
      if (form.classList.contains("busy")) event.preventDefault();
      form.classList.add("busy");
    });
    addEventListener("pageshow", () => form.classList.remove("busy"));
  }
}

const live = document.getElementById("live");
if (live) follow(live);

typesetFormulas();
