/* exported Storefront */

const CART_TIMEOUT_MS = 5000;

/** The shop's page around the widget. Without `data-cart-url` it is no Shopware page, and faden keeps the cart. */
class Storefront {
  /** @param {DOMStringMap} data The script element's `data-` attributes. */
  constructor(data) {
    this.data = data;
    this.locale = Storefront.wellFormed(data.locale || document.documentElement.lang);
    this.sku = data.sku;
    this.checkoutUrl = data.cartUrl?.replace(/cart\.json.*$/, "confirm");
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
      const { token } = await response.json();
      if (typeof token !== "string") return undefined;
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

  /** @param {() => void} listener Called when the header's cart is drawn again, as after the buy button. */
  onCartChange(listener) {
    const observer = new MutationObserver(listener);
    document.querySelectorAll("[data-cart-widget]").forEach((badge) => observer.observe(badge, { childList: true }));
  }

  /** Has the page show a cart that the chat has changed. */
  showCart() {
    // Nobody must order from a page that lists another cart.
    if (this.checkoutUrl && /\/checkout\/(cart|confirm)$/.test(location.pathname)) return location.reload();
    try {
      window.PluginManager?.getPluginInstances("CartWidget").forEach((badge) => badge.fetch());
    } catch {
      // A theme without that plugin shows the cart on its next page.
    }
  }

  /** @param {(pixels: number) => void} listener Told how much of the bottom right corner the page itself needs. */
  onCornerChange(listener) {
    const bar = document.querySelector(".cookie-permission-container");
    const forScrollUpButton = document.querySelector(".scroll-up-button") ? 60 : 0;
    const tell = () => listener(Math.max(bar?.getBoundingClientRect().height ?? 0, forScrollUpButton));
    if (bar) new ResizeObserver(tell).observe(bar);
    tell();
  }
}
