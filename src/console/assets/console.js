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
