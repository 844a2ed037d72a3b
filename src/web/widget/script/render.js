/* exported Renderer, icon, webAddress */

const ICONS = {
  chat: "M21 11.5a8.4 8.4 0 0 1-12.3 7.4L3 21l2-5.4A8.5 8.5 0 1 1 21 11.5z",
  close: "M6 6l12 12M18 6L6 18",
  send: "M12 19V5M5.5 11.5L12 5l6.5 6.5",
  cart: "M5 8h14l-1 12H6zM9 8V7a3 3 0 0 1 6 0v1",
  more: "M6 15l6-6 6 6",
  plus: "M12 6v12M6 12h12",
  minus: "M6 12h12",
  thumb: "M17 14V4M20 4H7.5L4 12v2h6l-1 5 1.5 1.5L17 14h3z",
  bin: "M5 7h14M10 7V5h4v2M7 7l1 13h8l1-13",
};

/**
 * Strings become text nodes, so nothing from a shopper or a catalogue is ever read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string | false | null | undefined)[]} children
 */
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  children.forEach((child) => child && node.append(child));
  return node;
}

/** @param {keyof typeof ICONS} name */
function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  Object.entries({ viewBox: "0 0 24 24", "aria-hidden": "true", class: `${name}-icon` }).forEach((pair) => svg.setAttribute(...pair));
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/** @param {string | null | undefined} url */
function webAddress(url) {
  return url && /^https?:\/\//i.test(url) ? url : undefined;
}

/** Turns the daemon's answers into elements. */
class Renderer {
  /**
   * @param {Texts} texts
   * @param {Storefront} storefront
   * @param {(message: Message) => void} send
   */
  constructor(texts, storefront, send) {
    this.texts = texts;
    this.storefront = storefront;
    this.send = send;
  }

  /**
   * As the daemon writes it in a reply's text. An answer from before it did so has the amount alone.
   * @param {Priced} priced
   * @param {string | null | undefined} currency
   */
  money({ price, price_text }, currency) {
    return price_text ?? (price && currency ? `${currency} ${price}` : "");
  }

  /**
   * @param {"you" | "assistant"} speaker
   * @param {string} text
   * @param {string[]} links The addresses in the text that come from the shop. No other becomes a link.
   */
  bubble(speaker, text, links = []) {
    const name = element("span", { class: "unseen" }, `${this.texts[speaker]} `);
    const link = (/** @type {string} */ part) =>
      links.includes(part) && webAddress(part) ? element("a", { href: part, target: "_blank", rel: "noopener noreferrer" }, part) : part;
    // A line must not break between a currency and its amount.
    const parts = text.replace(/\b([A-Z]{3}) (?=\d)/g, "$1\u00a0").split(/(https?:\S+)/);
    return element("p", { class: `bubble ${speaker}` }, name, ...parts.map(link));
  }

  /** @param {(isHelpful: boolean) => Promise<unknown>} rate A second tap takes the first one back. */
  thumb(rate) {
    const thanks = element("span", { "aria-live": "polite" });
    const press = (/** @type {boolean} */ isDown) => {
      button.ariaPressed = String(isDown);
      thanks.textContent = isDown ? this.texts.rated : "";
    };
    const toggle = () => {
      const wasDown = button.ariaPressed === "true";
      press(!wasDown);
      rate(wasDown).catch(() => press(wasDown));
    };
    const named = { "aria-label": this.texts.unhelpful, title: this.texts.unhelpful, "aria-pressed": "false" };
    const button = this.button({ class: "thumb", ...named }, toggle, icon("thumb"));
    return element("div", { class: "rating" }, button, thanks);
  }

  /**
   * @param {Answer} answer
   * @param {HTMLElement[]} cards
   */
  answer({ text, products, sources, links }, cards) {
    const [before, after] = Renderer.aroundList(text, products);
    const title = (/** @type {string} */ id) => products.find((card) => card.id === id)?.title;
    const quotes = sources?.map(({ product, text }) => element("p", {}, element("b", {}, title(product)), ` ${text}`));
    return element(
      "div",
      { class: "answer" },
      before && this.bubble("assistant", before, links),
      cards.length > 0 && element("ol", { class: "cards" }, ...cards),
      after && this.bubble("assistant", after, links),
      quotes && element("details", { class: "sources" }, element("summary", {}, this.texts.sources), ...quotes),
    );
  }

  /** @param {string} text */
  note(text) {
    return element("p", { class: "note" }, text);
  }

  /**
   * A message without an answer, and why.
   * @param {Message} message
   * @param {string} cause
   */
  trouble(message, cause, canRetry = true) {
    const again = canRetry && this.button({ class: "choice" }, () => this.send(message), this.texts.retry);
    return element("div", { class: "trouble" }, this.bubble("you", message.text), element("p", {}, cause), again);
  }

  /**
   * The text lists the products for clients without cards. Here the cards take that list's place.
   * @param {string} text
   * @param {Card[]} cards
   */
  static aroundList(text, cards) {
    const lines = text.split("\n");
    /** @param {number} start */
    const listsAll = (start) => cards.every((card, at) => lines[start + at]?.startsWith(`${at + 1}. ${card.title}`));
    // A comparison is numbered too, but says more than its cards, which then have no reason.
    const start = cards[0]?.reason ? lines.findIndex((_, at) => listsAll(at)) : -1;
    return start < 0 ? [text] : [lines.slice(0, start).join("\n"), lines.slice(start + cards.length).join("\n")];
  }

  /** @param {Message[]} messages */
  choices(messages) {
    const buttons = messages.map((message) => this.button({ class: "choice" }, () => this.send(message), message.text));
    return element("div", { class: "choices", role: "group", "aria-label": this.texts.choices }, ...buttons);
  }

  /**
   * @param {Record<string, string>} attributes
   * @param {() => void} onClick
   * @param {(Node | string)[]} children
   */
  button(attributes, onClick, ...children) {
    const button = element("button", { type: "button", ...attributes }, ...children);
    button.addEventListener("click", onClick);
    return button;
  }
}
