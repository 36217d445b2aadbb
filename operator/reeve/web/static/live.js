// Keeps the page up to date. The event stream says only that something has changed, and the page is fetched again.

import { morph, morphChildren } from "./morph.js";
import { fetchPage, showLocalTimes } from "./pages.js";

const RETRY_MS = 2000;
const GROWING_MS = 1000;
const DISCONNECTED = "Disconnected. This page may be out of date, and is trying to reconnect.";
const SIGNED_OUT = "Your session has ended, so this page no longer updates. Reload it to go on.";

const page = document.getElementById("page");
const loadedParts = new WeakMap();
let stream;
let streamTopics;
let retry;
let isRefreshing = false;
let isStale = false;

export function start() {
  showLocalTimes(document);
  listen();
  loadParts();
  // A browser allows few connections to one host, so a hidden page gives up its own.
  document.addEventListener("visibilitychange", listen);
  document.addEventListener("toggle", loadParts, true);
}

function listen() {
  stream?.close();
  streamTopics = page.dataset.topics;
  if (document.hidden || !streamTopics) return;
  stream = new EventSource(`/events?${new URLSearchParams({ on: streamTopics })}`);
  stream.onmessage = refresh;
  // A stream also ends in good health, every few minutes. The refresh finds out which it was.
  stream.onerror = () => {
    stream.close();
    refresh();
    clearTimeout(retry);
    retry = setTimeout(listen, RETRY_MS);
  };
}

export async function refresh() {
  isStale = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isStale) {
    isStale = false;
    const problem = await update();
    const status = document.getElementById("connection");
    if (status.textContent !== problem) status.textContent = problem;
  }
  isRefreshing = false;
}

// Returns what keeps the page from being up to date, or an empty string.
async function update() {
  const { status, page: fresh } = await fetchPage(location.href);
  if (status === 401) return SIGNED_OUT;
  if (!fresh || status === 429 || status >= 500) return DISCONNECTED;
  // A server that has just started answers that it is loading, which must not replace what is being typed.
  if (status === 202) return document.getElementById("loading") ? "" : DISCONNECTED;
  morph(page, fresh.getElementById("page"));
  document.title = fresh.title;
  if (page.dataset.topics !== streamTopics) listen();
  document.dispatchEvent(new Event("refreshed"));
  loadParts();
  return "";
}

function loadParts() {
  for (const part of page.querySelectorAll("[data-source]")) {
    if (!part.closest("details:not([open])") && !loadedParts.get(part)) loadPart(part);
  }
}

// A part is left alone while it loads or waits to load again, and for good if it never changes.
async function loadPart(part) {
  loadedParts.set(part, true);
  const answer = await fetchPage(part.dataset.source);
  const fresh = answer.page?.getElementById("part");
  if (fresh) {
    const log = part.querySelector("[data-follow]");
    const isAtEnd = !log || log.scrollHeight - log.scrollTop - log.clientHeight < 4;
    morphChildren(part, fresh);
    if (isAtEnd && getSelection().isCollapsed) part.querySelector("[data-follow]")?.scrollTo(0, 1e8);
  }
  const isGrowing = fresh?.hasAttribute("data-growing");
  if (isGrowing && part.isConnected && !document.hidden) setTimeout(loadPart, GROWING_MS, part);
  else loadedParts.set(part, answer.status === 200 && !isGrowing && part.hasAttribute("data-once"));
}
