// Pans and zooms the graph. It lies in an ordinary scrolling box, so touch, the arrow keys and focus work by themselves.

const LEAST_SCALE = 0.02;
const LEAST_FIRST_SCALE = 0.7;
const MOST_SCALE = 2;
const ZOOM_STEP = 1.25;
const DRAG_PIXELS = 4;
const KEYS = { "+": "in", "=": "in", "-": "out", 0: "fit" };

const scales = new WeakMap();
let drag = null;

function fittingScale(viewport) {
  const size = viewport.querySelector("svg").viewBox.baseVal;
  const tallest = Number.parseFloat(getComputedStyle(viewport).maxHeight);
  return Math.min(1, (viewport.clientWidth - 24) / size.width, (tallest - 60) / size.height);
}

// Zooms so that the point (x, y) of the viewport stays where it is.
function zoom(viewport, wanted, x = viewport.clientWidth / 2, y = viewport.clientHeight / 2) {
  const picture = viewport.querySelector("svg");
  const scale = Math.min(MOST_SCALE, Math.max(Math.min(LEAST_SCALE, fittingScale(viewport)), wanted));
  const ratio = scale / (scales.get(viewport) ?? scale);
  const [left, top] = [(viewport.scrollLeft + x) * ratio - x, (viewport.scrollTop + y) * ratio - y];
  scales.set(viewport, scale);
  picture.style.width = `${picture.viewBox.baseVal.width * scale}px`;
  picture.style.height = `${picture.viewBox.baseVal.height * scale}px`;
  if (ratio !== 1) viewport.scrollTo(left, top);
}

function zoomBy(viewport, how) {
  const factor = how === "in" ? ZOOM_STEP : 1 / ZOOM_STEP;
  zoom(viewport, how === "fit" ? fittingScale(viewport) : scales.get(viewport) * factor);
}

// A new graph is fitted as far as it stays readable, and is scrolled to the step that most needs a look.
function settle() {
  const viewport = document.querySelector(".viewport");
  if (!viewport) return;
  const isNew = !scales.has(viewport);
  zoom(viewport, scales.get(viewport) ?? Math.max(LEAST_FIRST_SCALE, fittingScale(viewport)));
  const node = [".Failed", ".Waiting", ".Running", ".node"].map((name) => viewport.querySelector(name)).find(Boolean);
  if (!isNew || !node) return;
  const [box, frame] = [node.getBoundingClientRect(), viewport.getBoundingClientRect()];
  viewport.scrollBy(box.x - frame.x - (frame.width - box.width) / 2, box.y - frame.y - (frame.height - box.height) / 2);
}

document.addEventListener("refreshed", settle);
settle();

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-zoom]");
  if (button) zoomBy(document.querySelector(".viewport"), button.dataset.zoom);
  // The click that ends a drag must not follow a link.
  if (drag?.hasMoved && event.detail) event.preventDefault();
  drag = null;
});

document.addEventListener("keydown", (event) => {
  const viewport = event.target.closest(".viewport");
  if (viewport && KEYS[event.key] && !event.ctrlKey && !event.metaKey) zoomBy(viewport, KEYS[event.key]);
});

// A pinch on a touchpad arrives as the wheel with Ctrl. The wheel alone still scrolls.
function zoomWithWheel(event) {
  const viewport = event.target.closest(".viewport");
  if (!viewport || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  const frame = viewport.getBoundingClientRect();
  const factor = Math.min(ZOOM_STEP, Math.max(1 / ZOOM_STEP, 1 - event.deltaY / 100));
  zoom(viewport, scales.get(viewport) * factor, event.clientX - frame.x, event.clientY - frame.y);
}
document.addEventListener("wheel", zoomWithWheel, { passive: false });

document.addEventListener("mousedown", (event) => {
  const viewport = event.target.closest(".viewport");
  drag = viewport && { viewport, x: event.clientX, y: event.clientY, hasMoved: false };
});

document.addEventListener("mousemove", (event) => {
  if (!drag || event.buttons !== 1) return;
  const [right, down] = [event.clientX - drag.x, event.clientY - drag.y];
  if (!drag.hasMoved && Math.hypot(right, down) < DRAG_PIXELS) return;
  drag.viewport.scrollBy(-right, -down);
  Object.assign(drag, { x: event.clientX, y: event.clientY, hasMoved: true });
});

document.addEventListener("dragstart", (event) => {
  if (drag) event.preventDefault();
});
