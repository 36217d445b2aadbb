// Opens a link that has data-dialog in a dialog. The linked page says what a control will do, and has its form.

import { fetchPage, toast } from "./pages.js";

const dialog = document.getElementById("dialog");

async function open(link) {
  toast("Working out what this would do…");
  const part = (await fetchPage(link.href)).page?.getElementById("part");
  if (!part?.querySelector("form")) {
    toast(part?.textContent ?? "The server cannot be reached; try again.");
    return;
  }
  toast("");
  dialog.replaceChildren(...part.childNodes);
  dialog.showModal();
}

dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren());

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-dialog], dialog [data-close]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (link.hasAttribute("data-close")) dialog.close();
  else open(link);
});
