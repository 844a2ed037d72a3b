// The daemon joins the scripts in this folder into one function, and defines these at its start.
/** The id of the sales channel that faden serves, once it is known. */
declare const CHANNEL: string | null;
/** The domains of the shop's storefronts that faden does not serve. */
declare const ELSEWHERE: string[];
declare const IS_INFORMAL: boolean;
declare const SETTINGS: {
  title: Localized<string>;
  welcome: Localized<string>;
  starters: Localized<string[]>;
  product_starters: Localized<string[]>;
};
declare const STYLE: string;
declare const TEXTS: typeof import("../texts.json");

type Localized<T> = T | Record<string, T> | null;
type Texts = (typeof TEXTS)["en"];

/** The browser's key to its Shopware cart. */
interface Pass {
  token: string;
  language_id?: string;
  currency_id?: string;
}

interface Session {
  session: string;
  token: string;
}

/** What the browser keeps of a session. */
interface KeptSession extends Session {
  usedAt: number;
  hasViews?: boolean;
  /** As the latest page has shown it. */
  isLoggedIn?: boolean;
  /** The daemon has yet to hear who the shopper is now. */
  isCheckDue?: boolean;
}

interface Action {
  type: string;
  [field: string]: unknown;
}

/** With an action, the text is only its label. */
interface Message {
  text: string;
  action?: Action;
}

interface SentMessage extends Message {
  id: string;
  /** The session and epoch that it was written in. */
  owner: string;
  page?: { product: string };
  /** A later message has been answered, so this one will not arrive any more. */
  isOvertaken?: boolean;
}

interface Priced {
  price?: string | null;
  price_text?: string;
  regular_price_text?: string;
  price_note?: string;
}

interface Quantities {
  min: number;
  step: number;
}

interface Variant extends Priced {
  sku: string;
  options?: Record<string, string>;
  available: boolean;
  quantities?: Quantities;
  link?: string;
}

interface Card extends Priced {
  id: string;
  title: string;
  reason?: string;
  release?: string;
  variants?: Variant[];
  currency?: string | null;
  options?: Record<string, string>;
  is_from_price?: boolean;
  available: boolean;
  image?: string | null;
  link?: string | null;
}

interface CartLine extends Priced {
  sku: string;
  quantity: number;
  title: string | null;
  options: Record<string, string>;
  quantities?: Quantities;
  shortage?: "delisted" | "sold_out" | { only_left: number };
}

interface Charge {
  label: string;
  amount_text: string | null;
  /** Only goods have one. */
  quantity?: number;
}

interface Standing {
  cart: CartLine[];
  charges?: Charge[];
  total: string | null;
  total_text?: string;
  checkout_url?: string;
  currency: string | null;
  /** Rises when a logout has wiped the conversation. */
  epoch: number;
}

interface Answer extends Standing {
  text: string;
  products: Card[];
  choices?: string[];
  actions?: Action[];
  sources?: { product: string; text: string }[];
  links?: string[];
  wants_checkout?: boolean;
  wants_login?: boolean;
}

interface Resumed extends Standing {
  transcript: { id: string | null; text: string; answer: Answer }[];
  notice?: string;
}

interface Window {
  PluginManager?: { getPluginInstances(name: string): { fetch(): void; openOffCanvas(url: string, data: false): void }[] };
  activeRoute?: string;
  router?: Record<string, string>;
}

interface DocumentEventMap {
  "faden:open": CustomEvent<Partial<Message> | null>;
  "faden:update": CustomEvent<{ session: string }>;
}
