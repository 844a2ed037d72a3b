const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 15000;

/**
 * The merchant's text for this language, if there is one.
 * @template {string | string[]} T
 * @param {Localized<T>} setting
 * @param {string} language
 * @returns {T | undefined}
 */
function localized(setting, language) {
  const isForAll = typeof setting === "string" || Array.isArray(setting);
  return isForAll ? /** @type {T} */ (setting) : /** @type {Record<string, T> | null} */ (setting)?.[language];
}

/** The conversation: it joins the panel to the daemon and the storefront. */
class Chat {
  /** @param {HTMLScriptElement} script */
  constructor(script) {
    this.storefront = new Storefront(script.dataset);
    this.daemon = new Daemon(script.src, this.storefront);
    this.language = this.storefront.locale.split("-")[0];
    this.texts = Chat.textsIn(this.language);
    this.render = new Renderer(this.texts, this.storefront, (message) => this.send(message));
    /** The shopper has left the page by a card's link, and so is still in the conversation. */
    this.isFollowing = new StoredValue("sessionStorage", "faden:open");
    this.unsettled = new Unsettled();
    this.panel = new Panel(this.texts, this.storefront, {
      onSend: (text) => this.send({ text }),
      onToggle: (isOpen) => (isOpen ? this.refresh() : this.queue(() => this.listed.renew())),
    });
    this.cart = new CartView(this.panel, this.render);
    this.listed = new ListedCart(this.storefront, this.panel);
    this.notice = new Notice(this.panel, this.render);
    /** The header's cart, as it was when the daemon last read the cart for a closed panel. */
    this.badge = new StoredValue("sessionStorage", "faden:badge");
    this.tabs = new BroadcastChannel(`faden:${this.daemon.sessionsUrl}`);
    /** Requests run one after another, so that an older answer never replaces a newer one. */
    /** @type {Promise<unknown>} */
    this.work = Promise.resolve();
    this.isSending = false;
    this.isRefreshDue = false;
    this.hasReportedView = false;
    this.retry = { timer: 0, after: FIRST_RETRY_MS };
    this.offline = this.render.note(this.texts.offline);
    /** The session and epoch of the conversation on the screen. */
    this.owner = "";
    /** The latest exchange on the screen. */
    this.latest = "";
  }

  /**
   * @param {string} language
   * @returns {Texts}
   */
  static textsIn(language) {
    const { en, de, fr, it, du } = TEXTS;
    const own = { de: IS_INFORMAL ? { ...de, ...du } : de, fr, it }[language] ?? en;
    const [title, welcome] = [localized(SETTINGS.title, language), localized(SETTINGS.welcome, language)];
    return { ...own, title: title ?? own.title, welcome: welcome ?? own.welcome };
  }

  start() {
    if (!this.storefront.isServed()) return;
    this.panel.mount();
    this.clear();
    this.offerStarters();
    this.daemon.adoptEarlier();
    this.followConsent();
    this.followLogin();
    this.storefront.onCartChange((badge) => this.followCart(badge));
    this.storefront.onConsentChange(() => this.followConsent());
    this.tabs.onmessage = ({ data }) => {
      if (data === "left") return this.blank();
      this.storefront.updateCart();
      this.queue(() => this.listed.renew(true));
    };
    // The browser shows a page from its history as it was left, before any script runs.
    window.addEventListener("pagehide", () => this.blank());
    // The shopper may have logged out, or gone on talking, in another tab or on a later page.
    document.addEventListener("visibilitychange", () => document.hidden || this.comeBack());
    window.addEventListener("pageshow", (event) => event.persisted && this.comeBack());
    window.addEventListener("online", () => this.refresh());
    document.addEventListener("faden:open", ({ detail }) => {
      this.panel.open();
      if (detail?.text) this.send({ text: detail.text, action: detail.action });
      else this.refresh();
    });
    this.panel.log.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("a.card")) this.isFollowing.set(true);
    });
    if (this.isFollowing.get()) this.panel.reopen();
    this.isFollowing.set(null);
    this.listed.restore();
  }

  comeBack() {
    if (this.panel.isOpen) this.refresh();
    else this.queue(async () => this.blank());
  }

  blank() {
    this.clear();
    this.offerStarters();
    this.cart.show(undefined);
    this.notice.show(undefined);
  }

  /** The daemon must hear of each login and logout, also while the panel is closed. */
  followLogin() {
    const [{ storefront, daemon }, session, isLoggedIn] = [this, this.daemon.session(), this.storefront.isLoggedIn];
    if (storefront.hasNewsOfIdentity()) this.unsettled.keep(() => false);
    if (storefront.isAt("/account/login")) this.tabs.postMessage("left");
    if (!session) return;
    if (session.isLoggedIn && isLoggedIn === false) {
      this.unsettled.keep(() => false);
      const left = daemon.leave();
      return this.queue(() => left);
    }
    const hasChanged = isLoggedIn !== undefined && isLoggedIn !== !!session.isLoggedIn;
    if (!hasChanged && !session.isCheckDue && !storefront.hasNewsOfIdentity() && !storefront.mayLogInUnseen()) return;
    daemon.note({ isLoggedIn: isLoggedIn ?? session.isLoggedIn, isCheckDue: true });
    this.queue(async () => {
      await this.look();
      daemon.note({ isCheckDue: storefront.mayLogInUnseen() });
    });
  }

  /**
   * The daemon can tell of a line that vanishes only if it has seen that line.
   * @param {string} badge
   */
  followCart(badge) {
    if (this.panel.isOpen) return this.refresh();
    if (!this.daemon.session() || this.badge.get() === badge) return;
    this.badge.set(badge);
    this.queue(() => this.look());
  }

  async look() {
    this.notice.show((await this.daemon.resume())?.notice);
  }

  followConsent() {
    const forgotten = this.daemon.followConsent();
    this.queue(() => forgotten);
    if (!this.storefront.hasConsent()) this.hasReportedView = false;
    queueMicrotask(() => this.reportView());
  }

  /** @param {() => Promise<unknown>} job One that fails leaves the page as it is. */
  queue(job) {
    this.work = this.work.then(job).catch((error) => console.warn("faden:", error));
  }

  reportView() {
    const sku = this.storefront.sku;
    if (!sku || this.hasReportedView || !this.storefront.hasConsent()) return;
    this.hasReportedView = true;
    this.queue(async () => {
      this.notice.show((await this.daemon.viewed(sku)).notice);
      this.tellPage();
    });
  }

  offerStarters() {
    const { sku } = this.storefront;
    const given = localized(sku ? SETTINGS.product_starters : SETTINGS.starters, this.language);
    const isOrdering = this.storefront.isAt("/checkout/cart", "/checkout/register", "/checkout/confirm");
    /** @type {(keyof Texts)[]} Each is also the type of its action. */
    const types = sku ? ["details", "similar", "delivery"] : isOrdering ? ["cart", "delivery"] : ["advise", "bestsellers", "sale"];
    if (this.storefront.isAt("/account", "/account/order", "/checkout/finish")) types.unshift("orders");
    const starters = given?.map((text) => ({ text })) ?? types.map((type) => ({ text: this.texts[type], action: { type } }));
    this.panel.log.append(this.render.choices(starters));
  }

  /** Asks where the conversation and the cart stand. */
  refresh() {
    if (!this.panel.isOpen || this.isRefreshDue) return;
    this.isRefreshDue = true;
    this.queue(async () => {
      this.isRefreshDue = false;
      let resumed;
      try {
        resumed = await this.daemon.resume();
      } catch {
        const marks = this.panel.log.querySelector(".trouble") ? [] : this.unsettled.all();
        this.panel.show(...marks.map((message) => this.render.trouble(message, this.texts.unsettled)));
        if (!this.offline.isConnected) this.panel.show(this.offline);
        return this.refreshLater();
      }
      this.offline.remove();
      this.restore(resumed);
      this.notice.show(resumed?.notice);
      if (this.unsettled.all().length > 0) this.refreshLater();
      else this.retry.after = FIRST_RETRY_MS;
      this.tellPage();
    });
  }

  refreshLater() {
    clearTimeout(this.retry.timer);
    this.retry.timer = setTimeout(() => document.hidden || this.refresh(), this.retry.after);
    this.retry.after = Math.min(2 * this.retry.after, LONGEST_RETRY_MS);
  }

  /** @param {Resumed | undefined} resumed */
  restore(resumed) {
    const transcript = resumed?.transcript ?? [];
    const last = transcript.at(-1);
    const owner = resumed ? this.ownerOf(resumed) : "";
    const before = this.unsettled.all().length;
    this.unsettled.keep((it) => transcript.every(({ id }) => id !== it.id) && [owner, ""].includes(it.owner));
    const open = this.unsettled.all();
    const isMarked = open.length === before && open.length === this.panel.log.querySelectorAll(".trouble button").length;
    this.cart.show(resumed);
    if (Chat.digest(last?.text, last?.answer) !== this.latest || !isMarked || open.some((it) => it.isOvertaken)) {
      this.clear();
      transcript.forEach(({ id, text, answer }) => {
        this.panel.show(this.render.bubble("you", text));
        this.showAnswer(id, text, answer);
      });
      if (!last || this.storefront.sku) this.offerStarters();
      open.forEach((message) => {
        const lost = this.render.note(this.texts.lost.replace("{text}", () => message.text));
        this.panel.show(message.isOvertaken ? lost : this.render.trouble(message, this.texts.unsettled));
      });
      this.unsettled.keep((message) => !message.isOvertaken);
      if (open.length < before) this.announceCart();
    }
    if (this.owner && !resumed) this.panel.show(this.render.note(this.texts.restarted));
    if (this.daemon.noteCart(resumed)) this.panel.show(this.render.note(this.texts.cartGone));
    // A session that ends while it is read comes back empty. Its owner stays, so that the next answer says so.
    if (!resumed || owner !== this.owner) this.owner = last ? this.ownerOf(last.answer) : "";
  }

  /**
   * @param {Message} message
   * @returns {boolean} Whether it was taken.
   */
  send({ text, action }) {
    if (!text || this.isSending) return false;
    this.isSending = true;
    const { sku } = this.storefront;
    const exchange = () => this.exchange(this.unsettled.add({ text, action, owner: this.owner, page: sku ? { product: sku } : undefined }));
    this.queue(() => exchange().finally(() => (this.isSending = false)));
    return true;
  }

  /** @param {SentMessage} message */
  async exchange(message) {
    const asked = this.render.bubble("you", message.text);
    const dots = [0, 1, 2].map(() => element("span", {}));
    this.panel.dropPassing();
    this.notice.show(undefined);
    this.panel.log.querySelectorAll(".trouble").forEach((it) => it.firstChild?.textContent === asked.textContent && it.remove());
    this.panel.show(asked, element("p", { class: "bubble assistant thinking", "aria-hidden": "true" }, ...dots));
    this.panel.announce(this.texts.thinking);
    let answer;
    try {
      answer = await this.daemon.say(message);
    } catch (error) {
      asked.remove();
      return this.showTrouble(error, message);
    }
    this.offline.remove();
    this.unsettled.settle(message.id);
    const [owner, hasLostCart] = [this.ownerOf(answer), this.daemon.noteCart(answer)];
    if (this.owner && this.owner !== owner) {
      this.clear();
      this.panel.show(this.render.note(this.texts.restarted), asked);
    }
    if (hasLostCart) asked.before(this.render.note(this.texts.cartGone));
    this.owner = owner;
    const hasCartChanged = this.cart.show(answer);
    this.showAnswer(message.id, message.text, answer);
    this.panel.announce(answer.text);
    this.tellPage();
    if (this.unsettled.all().length > 0) this.refresh();
    if (hasCartChanged) {
      this.announceCart();
      this.storefront.publish("cart", answer);
    }
    if (!this.panel.coversPage) await this.listed.renew();
  }

  /**
   * @param {string | null} id The message's.
   * @param {string} text
   * @param {Answer} answer
   */
  showAnswer(id, text, answer) {
    const { products, choices = [], actions = [] } = answer;
    const inCart = (/** @type {string} */ sku) => this.cart.quantity(sku);
    const cards = products.map((card, at) => new CardView(card, this.render, inCart).draw(products.length > 1 ? String(at + 1) : ""));
    const messages = choices.map((choice, at) => ({ text: choice, action: actions[at] }));
    const { ordersUrl } = this.storefront;
    const offered = [
      answer.wants_checkout && this.cart.checkout(),
      answer.wants_login && ordersUrl && element("a", { class: "checkout", href: ordersUrl }, this.texts.login),
      messages.length > 0 && this.render.choices(messages),
    ];
    const shown = this.render.answer(answer, cards);
    if (id) shown.append(this.render.thumb((isHelpful) => this.daemon.rate(id, isHelpful)));
    this.panel.dropPassing();
    this.panel.show(shown, ...offered.filter((node) => node instanceof HTMLElement));
    this.panel.settle();
    this.latest = Chat.digest(text, answer);
  }

  /**
   * @param {unknown} error
   * @param {SentMessage} message
   */
  showTrouble(error, message) {
    const status = error instanceof Refusal ? error.status : 0;
    const isFinal = [400, 413, 422].includes(status);
    const { refused, busy, unsettled } = this.texts;
    const text = isFinal ? refused : status === 429 ? busy : unsettled;
    if (isFinal) this.unsettled.keep(({ id }) => id !== message.id);
    else this.refreshLater();
    this.panel.dropPassing();
    this.panel.show(this.render.trouble(message, text, !isFinal));
    this.panel.announce(text);
  }

  clear() {
    this.panel.log.replaceChildren(this.render.bubble("assistant", this.texts.welcome));
    this.panel.announce("");
    this.latest = "";
  }

  /** @param {Standing} standing */
  ownerOf({ epoch }) {
    return `${this.daemon.session()?.session} ${epoch}`;
  }

  announceCart() {
    this.storefront.updateCart();
    this.tabs.postMessage("cart");
  }

  tellPage() {
    const session = this.daemon.session()?.session;
    if (session) document.dispatchEvent(new CustomEvent("faden:update", { detail: { session } }));
  }

  /**
   * @param {string | undefined} text
   * @param {Answer | undefined} answer
   */
  static digest(text, answer) {
    return answer ? JSON.stringify([text, answer.text, answer.epoch, answer.choices, answer.wants_checkout]) : "";
  }
}

if (document.currentScript instanceof HTMLScriptElement && !document.querySelector("faden-chat")) {
  const chat = new Chat(document.currentScript);
  if (document.body) chat.start();
  else document.addEventListener("DOMContentLoaded", () => chat.start());
}
