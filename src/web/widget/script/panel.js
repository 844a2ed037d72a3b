/* exported Panel */

const MAX_MESSAGE_CHARS = "1000";
/** The second half of a double tap comes within this time, and nobody has read a new button sooner. */
const DOUBLE_TAP_MS = 500;

/** What the shopper sees. It lives in a shadow root, which no theme's CSS enters and none of its own leaves. */
class Panel {
  /**
   * @param {Texts} texts
   * @param {Storefront} storefront
   * @param {{ onSend(text: string): boolean, onToggle(isOpen: boolean): void }} listeners
   */
  constructor(texts, { locale, root }, { onSend, onToggle }) {
    this.onToggle = onToggle;
    this.host = document.createElement("faden-chat");
    this.settling = 0;
    const launcher = { type: "button", class: "launcher", "aria-haspopup": "dialog" };
    this.launcher = element("button", launcher, icon("chat"), element("span", {}, texts.title));
    // Only `status` is announced, or a restored conversation would be read out on every page.
    this.log = element("div", { class: "log", role: "log", "aria-live": "off", "aria-label": texts.conversation, tabindex: "0" });
    this.status = element("p", { class: "unseen", role: "status" });
    this.cart = element("details", { class: "cart", hidden: "" });
    this.input = element("input", {
      "aria-label": texts.message,
      placeholder: texts.message,
      maxlength: MAX_MESSAGE_CHARS,
      autocomplete: "off",
      enterkeyhint: "send",
    });
    const close = element("button", { type: "button", class: "round", "aria-label": texts.close }, icon("close"));
    const send = element("button", { class: "round send", "aria-label": texts.send }, icon("send"));
    const form = element("form", {}, this.input, send);
    const heading = [element("h2", { id: "title" }, texts.title), element("p", { id: "automated" }, texts.automated)];
    const header = element("div", { class: "header" }, element("div", {}, ...heading), close);
    const named = { "aria-labelledby": "title", "aria-describedby": "automated" };
    this.dialog = element("dialog", named, header, this.log, this.status, this.cart, form);
    this.frame = element("div", { class: "frame", lang: locale }, this.dialog, this.launcher);
    this.placement = new Placement(this.frame, this.launcher, root !== undefined);

    this.launcher.addEventListener("click", () => this.open());
    close.addEventListener("click", () => this.dialog.close());
    this.dialog.addEventListener("close", () => this.closed());
    this.dialog.addEventListener("keydown", (event) => {
      // A theme's shortcuts must not fire while the shopper types.
      event.stopPropagation();
      if (event.key === "Escape") this.dialog.close();
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (onSend(this.input.value.trim())) this.input.value = "";
    });
    this.dialog.addEventListener("click", (event) => this.screenTap(event), { capture: true });
    // A panel that was beside the page must not end up over it.
    this.placement.wide.addEventListener("change", () => root !== undefined && this.dialog.close());
  }

  mount() {
    this.host.attachShadow({ mode: "open" }).append(element("style", {}, STYLE), this.frame);
    document.body.append(this.host);
    this.placement.watch();
  }

  get isOpen() {
    return this.dialog.open;
  }

  get coversPage() {
    return this.dialog.matches(":modal");
  }

  /** Where the keyboard goes. A phone would raise its own for the input. */
  get anchor() {
    return matchMedia("(pointer: coarse)").matches ? this.log : this.input;
  }

  open() {
    if (this.isOpen) return;
    // Where it covers the page, the page must be out of a screen reader's reach too.
    if (this.placement.mode === "modal") this.dialog.showModal();
    else this.dialog.show();
    this.anchor.focus({ preventScroll: true });
    this.toggled();
  }

  /** After a page load: it takes no focus, and does not cover the page that the shopper has just asked for. */
  reopen() {
    if (this.placement.mode === "modal" || this.placement.phone.matches) return;
    this.dialog.open = true;
    this.toggled();
  }

  closed() {
    this.toggled();
    this.launcher.focus({ preventScroll: true });
  }

  toggled() {
    this.host.toggleAttribute("open", this.isOpen);
    this.placement.makeRoom(this.isOpen);
    this.settle();
    this.onToggle(this.isOpen);
  }

  /** For a moment, taps are taken as meant for what was under the finger before. */
  settle() {
    clearTimeout(this.settling);
    this.frame.toggleAttribute("data-settling", true);
    this.settling = setTimeout(() => this.frame.toggleAttribute("data-settling", false), DOUBLE_TAP_MS);
  }

  /** @param {MouseEvent} event A click by key has no `detail`. */
  screenTap(event) {
    if (event.target === this.dialog && this.coversPage) return this.dialog.close();
    const control = event.target instanceof Element && event.target.closest(".choice, .add, .step, .checkout, a.card");
    if (!control || event.detail === 0) return;
    if (!this.frame.hasAttribute("data-settling")) return this.settle();
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param {HTMLElement[]} nodes */
  show(...nodes) {
    this.log.append(...nodes);
    // Of a long answer the start matters most.
    const start = nodes.find((node) => node.classList.contains("answer"));
    this.log.scrollTop = start ? start.offsetTop - 12 : this.log.scrollHeight;
  }

  /** Removes what belongs to the latest answer only. */
  dropPassing() {
    const passing = [...this.log.querySelectorAll(".choices, .thinking, .checkout")];
    // The keyboard's place must not vanish with the button.
    if (passing.some((node) => node.matches(":focus-within"))) this.anchor.focus();
    passing.forEach((node) => node.remove());
  }

  /** @param {string} text */
  announce(text) {
    this.status.textContent = text;
  }
}
