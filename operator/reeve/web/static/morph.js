// Changes a part of the page to match a newer version of it, and touches only what differs. So focus, scroll
// positions, the selection and half-typed text all stay.

// The user or the script sets these, and the server's value is only the first.
const LOCAL_ATTRIBUTES = new Set(["open", "style"]);

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    morphText(old, fresh.data);
    return;
  }
  morphAttributes(old, fresh);
  if (!old.matches("[data-keep], [data-source]")) morphChildren(old, fresh);
}

export function morphChildren(parent, freshParent) {
  const wanted = [...freshParent.childNodes];
  const wantedIds = new Set(wanted.map((node) => node.id));
  const byId = new Map();
  for (const node of [...parent.childNodes]) {
    if (node.id && !wantedIds.has(node.id)) node.remove();
    else if (node.id) byId.set(node.id, node);
  }
  let next = parent.firstChild;
  for (const fresh of wanted) {
    const match = fresh.id ? byId.get(fresh.id) : next;
    if (match?.nodeName !== fresh.nodeName || match.id !== fresh.id) {
      parent.insertBefore(fresh, next);
      continue;
    }
    // Moving an element would take its focus away, so what stands before it without an ID goes instead.
    while (next !== match && !next.id) next = removed(next);
    if (match === next) next = next.nextSibling;
    else parent.insertBefore(match, next);
    morph(match, fresh);
  }
  while (next) next = removed(next);
}

function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function morphAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (LOCAL_ATTRIBUTES.has(name) || old.getAttribute(name) === value) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

function morphText(old, text) {
  if (old.data === text) return;
  const selection = getSelection();
  if (text.startsWith(old.data)) old.appendData(text.slice(old.data.length));
  // A log whose first lines have dropped out stands still for as long as some of it is selected.
  else if (selection.isCollapsed || !old.parentNode.matches("pre") || !selection.containsNode(old, true))
    old.data = text;
}
