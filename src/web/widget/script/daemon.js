/* exported Daemon, StoredValue */

const ANSWER_TIMEOUT_MS = 45000;
const HOUR_MS = 3600000;

/** One value in the browser's storage, or in memory where the browser forbids that. */
class StoredValue {
  /**
   * @param {"localStorage" | "sessionStorage"} storage
   * @param {string} key
   */
  constructor(storage, key) {
    this.storage = storage;
    this.key = key;
    /** @type {unknown} What the storage has refused. */
    this.unstored = null;
  }

  /** @returns {unknown} */
  get() {
    try {
      return this.unstored ?? JSON.parse(window[this.storage].getItem(this.key) ?? "null");
    } catch {
      return null;
    }
  }

  /** @param {unknown} value `null` removes it. */
  set(value) {
    this.unstored = null;
    try {
      if (value === null) window[this.storage].removeItem(this.key);
      else window[this.storage].setItem(this.key, JSON.stringify(value));
    } catch {
      this.unstored = value;
    }
  }
}

class Refusal extends Error {
  /** @param {number} status */
  constructor(status) {
    super(`faden answered ${status}`);
    this.status = status;
  }
}

/** The shopper routes. The browser keeps the session's key and nothing of the conversation. */
class Daemon {
  /**
   * @param {string} scriptUrl
   * @param {Storefront} storefront
   */
  constructor(scriptUrl, storefront) {
    this.sessionsUrl = new URL("v1/sessions", scriptUrl).href;
    this.storefront = storefront;
    // Two storefronts on one host may each have a faden.
    this.stored = new StoredValue("localStorage", `faden:session:${this.sessionsUrl}`);
    /** It outlasts the session, so that the shopper can be told that her cart went with it. */
    this.keptCart = new StoredValue("localStorage", `faden:cart:${this.sessionsUrl}`);
  }

  /** An earlier widget kept a session for each language. */
  adoptEarlier() {
    const [session, cart] = ["session", "cart"].map((name) => new StoredValue("localStorage", `faden:${name}:${this.storefront.locale}`));
    const earlier = /** @type {KeptSession | null} */ (session.get());
    if (earlier && !this.kept) {
      this.stored.set({ ...earlier, hasViews: this.storefront.hasConsent() });
      this.keptCart.set(cart.get());
    }
    [session, cart].forEach((value) => value.set(null));
  }

  get kept() {
    return /** @type {KeptSession | null} */ (this.stored.get());
  }

  /** @param {Partial<KeptSession>} fields */
  note(fields) {
    if (this.kept) this.stored.set({ ...this.kept, ...fields });
  }

  /** @returns {KeptSession | undefined} Without consent, a session is forgotten after an idle hour. */
  session() {
    const { kept } = this;
    const lifetime = this.storefront.hasConsent() ? 30 * 24 * HOUR_MS : HOUR_MS;
    if (kept?.session && Date.now() - kept.usedAt < lifetime) return kept;
    if (kept) this.stored.set(null);
    return undefined;
  }

  /** Has the views forgotten once the consent is gone. It needs the key, however idle that is. */
  async followConsent() {
    const { kept } = this;
    if (!kept?.hasViews || this.storefront.hasConsent()) return;
    await this.tell(kept, "views/forget");
    this.note({ hasViews: false });
  }

  /** After a logout, the key goes whether or not the daemon hears of it. */
  async leave() {
    const { kept } = this;
    this.stored.set(null);
    if (kept) await this.tell(kept, "resume");
  }

  /**
   * @param {Session} session
   * @param {string} route
   */
  async tell({ session, token }, route) {
    await this.post(`/${session}/${route}`, { shop: await this.storefront.pass() }, token);
  }

  /**
   * Sending the same `id` again is harmless.
   * @param {SentMessage} message
   * @returns {Promise<Answer>}
   */
  say({ id, text, action, page }) {
    return /** @type {Promise<Answer>} */ (this.inAnySession("messages", { id, text, action, page, locale: this.storefront.locale }));
  }

  /**
   * @param {Standing | undefined} standing
   * @returns {boolean} Whether a cart that faden kept has gone with an earlier session.
   */
  noteCart(standing) {
    const [before, session] = [this.keptCart.get(), this.session()?.session];
    this.keptCart.set(standing?.cart.length && this.storefront.root === undefined ? (session ?? null) : null);
    return before !== null && before !== session;
  }

  /**
   * @param {string} message Its id.
   * @param {boolean} helpful
   */
  async rate(message, helpful) {
    const session = this.session();
    if (!(session && (await this.inSession(session, "feedback", { message, helpful })))) throw new Refusal(401);
  }

  /**
   * @param {string} sku
   * @returns {Promise<{ notice?: string }>}
   */
  async viewed(sku) {
    const noted = this.inAnySession("views", { subject: sku }).finally(() => this.note({ hasViews: true }));
    return /** @type {{ notice?: string }} */ (await noted);
  }

  /** @returns {Promise<Resumed | undefined>} Nothing if there is no conversation. */
  async resume() {
    const session = this.session();
    return /** @type {Resumed | undefined} */ (session && (await this.inSession(session, "resume", {})));
  }

  /**
   * @param {string} route
   * @param {object} body
   */
  async inAnySession(route, body) {
    const known = this.session();
    const answer = known && (await this.inSession(known, route, body));
    if (answer) return answer;
    const opening = { locale: this.storefront.locale, idle: route !== "messages" };
    const opened = /** @type {Session} */ (await this.post("", opening));
    this.stored.set({ session: opened.session, token: opened.token, usedAt: Date.now() });
    return this.post(`/${opened.session}/${route}`, { ...body, shop: await this.storefront.pass() }, opened.token);
  }

  /**
   * @param {Session} session
   * @param {string} route
   * @param {object} body
   * @returns {Promise<unknown>} Nothing if the session has expired or was erased.
   */
  async inSession(session, route, body) {
    try {
      const shop = await this.storefront.pass();
      const answer = await this.post(`/${session.session}/${route}`, { ...body, shop }, session.token);
      if (this.kept?.session === session.session) this.note({ usedAt: Date.now() });
      return answer;
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 401)) throw error;
      this.stored.set(null);
      return undefined;
    }
  }

  /**
   * @param {string} path
   * @param {object} body
   * @param {string} [token]
   * @returns {Promise<unknown>}
   */
  async post(path, body, token) {
    const response = await fetch(this.sessionsUrl + path, {
      method: "POST",
      headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
      body: JSON.stringify(body),
      credentials: "omit",
      signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS),
    });
    if (!response.ok) throw new Refusal(response.status);
    return response.json();
  }
}
