// The URL is the state: #content is always morphed to what the current URL serves. Links and forms are handled on the
// document, because a morph may reuse an element for something else and its own listeners would stay behind.
const dialog = document.getElementById("dialog");
const trouble = document.getElementById("trouble");

// A morph leaves alone what the user has unfolded or is typing.
Idiomorph.defaults.callbacks.beforeAttributeUpdated = (name, element) =>
  name !== "open" && !(name === "value" && element === document.activeElement);

export function refresh() {
  htmx.trigger(document.body, "refresh");
}

function visit(address) {
  const url = new URL(address, location);
  if (url.pathname !== location.pathname) return location.assign(url);
  if (url.href !== location.href) history.pushState(null, "", url);
  refresh();
}

async function openDialog(method, url, source) {
  if (source.ariaBusy) return;
  source.ariaBusy = "true";
  try {
    await htmx.ajax(method, url, { source, target: dialog, swap: "innerHTML" });
  } finally {
    source.ariaBusy = null;
  }
  if (dialog.firstElementChild && !dialog.open) dialog.showModal();
}

document.addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (event.target.closest("[data-close]")) return dialog.open ? dialog.close() : history.back();
  const link = event.target.closest("a[href]");
  if (link?.hasAttribute("data-dialog")) {
    event.preventDefault();
    openDialog("GET", link.href, link);
  } else if (link?.pathname === location.pathname && !link.hash) {
    event.preventDefault();
    dialog.close();
    visit(link.href);
  }
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-dialog], [role=search]")) return;
  event.preventDefault();
  if (form.matches("[data-dialog]")) openDialog("POST", event.submitter?.getAttribute("formaction") ?? form.action, form);
});

document.addEventListener("input", ({ target }) => {
  if (!target.closest("[role=search]")) return;
  const url = new URL(location);
  for (const name of ["cursor", "page", "flip", target.name]) url.searchParams.delete(name);
  if (target.value) url.searchParams.set(target.name, target.value);
  history.replaceState(null, "", url);
  refresh();
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("[role=search] input");
  if (event.key !== "/" || !search || dialog.open || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  search.focus();
});

// Emptying the dialog ends its polling, and takes a secret that was shown once off the page.
dialog.addEventListener("close", () => dialog.replaceChildren());
addEventListener("popstate", refresh);

// Sent by the server when a form has done its work.
document.addEventListener("visit", (event) => {
  dialog.close();
  visit(event.detail.value);
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.xhr.getResponseHeader("Yres-Problem")) Object.assign(detail, { shouldSwap: true, isError: false });
  trouble.togglePopover(detail.isError);
});
document.addEventListener("htmx:afterSettle", ({ target }) => target.querySelector("[aria-invalid]")?.focus());
document.addEventListener("htmx:sendError", () => trouble.togglePopover(true));

document.querySelector(".tree [aria-current]")?.scrollIntoView({ block: "nearest" });
