import { refresh } from "./navigation.js";

// The file is the request's whole body, so it streams to the environment's storage and is spooled nowhere on the way.
function upload(file, panel) {
  const progress = panel.querySelector("progress");
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("PUT", `${panel.dataset.upload}files/${encodeURIComponent(file.name)}/`);
    request.setRequestHeader("X-CSRFToken", panel.dataset.csrf);
    request.setRequestHeader("HX-Request", "true");
    request.setRequestHeader("HX-Current-URL", location.href);
    request.responseType = "json";
    request.upload.onprogress = (event) => (progress.value = event.loaded / event.total);
    request.onloadend = () => {
      const login = request.getResponseHeader("HX-Redirect");
      if (login) location.assign(login);
      else if (request.status === 201) resolve();
      else reject(new Error(request.response?.error ?? "The upload did not arrive. Any earlier file is unchanged; try again."));
    };
    request.send(file);
  });
}

async function uploadAll(files, panel) {
  const problem = panel.querySelector("[role=alert]");
  problem.textContent = "";
  panel.ariaBusy = "true";
  for (const file of files) {
    await upload(file, panel).catch((error) => problem.append(`${file.name}: ${error.message}\n`));
  }
  panel.ariaBusy = null;
  if (!problem.textContent) panel.closest("dialog")?.close();
  refresh();
}

document.addEventListener("change", ({ target }) => {
  const panel = target.closest("[data-upload]");
  if (panel) {
    uploadAll([...target.files], panel);
    target.value = "";
  } else if (target.dataset.tickAll) {
    for (const box of target.form.querySelectorAll(`[name=${target.dataset.tickAll}]`)) box.checked = target.checked;
  }
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const field = document.getElementById(button.dataset.copy);
  field.select();
  await navigator.clipboard.writeText(field.value);
  button.lastChild.textContent = "Copied";
});

// A field with data-when shows only for some values of other fields, which must show themselves.
function applies(control) {
  return Object.entries(JSON.parse(control.dataset.when ?? "{}")).every(([name, among]) => {
    const other = control.form.elements[name];
    return applies(other) && among.includes(other.type === "checkbox" ? (other.checked ? "True" : "False") : other.value);
  });
}

function showWhatApplies() {
  for (const control of document.querySelectorAll("[data-when]")) control.closest("div").hidden = !applies(control);
}

for (const event of ["change", "htmx:afterSettle"]) document.addEventListener(event, showWhatApplies);
showWhatApplies();
