// Every page works without these scripts. They save reloads, retries and retyping.
import { enableCopying } from "./copy.js";
import { forgetDraftsOnSignOut } from "./drafts.js";
import { typesetFormulas } from "./formulas.js";
import { follow } from "./live.js";
import { enhanceSubmitForm } from "./submit.js";
import { localiseTimes } from "./times.js";

document.documentElement.classList.add("scripted");
enableCopying();
forgetDraftsOnSignOut();
localiseTimes(document);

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
