// Pages come with times in UTC. This shows them in the reader's own time zone.

/** @type {Record<string, Intl.DateTimeFormatOptions>} */
const styles = {
  full: { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit" },
  day: { day: "numeric", month: "short" },
  "utc-day": { day: "numeric", month: "short", timeZone: "UTC" },
  minute: { hour: "2-digit", minute: "2-digit" },
  second: { hour: "2-digit", minute: "2-digit", second: "2-digit" },
};
const locale = document.documentElement.lang === "de" ? "de-CH" : "en-GB";

for (const element of document.querySelectorAll("time, [data-time]")) {
  const time = new Date(element.getAttribute("datetime") ?? element.getAttribute("data-time") ?? "");
  element.textContent = time.toLocaleString(locale, styles[element.getAttribute("data-style") ?? "full"]);
}

// A story's sentences name deadlines in UTC too.
for (const { firstChild: text } of document.querySelectorAll(".thread dd, .thread p")) {
  if (!(text instanceof Text)) continue;
  text.data = text.data.replace(/(\d{4}-\d\d-\d\d) (\d\d:\d\d) UTC/g, (_, day, minute) =>
    new Date(`${day}T${minute}Z`).toLocaleString(locale, styles.full),
  );
}

// On a phone, the menu is wider than the screen.
const current = document.querySelector("nav [aria-current]");
if (current instanceof HTMLElement) {
  current.parentElement?.scrollTo(current.offsetLeft + (current.offsetWidth - innerWidth) / 2, 0);
}

// Deciding proposals: the list stays where it was, and "all" ticks every row.
const proposals = document.querySelector("form.proposals");
if (proposals) {
  const place = sessionStorage.getItem("proposals");
  sessionStorage.removeItem("proposals");
  if (place) scrollTo(0, Number(place));
  proposals.addEventListener("submit", () => sessionStorage.setItem("proposals", String(scrollY)));
  proposals.addEventListener("click", (event) => {
    const { target } = event;
    if (target instanceof HTMLButtonElement && event instanceof MouseEvent && event.detail > 1) event.preventDefault();
    if (!(target instanceof HTMLInputElement) || target.id !== "all") return;
    for (const box of proposals.querySelectorAll("input")) if (box.type === "checkbox") box.checked = target.checked;
  });
}

// Shopware's Administration shows an error in place of a module that does not say this.
if (parent !== window) parent.postMessage("sw-app-loaded", "*");
