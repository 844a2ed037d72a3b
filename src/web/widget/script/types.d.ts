// The daemon joins the scripts in this folder into one function, and defines these at its start.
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
}

interface Card extends Priced {
  id: string;
  title: string;
  reason?: string;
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

interface Standing {
  cart: CartLine[];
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
}

interface Window {
  PluginManager?: { getPluginInstances(name: string): { fetch(): void }[] };
}

interface DocumentEventMap {
  "faden:open": CustomEvent<Partial<Message> | null>;
  "faden:update": CustomEvent<{ session: string }>;
}
