// Puts CodeMirror in the place of each textarea[data-editor]. The textarea stays in its form
// and keeps the text, so a browser that cannot run this loses nothing but the colours.
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Compartment } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { colours, syntaxOf } from "./syntax.js";

/** @param {HTMLTextAreaElement} area */
function replace(area) {
  const form = /** @type {HTMLFormElement} */ (area.form);
  const menu = /** @type {HTMLSelectElement | null} */ (form.querySelector("select[name=language]"));
  const syntax = new Compartment();
  const chosenSyntax = () => syntaxOf(area.dataset.editor || menu?.selectedOptions[0]?.dataset.family || "");
  const passOn = () => (area.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true })), true);

  const view = new EditorView({
    doc: area.value,
    extensions: [
      [lineNumbers(), lintGutter(), highlightActiveLine(), highlightSpecialChars(), placeholder(area.placeholder)],
      [history(), closeBrackets(), bracketMatching(), indentOnInput(), indentUnit.of("    ")],
      [syntax.of(chosenSyntax()), syntaxHighlighting(colours)],
      keymap.of([{ key: "Mod-Enter", run: passOn }, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, indentWithTab]),
      EditorView.cspNonce.of(/** @type {HTMLElement | null} */ (document.querySelector("script[nonce]"))?.nonce ?? ""),
      EditorView.contentAttributes.of({ "aria-label": area.getAttribute("aria-label") || "", "aria-describedby": "editor-keys" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (!docChanged || area.value === state.doc.toString()) return;
        area.value = state.doc.toString();
        area.dispatchEvent(new Event("input", { bubbles: true }));
      }),
    ],
  });
  area.after(view.dom);
  area.hidden = true;
  form.classList.add("has-editor");

  // Scripts change the textarea, and so does a browser that restores a page.
  const follow = () => {
    if (area.value !== view.state.doc.toString()) view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: area.value } });
    view.dispatch({ effects: syntax.reconfigure(chosenSyntax()) });
  };
  area.addEventListener("change", follow);
  menu?.addEventListener("change", follow);
  addEventListener("pageshow", follow);
  showMarks(view, form);
}

/**
 * Underlines the lines that the form's list of marks names, and makes the list lead to them.
 * @param {EditorView} view
 * @param {HTMLFormElement} form
 */
function showMarks(view, form) {
  /** @param {Element} mark */
  const lineOf = (mark) => view.state.doc.line(Math.min(Number(mark.getAttribute("data-line")), view.state.doc.lines));
  const show = () => {
    const diagnostics = Array.from(form.querySelectorAll("[data-line]"), (mark) => {
      const { from, to, text } = lineOf(mark);
      const severity = /** @type {"warning" | "error"} */ (mark.classList.contains("bad") ? "error" : "warning");
      return { from: from + Math.max(0, text.search(/\S/)), to, severity, message: mark.textContent || "" };
    });
    view.dispatch(setDiagnostics(view.state, diagnostics));
  };
  show();
  form.addEventListener("live", show);
  form.addEventListener("click", ({ target }) => {
    const mark = target instanceof Element && target.closest("[data-line]");
    if (!mark) return;
    view.dispatch({ selection: { anchor: lineOf(mark).to }, scrollIntoView: true });
    view.focus();
  });
}

for (const area of document.querySelectorAll("textarea")) if ("editor" in area.dataset && !area.hidden) replace(area);
