/* exported ListedCart */

const TYPED_FIELDS = "textarea, input:not([type]), input[type=text], input[type=email], input[type=tel]";

/** A page of the storefront that lists the cart. Nobody must order from one that lists another cart. */
class ListedCart {
  /**
   * @param {Storefront} storefront
   * @param {Panel} panel
   */
  constructor(storefront, panel) {
    this.storefront = storefront;
    this.panel = panel;
    /** What was typed, for the moment of a reload. */
    this.typed = new StoredValue("sessionStorage", "faden:typed");
  }

  /** @param {boolean} isOutdated Another tab has said so. */
  async renew(isOutdated = false) {
    const { storefront } = this;
    if (!storefront.isAt("/checkout/cart", "/checkout/register", "/checkout/confirm")) return;
    if (storefront.drawnLines === undefined && !isOutdated) return;
    const drawn = storefront.drawnLines;
    if (!(await storefront.pass()) || storefront.lines === drawn) return;
    // A password in the address form would not outlast a reload.
    if (storefront.isAt("/checkout/register") && (await ListedCart.replaceSummary())) storefront.drawnLines = storefront.lines;
    else this.reload();
  }

  static async replaceSummary() {
    const old = document.querySelector(".checkout-aside");
    const response = old && (await fetch(location.href, { cache: "no-store" }));
    if (!response?.ok || response.redirected) return false;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".checkout-aside");
    if (fresh) old?.replaceWith(fresh);
    return !!fresh;
  }

  static fields() {
    return [.../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll(TYPED_FIELDS))];
  }

  reload() {
    const fields = ListedCart.fields().filter((field) => field.name && field.value !== field.defaultValue);
    const { isOpen, input } = this.panel;
    this.typed.set({ fields: Object.fromEntries(fields.map(({ name, value }) => [name, value])), draft: input.value, isOpen });
    location.reload();
  }

  /** Puts back what a reload has taken. */
  restore() {
    const typed = /** @type {{ fields: Record<string, string>, draft: string, isOpen: boolean } | null} */ (this.typed.get());
    if (!typed) return;
    this.typed.set(null);
    ListedCart.fields().forEach((field) => Object.hasOwn(typed.fields, field.name) && (field.value = typed.fields[field.name]));
    this.panel.input.value = typed.draft;
    if (typed.isOpen) this.panel.reopen();
  }
}
