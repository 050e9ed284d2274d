/**
 * Typesets formulas, if KaTeX is on the page. One that it cannot read keeps its plain form.
 * @param {ParentNode} within
 */
export function typesetFormulas(within = document) {
  const { katex } = /** @type {{katex?: typeof import("katex").default}} */ (/** @type {unknown} */ (window));
  if (!katex) return;
  for (const formula of within.querySelectorAll(".math")) {
    const displayMode = formula.classList.contains("display");
    try {
      formula.innerHTML = katex.renderToString(formula.getAttribute("data-tex") || "", { displayMode, strict: false, maxSize: 20 });
      formula.classList.add("typeset");
    } catch (error) {
      console.warn("A formula stays plain:", error);
    }
  }
}
