/* exported Unsettled */

const MAX_UNSETTLED = 5;

/** The messages of this tab that have no answer yet. They outlast a page load, and keep their ids. */
class Unsettled {
  constructor() {
    this.stored = new StoredValue("sessionStorage", "faden:unsettled");
  }

  /** @returns {SentMessage[]} */
  all() {
    const kept = this.stored.get();
    return Array.isArray(kept) ? kept : [];
  }

  /** @param {(message: SentMessage) => unknown} test */
  keep(test, more = /** @type {SentMessage[]} */ ([])) {
    const kept = [...this.all().filter(test), ...more].slice(-MAX_UNSETTLED);
    this.stored.set(kept.length > 0 ? kept : null);
  }

  /**
   * What the shopper repeats keeps its id, so that it is never done twice.
   * @param {Omit<SentMessage, "id">} message
   * @returns {SentMessage}
   */
  add(message) {
    const isSame = (/** @type {Message} */ { text, action }) =>
      text === message.text && JSON.stringify(action) === JSON.stringify(message.action);
    const sent = this.all().find(isSame) ?? { ...message, id: crypto.getRandomValues(new Uint32Array(3)).join("-") };
    this.keep(({ id }) => id !== sent.id, [sent]);
    return sent;
  }

  /** @param {string} answered */
  settle(answered) {
    const others = this.all().filter(({ id }) => id !== answered);
    this.keep(() => false, others.map((message) => ({ ...message, isOvertaken: true })));
  }
}
