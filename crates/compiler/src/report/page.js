"use strict";
const functions = [...document.querySelectorAll("main")];
const chooser = document.querySelector("select");
const showChosen = () => functions.forEach((main, index) => (main.hidden = index !== chooser.selectedIndex));
chooser.addEventListener("change", showChosen);
showChosen();

// Lights up a line with its code, and marks that code on every variable's bar.
function light(main, place) {
  main.querySelectorAll(".lit").forEach((row) => row.classList.remove("lit"));
  main.querySelectorAll(`[data-place="${place}"]`).forEach((row) => row.classList.add("lit"));
  const rows = [...main.querySelector(".code").children];
  const marks = rows.map((row, index) => (row.dataset.place === place ? `M${index} 0h1v1h-1z` : "")).join("");
  main.querySelectorAll("path").forEach((path) => path.setAttribute("d", marks));
}

for (const main of functions) {
  main.addEventListener("pointerover", ({ target }) => {
    const row = target.closest("[data-place]");
    if (row && !row.classList.contains("lit")) light(main, row.dataset.place);
  });
  main.addEventListener("click", ({ target }) => {
    const other = target.closest(".source") ? ".code" : ".source";
    if (target.closest("[data-place]")) main.querySelector(`${other} .lit`)?.scrollIntoView({ block: "center" });
  });
}
