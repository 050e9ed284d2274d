// Typed code is kept in the browser, by account and problem, until its author signs out.

const prefix = `draft/${document.body.dataset.user}/`;

/**
 * Storage may be full or switched off, and the page must work without it.
 * @param {(storage: Storage) => void} use
 */
export function withStorage(use) {
  try {
    use(localStorage);
  } catch (error) {
    console.warn("Drafts are not kept:", error);
  }
}

/**
 * Restores a draft with its language, unless the page came with code of the author's.
 * Untouched starter code follows the language.
 * @param {HTMLTextAreaElement} code
 * @param {HTMLSelectElement} menu
 * @param {string} name
 */
export function keepDraft(code, menu, name) {
  const options = Array.from(menu.options);
  const untouched = () => !code.value || options.some((option) => option.dataset.starter === code.value);
  withStorage((storage) => {
    const draft = JSON.parse(storage.getItem(prefix + name) || "{}");
    if (!draft.code || !untouched()) return;
    code.value = draft.code;
    if (options.some((option) => option.value === draft.language)) menu.value = draft.language;
  });
  const save = () => withStorage((storage) => storage.setItem(prefix + name, JSON.stringify({ code: code.value, language: menu.value })));
  code.addEventListener("input", () => {
    save();
    // A reload must now bring the draft, not the submission that it began from.
    if (/[?&]from=/.test(location.search)) history.replaceState(null, "", location.pathname + location.hash);
  });
  menu.addEventListener("change", () => {
    if (untouched()) code.value = options[menu.selectedIndex].dataset.starter || "";
    else save();
  });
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
