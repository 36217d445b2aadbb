// Sends a form as JSON, after uploading its files. If anything fails, the form stays as it is and says why.

import { refresh } from "./live.js";
import { toast } from "./pages.js";

const sending = new WeakSet();

async function post(url, body) {
  const response = await fetch(url, { method: "POST", body }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (response?.ok && answer) return answer;
  const unknown = `There was no answer${response ? ` but ${response.status}` : ""}. Check whether it worked, and try again.`;
  throw new Error(answer?.message ?? unknown);
}

async function uploaded(input, outcome) {
  const stored = [];
  for (const file of input.files) {
    outcome.textContent = `Uploading ${file.name}…`;
    stored.push(await post(`${input.dataset.upload}?${new URLSearchParams({ name: file.name })}`, file));
  }
  return JSON.stringify(input.multiple ? stored : stored[0]);
}

// What a person has not touched is not sent, so it cannot be altered on its way through the browser.
async function changedFields(form, outcome) {
  const fields = {};
  for (const control of form.querySelectorAll("[data-field]")) {
    const isChanged = control.value !== (control.dataset.initial ?? control.defaultValue);
    if (control.files?.length) fields[control.name] = await uploaded(control, outcome);
    else if (!control.files && (isChanged || "suggested" in control.dataset)) fields[control.name] = control.value;
  }
  return fields;
}

async function send(form, button, outcome) {
  const body = { ...JSON.parse(form.dataset.values ?? "{}"), fields: await changedFields(form, outcome) };
  if (button?.name) body[button.name] = button.value;
  if (form.elements.comment) body.comment = form.elements.comment.value;
  outcome.textContent = "Sending…";
  const answer = await post(form.getAttribute("action"), JSON.stringify(body));
  outcome.textContent = "";
  const dialog = form.closest("dialog");
  const next = answer.location ?? (dialog ? null : form.dataset.then);
  if (next) {
    location.assign(next);
    return;
  }
  dialog?.close();
  toast(answer.message);
  refresh();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (sending.has(form)) return;
  const outcome = form.querySelector(".outcome") ?? document.getElementById("toast");
  sending.add(form);
  try {
    await send(form, event.submitter, outcome);
  } catch (error) {
    const message = document.createElement("strong");
    message.textContent = error.message;
    outcome.replaceChildren(message);
  }
  sending.delete(form);
});
