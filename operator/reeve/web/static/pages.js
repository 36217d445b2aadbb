// Fetches the server's pages, and shows short messages.

const TOAST_MS = 6000;
const times = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
let hiding;

// Returns the status and the document. The document is null if there was no answer, or it was not one of the pages.
export async function fetchPage(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(60_000) }).catch(() => null);
  const text = await response?.text().catch(() => null);
  const page = new DOMParser().parseFromString(text ?? "", "text/html");
  showLocalTimes(page);
  return { status: response?.status, page: page.getElementById("page") && page };
}

export function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time[data-local]")) {
    time[time.dataset.local === "text" ? "textContent" : "title"] = times.format(new Date(time.dateTime));
  }
}

export function toast(message) {
  const element = document.getElementById("toast");
  element.textContent = message;
  clearTimeout(hiding);
  hiding = setTimeout(() => element.replaceChildren(), TOAST_MS);
}
