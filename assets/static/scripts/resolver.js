// The ceremony. The server has worked out every step; this plays them forwards and back.

const body = /** @type {HTMLTableSectionElement} */ (document.querySelector(".board tbody"));
const stage = /** @type {HTMLElement} */ (document.getElementById("stage"));
const steps = Array.from(document.querySelectorAll("template"));
const cellsBeforeProblems = 3;
const pace = 700;

/**
 * The row that each step so far has replaced.
 * @type {HTMLTableRowElement[]}
 */
const replaced = [];
let playing = 0;

/**
 * @param {number} from
 * @param {number} to
 * @param {HTMLTableRowElement} row
 */
function move(from, to, row) {
  const old = body.rows[from];
  old.remove();
  body.insertBefore(row, body.rows[to] || null);
  return old;
}

function forward() {
  const step = steps[replaced.length];
  if (!step) return;
  const row = /** @type {HTMLTableRowElement} */ (step.content.querySelector("tr"));
  replaced.push(move(Number(step.dataset.from), Number(step.dataset.to), /** @type {HTMLTableRowElement} */ (row.cloneNode(true))));
}

function back() {
  const row = replaced.pop();
  if (row) move(Number(steps[replaced.length].dataset.to), Number(steps[replaced.length].dataset.from), row);
}

/** The award that the last step gave, if any. */
const award = () => steps[replaced.length - 1] && steps[replaced.length - 1].content.querySelector(".award");

function show() {
  let rank = 0;
  Array.from(body.rows).forEach((row, i, rows) => {
    if (i === 0 || row.dataset.tie !== rows[i - 1].dataset.tie) rank = i + 1;
    if (row.cells[0].textContent !== String(rank)) row.cells[0].textContent = String(rank);
  });
  for (const marked of body.querySelectorAll(".current, .next")) marked.classList.remove("current", "next");
  const given = award();
  stage.replaceChildren(...(given ? [given.cloneNode(true)] : []));
  const step = steps[given ? replaced.length - 1 : replaced.length];
  if (step) {
    const row = body.rows[Number(step.dataset.from)];
    const problem = Number(step.dataset.problem);
    row.classList.add("current");
    if (problem >= 0) row.cells[cellsBeforeProblems + problem].classList.add("next");
    scrollTo({ top: row.offsetTop + row.offsetHeight - innerHeight * 0.5, behavior: "smooth" });
  }
  // A reload goes on from here.
  history.replaceState(null, "", `#${replaced.length}`);
}

/** Takes a step, and lets the rows glide to their new places. */
function reveal() {
  const step = steps[replaced.length];
  if (!step) return;
  const [from, to] = [Number(step.dataset.from), Number(step.dataset.to)];
  forward();
  for (let i = to; i <= from && to < from; i++) {
    const distance = (i === to ? from - to : -1) * body.rows[i].offsetHeight;
    body.rows[i].animate({ transform: [`translateY(${distance}px)`, "none"] }, { duration: pace, easing: "ease-in-out" });
  }
}

function play() {
  playing = setTimeout(() => {
    reveal();
    show();
    if (award() || replaced.length === steps.length) playing = 0;
    else play();
  }, pace);
}

function toNextAward() {
  do forward();
  while (replaced.length < steps.length && !award());
}

function restart() {
  while (replaced.length) back();
}

const toggleFullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());

/**
 * Presenters' clickers send PageDown and PageUp.
 * @type {Record<string, () => void>}
 */
const keys = {
  " ": reveal, enter: reveal, arrowright: reveal, pagedown: reveal,
  backspace: back, arrowleft: back, pageup: back,
  p: play, n: toNextAward, home: restart, f: toggleFullScreen,
};

addEventListener("keydown", (event) => {
  const act = keys[event.key.toLowerCase()];
  if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  // While it plays by itself, any of the keys only stops it.
  if (playing) {
    clearTimeout(playing);
    playing = 0;
    return;
  }
  act();
  show();
});

history.scrollRestoration = "manual";
for (let done = Math.min(Number(location.hash.slice(1)), steps.length); done > 0; done--) forward();
show();
