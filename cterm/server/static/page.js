// Keys, search while typing, progress, and each tab's reviewer. Every page also works without this.

const isTyping = (element) => element.matches("input:not([type=checkbox]), textarea, select");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

async function part(id, ...request) {
  const response = await fetch(...request);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return [page.getElementById(id), response.url];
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
  // A digit chooses a candidate. Its key with Shift, which gives some other sign, ticks it.
  const digit = /^Digit([1-9])$/.exec(event.code)?.[1];
  const isTick = digit && (event.key !== digit || event.shiftKey);
  const target = document.querySelector(isTick ? `[data-tick="${digit}"]` : `[data-key="${CSS.escape(event.key)}"]`);
  if (!target || event.repeat) return;
  event.preventDefault();
  if (isTyping(target)) target.focus();
  else target.click();
});
document.querySelector("[data-enter]")?.setAttribute("value", "chosen");

// One search at a time, and only for what the box holds by then. What is ticked stays.
let searching = Promise.resolve();
let searched = null;
document.querySelector("[data-search]")?.addEventListener("input", ({ target }) => {
  searching = searching.catch(() => {}).then(async () => {
    if (searched === target.value) return;
    searched = target.value;
    const body = new URLSearchParams(new FormData(target.form));
    const [found, address] = await part("found", target.dataset.search, { method: "POST", body });
    if (!found) return;
    const place = document.getElementById("found");
    const ticked = all("input:checked", place);
    for (const box of all("[name=ticked]", found)) {
      if (ticked.some((each) => each.value === box.value)) box.closest("tr").remove();
    }
    const rows = ticked.map((box) => box.closest("tr"));
    if (rows.length && !found.querySelector("tbody")) {
      found.prepend(rows[0].closest("table"));
      found.querySelector("tbody").replaceChildren();
    }
    found.querySelector("tbody")?.append(...rows);
    place.replaceChildren(...found.childNodes);
    place.querySelector("tbody tr")?.scrollIntoView({ block: "nearest" });
    if (new URL(address).pathname === location.pathname) history.replaceState(null, "", address);
  });
});

document.querySelector("[data-tick-all]")?.addEventListener("change", ({ target }) => {
  for (const box of all("[name=ticked]", target.form)) box.checked = target.checked;
});

document.querySelector("[data-limit]")?.addEventListener("change", ({ target }) => {
  const isLarge = target.files[0]?.size > target.dataset.limit * 1e6;
  target.setCustomValidity(isLarge ? `This file is larger than ${target.dataset.limit} MB. Use cterm query.` : "");
});

// Until the rows are shown in the new layout, nothing is mapped in the old one.
for (const form of all("[data-layout]")) {
  form.addEventListener("change", () => {
    for (const button of all("form[method=post] .main")) button.disabled = true;
    form.submit();
  });
}

// The cookie is the whole browser's, so each tab keeps its own name.
const reviewer = document.querySelector("header [name=name]");
reviewer.value = sessionStorage.reviewer ??= reviewer.value;
reviewer.addEventListener("input", () => (sessionStorage.reviewer = reviewer.value));

for (const form of all("form[method=post]")) {
  form.addEventListener("submit", (event) => {
    if (form.dataset.sent) event.preventDefault(); // a second press while the first is on its way
    form.dataset.sent = "yes";
    if (form.elements.reviewer) form.elements.reviewer.value = reviewer.value;
  });
}
addEventListener("pageshow", (event) => event.persisted && location.reload());

function watch(id, ended = () => {}) {
  setTimeout(async () => {
    const [fresh] = await part(id, location.href).catch(() => [undefined]);
    if (fresh === null) return ended();
    const place = document.getElementById(id);
    if (fresh && fresh.innerHTML !== place.innerHTML) place.replaceChildren(...fresh.childNodes);
    watch(id, ended);
  }, 700);
}
if (document.querySelector("[data-watch]")) watch("progress", () => location.reload());
document.querySelector("[data-download]")?.addEventListener("submit", () => watch("exported"), { once: true });
