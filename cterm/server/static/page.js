// Keys, search while typing, and progress. Every page also works without this.

const isTyping = (element) => element.matches("input:not([type=checkbox]), textarea, select");

async function part(address, id) {
  const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
  return page.getElementById(id);
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const here = event.target;
  if (isTyping(here)) {
    if (event.key === "Escape" || (event.key === "Enter" && here.name === "comment")) {
      event.preventDefault();
      here.blur();
    } else if (here.dataset.search && ["ArrowDown", "Enter"].includes(event.key)) {
      event.preventDefault();
      searching.finally(() => (document.querySelector("#found button") ?? document.querySelector("#found a"))?.focus());
    }
    return;
  }
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!target || event.repeat) return;
  event.preventDefault();
  if (isTyping(target)) target.focus();
  else target.click();
});

// One search at a time, and only for what the box holds by then.
let searching = Promise.resolve();
let searched = null;
document.querySelector("[data-search]")?.addEventListener("input", ({ target }) => {
  searching = searching.catch(() => {}).then(async () => {
    if (searched === target.value) return;
    searched = target.value;
    const found = await part(target.dataset.search + encodeURIComponent(searched), "found");
    if (found) document.getElementById("found").replaceChildren(...found.childNodes);
  });
});

document.querySelector("[data-tick-all]")?.addEventListener("change", ({ target }) => {
  for (const box of target.form.querySelectorAll("[name=ticked]")) box.checked = target.checked;
});

document.querySelector("[data-confirm]")?.addEventListener("submit", (event) => {
  if (!confirm(event.target.dataset.confirm)) event.preventDefault();
});

document.querySelector("[data-limit]")?.addEventListener("change", ({ target }) => {
  const isLarge = target.files[0]?.size > target.dataset.limit * 1e6;
  target.setCustomValidity(isLarge ? `This file is larger than ${target.dataset.limit} MB. Use cterm query.` : "");
});

// A second press while the first is on its way would clash with it.
for (const form of document.querySelectorAll(".review form[method=post]")) {
  form.addEventListener("submit", (event) => {
    if (form.dataset.sent) event.preventDefault();
    form.dataset.sent = "yes";
  });
}

if (document.querySelector("[data-watch]")) {
  setInterval(async () => {
    const progress = await part(location.href, "progress");
    if (progress) document.getElementById("progress").replaceChildren(...progress.childNodes);
    else location.reload();
  }, 1000);
}
