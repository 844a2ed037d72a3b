/* exported Storefront */

const CART_TIMEOUT_MS = 5000;

/** The shop's page around the widget. Without `data-cart-url` it is no Shopware page, and faden keeps the cart. */
class Storefront {
  /** @param {DOMStringMap} data The script element's `data-` attributes. */
  constructor(data) {
    this.data = data;
    this.locale = Storefront.wellFormed(data.locale || document.documentElement.lang);
    /** The path of this language's domain, such as `/en`. */
    this.root = data.cartUrl?.replace(/\/checkout\/cart\.json.*$/, "");
    this.checkoutUrl = this.root === undefined ? undefined : `${this.root}/checkout/confirm`;
    /** Shopware leads a visitor there through its login. */
    this.ordersUrl = this.root === undefined ? undefined : `${this.root}/account/order`;
    /** @type {string | undefined} The cart's lines as first read on this page. */
    this.drawnLines = undefined;
    this.lines = "";
  }

  /** A page that switches variants without loading may change the attribute. */
  get sku() {
    return this.data.sku || undefined;
  }

  /** Shopware puts an app's script into all storefronts, and faden has the catalogue and carts of one. */
  isServed() {
    if (this.data.salesChannelId) return this.data.salesChannelId === CHANNEL;
    return this.root === undefined || !ELSEWHERE.includes(location.origin + this.root);
  }

  /** @param {string[]} paths As Shopware has them by default. Its route names a page under any address. */
  isAt(...paths) {
    const isIt = (/** @type {string} */ path) =>
      location.pathname === this.root + path || window.activeRoute === `frontend${path.replaceAll("/", ".")}.page`;
    return this.root !== undefined && paths.some(isIt);
  }

  /** A guest has just got an identity, which their order will carry, or a customer has just logged out. */
  hasNewsOfIdentity() {
    return this.isAt("/checkout/confirm", "/account/login");
  }

  /** @returns {boolean | undefined} An earlier app does not say it, and a page from the history may be outdated. */
  get isLoggedIn() {
    const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    if (navigation?.type === "back_forward") return undefined;
    if (this.data.loggedIn) return this.data.loggedIn === "1";
    if (this.isAt("/account/login")) return false;
    return this.isAt("/account", "/account/order", "/checkout/confirm") || undefined;
  }

  /** The next page may be a customer's, and not say so. */
  mayLogInUnseen() {
    return !this.data.loggedIn && this.isAt("/account/login", "/account/register", "/checkout/register");
  }

  /**
   * A product's link names the shop's main domain, and this shopper's cart and language may live on another.
   * @param {string | undefined} link
   */
  nearby(link) {
    const path = link?.match(/\/detail\/[0-9a-f]{32}$/)?.[0];
    return path && this.root !== undefined ? this.root + path : link;
  }

  /** @param {string} locale */
  static wellFormed(locale) {
    try {
      return Intl.getCanonicalLocales(locale.replace("_", "-"))[0];
    } catch {
      return "de-CH";
    }
  }

  /**
   * Read anew for every request and never kept: a login or logout replaces the token without a word.
   * @returns {Promise<Pass | undefined>} Nothing while the shop does not answer, which the daemon then says.
   */
  async pass() {
    if (!this.data.cartUrl) return undefined;
    try {
      const response = await fetch(this.data.cartUrl, {
        headers: { accept: "application/json" },
        cache: "no-store",
        // Maintenance mode redirects to a page.
        redirect: "error",
        signal: AbortSignal.timeout(CART_TIMEOUT_MS),
      });
      /** @type {{ token: unknown, lineItems: { id: string, quantity: number }[] }} */
      const { token, lineItems } = await response.json();
      if (typeof token !== "string") return undefined;
      this.lines = JSON.stringify(lineItems.map((line) => [line.id, line.quantity]));
      this.drawnLines ??= this.lines;
      return { token, language_id: this.data.languageId, currency_id: this.data.currencyId };
    } catch {
      return undefined;
    }
  }

  /**
   * For a product file without links or pictures.
   * @param {"linkPattern" | "imagePattern"} pattern
   * @param {string} product
   */
  address(pattern, product) {
    return this.data[pattern]?.replace("{id}", encodeURIComponent(product));
  }

  hasConsent() {
    return document.cookie.split("; ").includes("faden-memory=1");
  }

  /** @param {() => void} listener */
  onConsentChange(listener) {
    // Shopware's emitter publishes plain DOM events.
    document.addEventListener("CookieConfiguration_Update", listener);
  }

  /** @param {(badge: string) => void} listener Called when the header's cart is drawn again, as after the buy button. */
  onCartChange(listener) {
    const badges = [...document.querySelectorAll("[data-cart-widget]")];
    const observer = new MutationObserver(() => listener(badges.map((badge) => badge.textContent?.trim()).join()));
    badges.forEach((badge) => observer.observe(badge, { childList: true }));
  }

  /** Draws the header's badge again, and the drawer if it is open. */
  updateCart() {
    const plugins = (/** @type {string} */ name) => window.PluginManager?.getPluginInstances(name) ?? [];
    try {
      plugins("CartWidget").forEach((badge) => badge.fetch());
      const drawer = document.querySelector(".cart-offcanvas.show") && window.router?.["frontend.cart.offcanvas"];
      if (drawer) plugins("OffCanvasCart")[0].openOffCanvas(drawer, false);
    } catch {
      // A theme without these plugins shows the cart on its next page.
    }
  }

  /**
   * Tells the page of a cart that faden keeps. It may take the cart over by cancelling `faden:checkout`.
   * @param {"cart" | "checkout"} name
   * @param {Standing} standing
   * @returns {boolean} False if it was cancelled.
   */
  publish(name, { cart, total, currency }) {
    const detail = { lines: cart.map(({ sku, quantity }) => ({ sku, quantity })), total, currency };
    return document.dispatchEvent(new CustomEvent(`faden:${name}`, { detail, cancelable: name === "checkout" }));
  }
}
