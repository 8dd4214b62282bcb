// @ts-check
"use strict";

/** @typedef {{ kind: "change" | "fault" | "text", place?: [string, number] | null, name?: string, value?: string, text?: string }} Step */
/** @type {{ kernel: string, device: string, item: string, lost: number, sources: Record<string, string>, events: Step[] }} */
const data = JSON.parse(byId("data").textContent ?? "");
const steps = data.events;
const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const LEAP = 20;

/** The row of each line that has steps, and the element for its values. @type {Map<string, { row: HTMLElement, notes: HTMLElement }>} */
const rows = new Map();

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {string} text @param {string} [className] @returns {HTMLElement} */
function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** @param {Step} step @returns {string} */
function placeOf(step) {
  return step.place ? step.place.join(":") : "";
}

/** @param {Step} step @returns {string} */
function textOf(step) {
  return step.text ?? `${step.name} = ${step.value}`;
}

/** Lists each file that has steps. One whose text is missing has only the numbers of their lines. @returns {void} */
function listSources() {
  /** @type {Map<string, Set<number>>} */
  const visited = new Map();
  for (const { place } of steps) {
    if (place) visited.set(place[0], (visited.get(place[0]) ?? new Set()).add(place[1]));
  }
  for (const [file, numbers] of visited) {
    const lines = Object.hasOwn(data.sources, file) ? data.sources[file].split("\n").slice(0, -1) : [];
    byId("source").append(element("h2", lines.length ? file : `${file} (its text could not be read)`));
    for (const number of [...new Set([...numbers, ...lines.map((_, index) => index + 1)])].sort((a, b) => a - b)) {
      const row = element("div", "", numbers.has(number) ? "line visited" : "line");
      const notes = element("span", "");
      row.append(element("b", String(number)), lines[number - 1] ?? "", notes);
      byId("source").append(row);
      if (numbers.has(number)) {
        rows.set(`${file}:${number}`, { row, notes });
        row.addEventListener("click", () => goToLine(`${file}:${number}`));
      }
    }
  }
}

/** @param {string} place @returns {void} */
function goToLine(place) {
  const later = steps.findIndex((step, index) => index > slider.valueAsNumber && placeOf(step) === place);
  show(later >= 0 ? later : steps.findIndex((step) => placeOf(step) === place));
}

/** Shows the state just after a step. @param {number} wanted @returns {void} */
function show(wanted) {
  const position = Math.max(0, Math.min(wanted, steps.length - 1));
  const current = steps[position];
  /** @type {Map<string, Map<string, Step>>} */
  const byLine = new Map();
  /** @type {Map<string, Step>} */
  const byName = new Map();
  for (const step of steps.slice(0, position + 1)) {
    byLine.set(placeOf(step), (byLine.get(placeOf(step)) ?? new Map()).set(step.name ?? "", step));
    if (step.name) byName.set(step.name, step);
  }
  for (const [place, { row, notes }] of rows) {
    notes.replaceChildren(...[...(byLine.get(place)?.values() ?? [])].map((step) => element("span", textOf(step), step.kind)));
    row.classList.toggle("lit", place === placeOf(current));
  }
  byId("variables").replaceChildren(...[...byName.values()].map((step) => element("div", textOf(step), step === current ? "lit" : "")));
  byId("current").textContent = current.place ? `${placeOf(current)}: ${textOf(current)}` : textOf(current) || " ";
  byId("current").className = current.kind;
  byId("count").textContent = `step ${position + 1} of ${steps.length}`;
  slider.valueAsNumber = position;
  rows.get(placeOf(current))?.row.firstElementChild?.scrollIntoView({ block: "nearest" });
}

document.title = byId("kernel").textContent = data.kernel;
byId("about").textContent = `work-item ${data.item} on ${data.device}` + (data.lost ? `; the last ${data.lost} steps were lost` : "");
listSources();
if (steps.length) {
  const distances = new Map([["ArrowLeft", -1], ["ArrowRight", 1], ["PageUp", -LEAP], ["PageDown", LEAP], ["Home", -Infinity], ["End", Infinity]]);
  slider.max = String(steps.length - 1);
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  byId("back").addEventListener("click", () => show(slider.valueAsNumber - 1));
  byId("forward").addEventListener("click", () => show(slider.valueAsNumber + 1));
  document.addEventListener("keydown", (event) => {
    const distance = distances.get(event.key);
    if (distance === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    show(slider.valueAsNumber + distance);
  });
  show(0);
} else {
  byId("current").textContent = "This work-item changed no variable.";
}
