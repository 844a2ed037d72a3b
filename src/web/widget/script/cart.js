/* exported CartView */

/** The cart under the conversation, with the way to the checkout. */
class CartView {
  /**
   * @param {Panel} panel
   * @param {Renderer} render
   */
  constructor(panel, render) {
    this.panel = panel;
    this.render = render;
    /** @type {Standing | undefined} */
    this.standing = undefined;
  }

  /** @param {string} sku */
  quantity(sku) {
    return this.standing?.cart.find((line) => line.sku === sku)?.quantity ?? 0;
  }

  /**
   * @param {Standing | undefined} standing
   * @returns {boolean} Whether the lines are others than before.
   */
  show(standing) {
    const [before, box] = [this.standing?.cart ?? [], this.panel.cart];
    const lines = (/** @type {CartLine[]} */ cart) => JSON.stringify(cart.map((line) => [line.sku, line.quantity]));
    this.standing = standing;
    box.hidden = !standing?.cart.length && !standing?.charges?.length;
    const children = standing ? this.draw(standing) : [];
    if (children.map((child) => child.outerHTML).join("") !== box.innerHTML) {
      // The button that was pressed is drawn anew, and keeps the keyboard.
      const pressed = box.querySelector(":focus")?.ariaLabel;
      box.replaceChildren(...children);
      if (pressed) ([...box.querySelectorAll("button")].find((it) => it.ariaLabel === pressed) ?? this.panel.anchor).focus();
      if (standing?.cart.some((line) => line.shortage)) box.open = true;
    }
    return lines(before) !== lines(standing?.cart ?? []);
  }

  /** @param {Standing} standing */
  draw({ cart, charges = [], total, total_text, currency }) {
    const units = [...cart, ...charges].reduce((sum, line) => sum + (line.quantity ?? 0), 0);
    const charge = (/** @type {Charge} */ { label, quantity, amount_text }) =>
      element("li", { class: "charge" }, element("span", { class: "line" }, quantity ? `${quantity} × ${label}` : label), element("span", { class: "price" }, amount_text));
    const rows = [...cart.map((line) => this.line(line, currency)), ...charges.map(charge)];
    const summary = element(
      "summary",
      {},
      icon("cart"),
      element("span", { class: "name" }, `${this.render.texts.cart} (${units})`),
      element("span", { class: "price" }, this.render.money({ price: total, price_text: total_text }, currency)),
      icon("more"),
    );
    return [summary, element("div", {}, element("ul", {}, ...rows), this.checkout())];
  }

  /**
   * @param {CartLine} line
   * @param {string | null} currency
   */
  line(line, currency) {
    const { sku, quantity, shortage } = line;
    const [{ texts }, { min, step }] = [this.render, line.quantities ?? { min: 1, step: 1 }];
    const name = [line.title ?? sku, ...Object.values(line.options)].join(", ");
    const left = typeof shortage === "object" ? shortage.only_left : 0;
    const trouble = left ? texts.onlyLeft.replace("{units}", String(left)) : shortage === "delisted" ? texts.delisted : texts.soldOut;
    /** @type {(label: string, shape: "plus" | "minus" | "bin", to: number, isOpen: boolean) => HTMLElement} */
    const button = (label, shape, to, isOpen) => {
      const message = { text: to ? `${to} × ${name}` : `${label}: ${name}`, action: { type: "set", sku, quantity: to } };
      const attributes = { class: `step ${shape}`, "aria-label": `${label}: ${name}`, ...(!isOpen && { disabled: "" }) };
      return this.render.button(attributes, () => this.render.send(message), icon(shape));
    };
    const fewer = left || quantity - step;
    return element(
      "li",
      {},
      element("span", { class: "line" }, name, element("small", shortage ? { class: "short" } : {}, shortage ? trouble : this.render.money(line, currency))),
      button(texts.fewer, "minus", fewer, fewer >= min && (!shortage || left > 0)),
      element("span", { class: "quantity" }, String(quantity)),
      button(texts.more, "plus", quantity + step, !shortage),
      button(texts.remove, "bin", 0, true),
    );
  }

  checkout() {
    const { render, standing } = this;
    const { storefront, texts } = render;
    if (standing?.cart.some((line) => line.shortage)) {
      const ask = () => render.send({ text: texts.checkout, action: { type: "checkout" } });
      return render.button({ class: "checkout" }, ask, texts.checkout);
    }
    if (storefront.checkoutUrl) return element("a", { class: "checkout", href: storefront.checkoutUrl }, texts.checkout);
    const handOver = () => {
      const latest = this.standing;
      if (!latest || !storefront.publish("checkout", latest)) return;
      if (latest.checkout_url) location.assign(latest.checkout_url);
      else this.panel.show(render.note(texts.noCheckout));
    };
    return render.button({ class: "checkout" }, handOver, texts.checkout);
  }
}
