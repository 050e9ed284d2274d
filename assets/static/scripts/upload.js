// Sends each form[data-upload] with a progress bar, and takes files dropped on it.
// The reply is a whole page, whose part marked data-uploaded takes the place of this page's.
import { localiseTimes } from "./times.js";

const region = () => /** @type {HTMLElement} */ (document.querySelector("[data-uploaded]"));

/** @param {HTMLFormElement} form */
function send(form) {
  if (form.classList.contains("busy")) return;
  const status = /** @type {HTMLElement} */ (form.querySelector(".uploading"));
  const bar = /** @type {HTMLProgressElement} */ (status.querySelector("progress"));
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "document";
  request.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { max: total || 1, value: loaded });
  request.onloadend = () => {
    form.classList.remove("busy");
    if (request.status === 200) form.reset();
    show(request.response, status.dataset.lost || "");
  };
  bar.value = 0;
  form.classList.add("busy");
  request.send(new FormData(form));
}

/**
 * @param {Document | null} page
 * @param {string} lost what to say if no page came
 */
function show(page, lost) {
  const fresh = page && page.querySelector("[data-uploaded]");
  if (fresh) {
    region().replaceWith(fresh);
  } else {
    const notice = Object.assign(document.createElement("p"), { className: "notice bad" });
    notice.setAttribute("role", "alert");
    const failure = page && page.querySelector("main");
    notice.textContent = failure ? failure.textContent : lost;
    region().append(notice);
  }
  localiseTimes(region());
  (region().querySelector(".notice") || region()).scrollIntoView({ block: "center" });
}

for (const form of document.forms) {
  if (!("upload" in form.dataset)) continue;
  const input = /** @type {HTMLInputElement} */ (form.querySelector("[type=file]"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send(form);
  });
  form.addEventListener("dragover", (event) => event.preventDefault());
  form.addEventListener("drop", (event) => {
    event.preventDefault();
    const files = event.dataTransfer && event.dataTransfer.files;
    if (!files || !files.length) return;
    input.files = files;
    if (input.multiple) send(form);
  });
}
