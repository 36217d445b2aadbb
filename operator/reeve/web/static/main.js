// Starts the parts of the script. None of them builds markup: all HTML comes from the server, and is escaped there.

import "./dialog.js";
import "./forms.js";
import "./graph.js";
import { refresh, start } from "./live.js";

const FILTER_PAUSE_MS = 150;
let filtering;

// A filter lives in the URL, so that it survives a reload and can be shared.
function applyFilters(form) {
  const url = new URL(location.href);
  for (const control of form.elements) {
    const value = control.type === "checkbox" && !control.checked ? "" : control.value;
    if (value) url.searchParams.set(control.name, value);
    else url.searchParams.delete(control.name);
  }
  url.searchParams.delete("page");
  history.replaceState(null, "", url);
  refresh();
}

for (const type of ["input", "submit"]) {
  document.addEventListener(type, (event) => {
    const form = event.target.closest("[data-filters]");
    if (!form) return;
    event.preventDefault();
    clearTimeout(filtering);
    filtering = setTimeout(applyFilters, FILTER_PAUSE_MS, form);
  });
}

document.addEventListener("keydown", (event) => {
  const field = document.querySelector("input[type=search]");
  if (event.key !== "/" || !field || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  field.focus();
});

start();

// Someone may have typed before the script had loaded, or the browser may have put earlier text back.
const search = document.querySelector("[data-filters] [type=search]");
if (search && search.value !== search.defaultValue) applyFilters(search.form);
