const POLL_MS = 1000;
const SESSION_KEY = `demo:${new URLSearchParams(location.search).get("chat") ?? "en"}`;

/** The shopper's session, once the widget has named it. */
let session = sessionStorage.getItem(SESSION_KEY) ?? undefined;
/** @type {Map<string, string>} */
const shown = new Map();

/** @param {string} id */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

async function update() {
  const query = new URLSearchParams(location.search);
  if (session) query.set("session", session);
  query.set("product", part("goods").dataset.product ?? "");
  const response = await fetch(`/demo/live?${query}`);
  if (!response.ok) return;
  /** @type {Record<string, string>} Markup that the daemon has escaped. */
  const parts = await response.json();
  for (const [id, markup] of Object.entries(parts)) {
    if (shown.get(id) !== markup) part(id).innerHTML = markup;
    shown.set(id, markup);
  }
}

/** @param {HTMLElement} button */
async function play(button) {
  const { example, step, say } = button.dataset;
  const response = await fetch("/demo/steps", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ example: Number(example), step: Number(step), session }),
  });
  part("problem").textContent = response.ok ? "" : (await response.json()).detail;
  if (!response.ok) return;
  if (step === "0") document.querySelectorAll(".done").forEach((done) => done.classList.remove("done"));
  button.classList.add("done");
  // Without a text this has the widget read its cart again.
  if (say || document.querySelector("faden-chat[open]")) {
    document.dispatchEvent(new CustomEvent("faden:open", { detail: { text: say } }));
  }
  await update();
}

async function poll() {
  if (!document.hidden) await update().catch(() => undefined);
  setTimeout(poll, POLL_MS);
}

document.querySelectorAll(".guide button").forEach((button) => {
  const onFailure = () => (part("problem").textContent = "faden does not answer. Is the demo still running?");
  button.addEventListener("click", () => play(/** @type {HTMLElement} */ (button)).catch(onFailure));
});

document.addEventListener("faden:update", (event) => {
  session = /** @type {CustomEvent<{ session: string }>} */ (event).detail.session;
  sessionStorage.setItem(SESSION_KEY, session);
  update();
});

part("goods").addEventListener("submit", (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  const action = { type: "set", sku: new FormData(form).get("sku"), quantity: 1 };
  document.dispatchEvent(new CustomEvent("faden:open", { detail: { text: `+ ${form.dataset.title}`, action } }));
});

// This shop has no checkout page, so the cart is ordered on the spot.
document.addEventListener("faden:checkout", (event) => {
  event.preventDefault();
  /** @type {HTMLElement | null} */ (document.querySelector("[data-example='0'][data-step='3']"))?.click();
});

const consent = /** @type {HTMLInputElement} */ (part("consent"));
consent.checked = document.cookie.includes("faden-memory=1");
consent.addEventListener("change", () => {
  document.cookie = `faden-memory=1; path=/; samesite=lax${consent.checked ? "" : "; max-age=0"}`;
  document.dispatchEvent(new CustomEvent("CookieConfiguration_Update"));
});

poll();
