/* exported Notice */

/** Tells of a line that the shop has taken out of the cart, also while the panel is closed. */
class Notice {
  /**
   * @param {Panel} panel
   * @param {Renderer} render
   */
  constructor(panel, render) {
    this.panel = panel;
    this.render = render;
    this.dismissed = new StoredValue("sessionStorage", "faden:notice");
    /** @type {HTMLElement | undefined} */
    this.shown = undefined;
  }

  /** @param {string | undefined} text */
  show(text) {
    this.shown?.remove();
    const { panel, render } = this;
    // An order may have taken the last unit, and word of it comes later than the empty cart.
    if (!text || render.storefront.isAt("/checkout/finish")) return;
    const dismiss = () => {
      this.dismissed.set(text);
      this.shown?.remove();
    };
    const close = !panel.isOpen && render.button({ class: "round", "aria-label": render.texts.close }, dismiss, icon("close"));
    this.shown = element("div", { class: "notice", role: "alert" }, element("p", {}, text), close);
    if (panel.isOpen) panel.show(this.shown);
    else if (this.dismissed.get() !== text) panel.frame.append(this.shown);
  }
}
