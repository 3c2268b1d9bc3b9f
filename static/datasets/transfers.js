/** Uploading a zip, and following the jobs that read and write zips. */

import { upload } from "../js/api.js";
import { find, toastError } from "../js/dom.js";
import { watchJob } from "../js/jobs.js";

/** @param {HTMLElement} shown */
async function follow(shown) {
  await watchJob({ id: Number(shown.dataset.job) }, (job) => {
    find("[role=status]", HTMLElement, shown).textContent = job.stage || "Waiting for a worker";
    find("progress", HTMLProgressElement, shown).value = job.progress;
  });
  location.reload();
}

/** @param {HTMLInputElement} input */
async function send(input) {
  const file = input.files?.[0];
  if (!file) return;
  const progress = find("#zip-progress", HTMLProgressElement);
  progress.hidden = false;
  input.disabled = true;
  try {
    const { id } = await upload(input.dataset.url ?? "", file, (bytes) => {
      progress.value = bytes / file.size;
    });
    location.assign(`/imports/${id}/`);
  } finally {
    progress.hidden = true;
    input.disabled = false;
    input.value = "";
  }
}

for (const shown of document.querySelectorAll("[data-job]")) {
  if (shown instanceof HTMLElement) follow(shown).catch(toastError);
}
const input = document.getElementById("zip");
if (input instanceof HTMLInputElement) {
  input.addEventListener("change", () => send(input).catch(toastError));
}
