import { persist, root, sendOnce } from "./client.js";
import { keepDraft } from "./drafts.js";
import { run } from "./run.js";

const patience = 60000;
// A large upload is given the time that it takes at this rate.
const bytesPerMillisecond = 50;

// What the form held when it was last sent without success.
let sent = "";

/** @param {HTMLFormElement} form */
export function enhanceSubmitForm(form) {
  const code = /** @type {HTMLTextAreaElement | null} */ (form.querySelector("[name=code]"));
  const files = /** @type {HTMLInputElement} */ (form.querySelector("[type=file]"));
  const chosen = () => Array.from(files.files || []);
  const markFiles = () => form.classList.toggle("has-files", chosen().length > 0);

  files.addEventListener("change", markFiles);
  if (code) {
    keepDraft(code, /** @type {HTMLSelectElement} */ (form.querySelector("select")), form.dataset.draft || "");
    // Typing again means that the text is what should be sent.
    code.addEventListener("input", () => {
      files.value = "";
      markFiles();
    });
    code.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) send();
    });
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send();
  });
  for (const button of form.querySelectorAll("button")) {
    if (!button.hasAttribute("formaction")) continue;
    button.addEventListener("click", async (event) => {
      event.preventDefault();
      if (!begin()) return;
      const reply = await run(form, button);
      if (reply.status !== 200) tell(form, reply, false);
      form.classList.remove("busy");
    });
  }
  addEventListener("pageshow", (event) => {
    if (event.persisted) form.classList.remove("busy");
    markFiles();
  });

  function begin() {
    if (form.classList.contains("busy")) return false;
    form.classList.add("busy");
    tell(form, null, false);
    return true;
  }

  async function send() {
    if (!begin()) return;
    const size = chosen().reduce((sum, file) => sum + file.size, 0);
    const reply = await deliver(form, patience + size / bytesPerMillisecond);
    if (reply.status === 200 || reply.status === 202) {
      sent = "";
      location.assign(`${root}/submissions/${JSON.parse(reply.text).id}`);
    } else {
      tell(form, reply, false);
      form.classList.remove("busy");
    }
  }
}

/**
 * Sends the form under its idempotency key. After an attempt that may have been
 * stored, it looks the key up before it sends the code again.
 * @param {HTMLFormElement} form
 * @param {number} time
 */
function deliver(form, time) {
  // A key of its own for each content, so that a look-up cannot find earlier code.
  const body = new FormData(form);
  body.delete("input");
  const content = JSON.stringify(Array.from(body.values(), describe));
  if (sent !== content) form.action = form.action.replace(/key=\w+/, `key=${newKey()}`);
  sent = content;

  let unclear = false;
  return persist(
    async (options) => {
      if (unclear) {
        const found = await sendOnce(`${root}/api/v1/submissions/by-key${new URL(form.action).search}`, options);
        if (found.status === 200 || found.status === 0) return found;
      }
      const reply = await sendOnce(form.action, Object.assign({ body }, options));
      unclear = [0, 502, 504].includes(reply.status);
      return reply;
    },
    time,
    (reply) => tell(form, reply, true),
  );
}

/** @param {FormDataEntryValue} value */
const describe = (value) => (typeof value === "string" ? value : value.name && [value.name, value.size, value.lastModified]);

const newKey = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(36)).join("");

/**
 * Shows why the form has not gone through, or with no reply clears that.
 * @param {HTMLFormElement} form
 * @param {import("./client.js").Reply | null} reply
 * @param {boolean} retrying
 */
function tell(form, reply, retrying) {
  const notice = /** @type {HTMLElement} */ (form.querySelector(".notice"));
  notice.hidden = !reply;
  if (!reply) return;
  notice.scrollIntoView({ block: "nearest" });
  const ours = reply.text && !reply.text.startsWith("<"); // a proxy answers in HTML
  const [title, ...detail] = (ours ? reply.text : notice.dataset.offline || "").split("\n");
  notice.children[0].textContent = title;
  notice.children[1].textContent = retrying ? notice.dataset.retrying || "" : detail.join("\n");
  /** @type {HTMLElement} */ (notice.children[2]).hidden = reply.status !== 401;
}
