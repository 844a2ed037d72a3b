//! What a shopper gets back.

use faden_bdi::cart::{Cart, CartLine, Shortage};
use faden_bdi::id::Sku;
use faden_bdi::money::{Currency, Money};
use faden_bdi::need::Options;
use faden_bdi::offer::OfferSnapshot;
use faden_text::wording::{Charge, Quantities, Reply, Style, title};
use itertools::Itertools;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::session::Session;
use crate::shared::Dependencies;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Answer {
    #[serde(flatten)]
    pub reply: Reply,
    #[serde(flatten)]
    pub cart: CartView,
    /// How often a logout has wiped the conversation. A client that sees it change clears what it shows.
    pub epoch: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CartView {
    pub cart: Vec<CartItem>,
    /// What the total holds besides the lines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub charges: Vec<Charge>,
    /// With a connected shop, all that it would charge.
    pub total: Option<Decimal>,
    #[schema(value_type = Option<String>)]
    pub currency: Option<Currency>,
    /// The total as the text writes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total_text: Option<String>,
    /// `shop.checkout_url` with this cart, while all of it can be ordered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkout_url: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CartItem {
    #[schema(value_type = String)]
    pub sku: Sku,
    pub quantity: u32,
    pub title: Option<String>,
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    pub options: Options,
    /// Of one unit.
    pub price: Option<Decimal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price_text: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quantities: Option<Quantities>,
    /// Why it cannot be ordered as it stands: `"delisted"`, `"sold_out"` or `{"only_left": 2}`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<serde_json::Value>)]
    pub shortage: Option<Shortage>,
}

/// Where a conversation stands, for a page that has just loaded.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Resumed {
    #[serde(flatten)]
    pub cart: CartView,
    pub epoch: u32,
    pub transcript: Vec<Exchange>,
    /// What the shop has taken out of the cart since the latest reply. Its own pages may no longer say so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

/// The answer to a product view.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Noted {
    pub epoch: u32,
    /// As when a conversation is resumed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Exchange {
    /// The message's.
    pub id: Option<String>,
    pub text: String,
    pub answer: Answer,
}

impl CartView {
    pub(crate) fn of(cart: &Cart, offers: &OfferSnapshot, session: &Session, deps: &Dependencies) -> Self {
        let locale = session.reply_locale();
        let style = Style::new(deps.languages.for_locale(&locale), &locale);
        let item = |line: &CartLine| {
            let (offered, price) = (offers.variant(&line.sku), line.unit_price(offers));
            let known = session.state.agenda.known_lines().iter().find(|known| known.sku == line.sku);
            let named = offered.map(|(offer, variant)| (title(offer, style.language), &*variant.options));
            let (title, options) = named.or(known.map(|known| (known.title.as_str(), &known.options))).unzip();
            CartItem {
                sku: line.sku.clone(),
                quantity: line.quantity,
                title: title.map(str::to_owned),
                options: options.cloned().unwrap_or_default(),
                price: price.map(Money::rounded),
                price_text: price.map(|price| style.money(price)),
                quantities: offered.and_then(|(_, variant)| Quantities::of(variant.limits)),
                shortage: line.shortage(offers),
            }
        };
        let (items, total) = (cart.lines.iter().map(item).collect_vec(), cart.sum(offers));
        let is_ready = !items.is_empty() && items.iter().all(|item| item.shortage.is_none());
        Self {
            cart: items,
            charges: Charge::all_in(cart, &style),
            total: total.map(Money::rounded),
            currency: total.map(|total| total.currency),
            total_text: total.map(|total| style.money(total)),
            checkout_url: deps.tuning.checkout_url.as_ref().filter(|_| is_ready).map(|url| with_cart(url, cart)),
        }
    }
}

fn with_cart(url: &str, cart: &Cart) -> String {
    const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    let line = |line: &CartLine| format!("{}:{}", utf8_percent_encode(line.sku.as_str(), ESCAPED), line.quantity);
    url.replace("{cart}", &cart.lines.iter().map(line).join(","))
}
