/** Makes each copy button copy the text of its listing. */
export function enableCopying() {
  for (const button of document.querySelectorAll(".copy")) {
    const listing = button.closest(".listing");
    const text = listing && listing.querySelector("pre");
    if (!text) continue;
    button.addEventListener("click", () => {
      if (!copy(text.textContent || "")) return;
      button.classList.add("copied");
      setTimeout(() => button.classList.remove("copied"), 1500);
    });
  }
}

/**
 * The newer navigator.clipboard is missing over plain HTTP.
 * @param {string} text
 */
function copy(text) {
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    if (event.clipboardData) event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const done = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  return done;
}
