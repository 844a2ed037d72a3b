/* exported CardView */

/** A product with its variants as chips, and a button that adds the chosen one. */
class CardView {
  /**
   * @param {Card} card
   * @param {Renderer} render
   * @param {(sku: string) => number} inCart
   */
  constructor(card, render, inCart) {
    this.card = card;
    this.render = render;
    this.inCart = inCart;
    this.variants = card.variants ?? [];
    /** @type {Record<string, string>} */
    this.chosen = {};
    this.price = element("span", { class: "price" });
    this.note = element("small", { class: "price-note" });
    this.hint = element("small", { class: "hint", role: "alert" });
    /** @type {(() => void)[]} */
    this.updates = [];
  }

  /** @param {string} number What "the second" refers to. */
  draw(number) {
    const { card, render } = this;
    const image = webAddress(card.image) ?? render.storefront.address("imagePattern", card.id);
    const link = this.link;
    const picture = image && element("img", { src: image, alt: "", loading: "lazy" });
    if (picture) picture.addEventListener("error", () => picture.remove());
    const remark = card.available ? (card.release ?? card.reason) : render.texts.unavailable;
    const body = [
      number && element("span", { class: "number", "aria-hidden": "true" }, number),
      picture,
      element("span", { class: "name" }, element("span", {}, card.title), remark && element("small", {}, remark), this.price, this.note),
    ];
    const face = link ? element("a", { class: "card", href: link }, ...body) : element("div", { class: "card" }, ...body);
    if (link) this.updates.push(() => face.setAttribute("href", this.link ?? link));
    const axes = [...new Set(this.variants.flatMap((variant) => Object.keys(variant.options ?? {})))];
    const rows = axes.map((axis) => this.chips(axis));
    const label = { class: "add", "aria-label": `${render.texts.add}: ${card.title}`, title: render.texts.add };
    const canBuy = card.available || this.variants.some((variant) => variant.available);
    const add = canBuy && render.button(label, () => this.add(), icon("plus"), icon("cart"));
    this.update();
    return element("li", { class: "product" }, face, add, ...rows, this.hint);
  }

  /**
   * @param {Record<string, string>} options
   * @returns {Variant[]} Those that have these options and can be bought.
   */
  fitting(options) {
    const has = (/** @type {Variant} */ it) => Object.entries(options).every(([axis, value]) => it.options?.[axis] === value);
    return this.variants.filter((variant) => variant.available && has(variant));
  }

  /** @param {string} axis */
  chips(axis) {
    const values = [...new Set(this.variants.flatMap((variant) => variant.options?.[axis] ?? []))];
    if (values.length < 2) return false;
    const stated = values.find((value) => value.toLowerCase() === this.card.options?.[axis]?.toLowerCase());
    if (stated && this.fitting({ ...this.chosen, [axis]: stated }).length > 0) this.chosen[axis] = stated;
    const chips = values.map((value) => {
      const chip = this.render.button({ class: "chip" }, () => this.choose(axis, value), value);
      chip.disabled = this.fitting({ [axis]: value }).length === 0;
      this.updates.push(() => chip.setAttribute("aria-pressed", String(this.chosen[axis] === value)));
      return chip;
    });
    return element("div", { class: "chips", role: "group", "aria-label": this.card.title }, ...chips);
  }

  /**
   * @param {string} axis
   * @param {string} value
   */
  choose(axis, value) {
    const all = { ...this.chosen, [axis]: value };
    this.chosen = this.fitting(all).length > 0 ? all : { [axis]: value };
    this.update();
  }

  /** The variant that the chips leave. That only one size is in stock does not choose it. */
  get variant() {
    const isChosen = (/** @type {Variant} */ it) => Object.entries(this.chosen).every(([axis, value]) => it.options?.[axis] === value);
    const [only, other] = this.variants.filter(isChosen);
    return only?.available && !other ? only : undefined;
  }

  get link() {
    const { storefront } = this.render;
    return storefront.nearby(webAddress(this.variant?.link ?? this.card.link)) ?? storefront.address("linkPattern", this.card.id);
  }

  /** @returns {Priced} */
  get priced() {
    return this.variant?.price ? this.variant : this.card;
  }

  update() {
    const { texts } = this.render;
    const price = this.render.money(this.priced, this.card.currency);
    const isFrom = this.card.is_from_price && !this.variant;
    this.price.textContent = price ? `${isFrom ? `${texts.from} ` : ""}${price}` : texts.onRequest;
    const { regular_price_text, price_note } = this.priced;
    if (regular_price_text) this.price.append(" ", element("s", {}, element("span", { class: "unseen" }, `${texts.before} `), regular_price_text));
    this.note.textContent = price_note ?? "";
    this.hint.textContent = "";
    this.updates.forEach((update) => update());
  }

  add() {
    const { card, render, variant } = this;
    const text = `${render.texts.add}: ${[card.title, ...Object.values(variant?.options ?? {})].join(", ")}`;
    if (variant) {
      const [held, { min, step }] = [this.inCart(variant.sku), variant.quantities ?? { min: 1, step: 1 }];
      const quantity = held > 0 ? held + step : min;
      render.send({ text, action: { type: "set", sku: variant.sku, quantity, price: this.priced.price } });
    } else if (this.variants.length > 0) {
      this.hint.textContent = render.texts.choose;
    } else {
      render.send({ text, action: { type: "add", product: card.id } });
    }
  }
}
