"use strict";

const filters = document.getElementById("filters");

function applyFilters() {
  const { op, backend, kind } = Object.fromEntries(new FormData(filters));
  const passes = ({ dataset }) =>
    (dataset.op === undefined || dataset.op.includes(op.trim())) &&
    (dataset.backend === undefined || !backend || dataset.backend === backend);
  const hasKind = (part) => passes(part) && part.dataset.tags.split(" ").includes(kind);
  for (const element of document.querySelectorAll("[data-op], [data-backend]")) {
    // A row of the matrix stays whole if one of its cells has the kind.
    const tagged = element.matches(".finding") ? [element] : [...element.querySelectorAll("td[data-tags]")];
    element.hidden = !passes(element) || (kind !== "" && tagged.length > 0 && !tagged.some(hasKind));
  }
}

function openLinkedFinding() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) {
    target.hidden = false;
    target.open = true;
    target.scrollIntoView();
  }
}

async function copyReproducer(button) {
  const reproducer = button.nextElementSibling;
  getSelection().selectAllChildren(reproducer);
  try {
    await navigator.clipboard.writeText(reproducer.textContent);
    button.textContent = "Copied";
  } catch {
    // Browsers keep the clipboard from pages served over plain HTTP.
    button.textContent = "Selected: press Ctrl+C";
  }
}

filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", openLinkedFinding);
for (const button of document.querySelectorAll("button.copy")) {
  button.addEventListener("click", () => copyReproducer(button));
}
applyFilters();
openLinkedFinding();
