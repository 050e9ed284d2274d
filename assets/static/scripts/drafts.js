// Typed code is kept in the browser, by account and problem, until its author signs out.

const prefix = `draft/${document.body.dataset.user}/`;

/**
 * Storage may be full or switched off, and the page must work without it.
 * @param {(storage: Storage) => void} use
 */
function withStorage(use) {
  try {
    use(localStorage);
  } catch (error) {
    console.warn("Drafts are not kept:", error);
  }
}

/**
 * @param {HTMLTextAreaElement} code
 * @param {string} problem
 */
export function keepDraft(code, problem) {
  withStorage((storage) => {
    if (!code.value) code.value = storage.getItem(prefix + problem) || "";
  });
  code.addEventListener("input", () => withStorage((storage) => storage.setItem(prefix + problem, code.value)));
}

/** The next person at a lab computer must not find them. */
export function forgetDraftsOnSignOut() {
  const form = document.getElementById("sign-out");
  if (!form) return;
  form.addEventListener("submit", () =>
    withStorage((storage) => {
      for (const key of Object.keys(storage)) if (key.startsWith(prefix)) storage.removeItem(key);
    }),
  );
}
