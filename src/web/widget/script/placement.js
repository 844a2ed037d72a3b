/* exported Placement */

const PANEL_PIXELS = 384;
const GAP_PIXELS = 8;
/** What a shopper must always be able to reach in Shopware's theme. */
const CONTROLS = `.cookie-permission-container, .scroll-up-button, .btn-buy, .begin-checkout-btn, #confirmFormSubmit,
  .checkout-aside-summary, .register-submit .btn, .login-submit .btn`;

/** Keeps the launcher and the panel out of the way of the shop's own controls. */
class Placement {
  /**
   * @param {HTMLElement} frame
   * @param {HTMLElement} launcher
   * @param {boolean} isShopware Only there is the layout known well enough to make room in it.
   */
  constructor(frame, launcher, isShopware) {
    this.frame = frame;
    this.launcher = launcher;
    this.isShopware = isShopware;
    this.phone = matchMedia("(max-width: 520px), (max-height: 480px)");
    this.wide = matchMedia("(min-width: 1100px)");
    this.lift = 0;
    this.isDue = false;
  }

  /** @returns {"docked" | "modal" | "floating"} Beside the page, in its place, or over its corner. */
  get mode() {
    if (getComputedStyle(this.frame).getPropertyValue("--faden-height")) return "floating";
    if (this.phone.matches) return "modal";
    if (!this.isShopware) return "floating";
    return this.wide.matches ? "docked" : "modal";
  }

  /** @param {boolean} isOpen */
  makeRoom(isOpen) {
    this.frame.dataset.mode = this.mode;
    const [isDocked, width] = [isOpen && this.mode === "docked", `${PANEL_PIXELS}px`];
    // What is fixed to the window does not move with the page.
    for (const { style } of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("html, .scroll-up-button"))) {
      if (isDocked) style.setProperty("margin-right", width, "important");
      else if (style.marginRight === width) style.removeProperty("margin-right");
    }
    this.dodge();
  }

  watch() {
    const later = () => {
      if (this.isDue) return;
      this.isDue = true;
      requestAnimationFrame(() => this.dodge());
    };
    ["scroll", "resize", "transitionend"].forEach((name) => window.addEventListener(name, later, { passive: true }));
    const observer = new ResizeObserver(later);
    [document.body, ...document.querySelectorAll(".cookie-permission-container")].forEach((it) => observer.observe(it));
    ["resize", "scroll"].forEach((name) => window.visualViewport?.addEventListener(name, () => this.fitAboveKeyboard()));
  }

  /** Lifts the launcher to the lowest place at which it covers no control. */
  dodge() {
    this.isDue = false;
    const bar = document.querySelector(".cookie-permission-container")?.getBoundingClientRect().height ?? 0;
    this.frame.style.setProperty("--bar", `${bar}px`);
    const own = this.launcher.getBoundingClientRect();
    if (own.height === 0) return;
    const boxes = [...document.querySelectorAll(CONTROLS)].map((control) => control.getBoundingClientRect());
    const inLine = boxes.filter((box) => box.height > 0 && box.right > own.left && box.left < own.right);
    const rest = own.bottom + this.lift;
    let bottom = rest;
    for (const box of inLine.sort((a, b) => b.top - a.top)) {
      if (box.top < bottom && box.bottom > bottom - own.height) bottom = box.top - GAP_PIXELS;
    }
    this.lift = Math.round(rest - bottom);
    this.frame.style.setProperty("--lift", `${this.lift}px`);
  }

  fitAboveKeyboard() {
    const viewport = window.visualViewport;
    const isZoomed = !viewport || viewport.scale > 1.01;
    this.frame.style.setProperty("--visible-height", isZoomed ? null : `${viewport.height}px`);
    this.frame.style.setProperty("--visible-top", isZoomed ? null : `${viewport.offsetTop}px`);
  }
}
