//! Taps. They become acts as they are: no classifier, rule or model reads their labels.

use faden_bdi::act::{Act, Item, Manner, Topic};
use faden_bdi::advice::Choice;
use faden_bdi::id::{ProductId, Sku};
use faden_bdi::need::{Need, Options, Record};
use faden_bdi::request::Details;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::search::Scene;
use crate::search::overview::{bargain, by_record, narrow};
use crate::search::recommend::recommend;
use crate::understand::Context;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Action {
    /// Set this cart line. A quantity of 0 removes it.
    Set {
        #[schema(value_type = String)]
        sku: Sku,
        quantity: u32,
        /// The price that the shopper sees. If the present one is higher, she is asked.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        price: Option<Decimal>,
    },
    /// Add this product, after asking for the variant if need be.
    Add {
        #[schema(value_type = String)]
        product: ProductId,
    },
    /// Choose this product or these options of it, or else hear about it.
    Choose {
        #[schema(value_type = String)]
        product: ProductId,
        #[serde(default, skip_serializing_if = "Options::is_empty")]
        #[schema(value_type = std::collections::BTreeMap<String, String>)]
        options: Options,
    },
    Narrow {
        #[schema(value_type = Object)]
        to: Choice,
    },
    /// To the question of this turn, and to no later one.
    Answer {
        yes: bool,
        turn: u64,
    },
    /// These three are about the product whose page is open.
    Details,
    Similar,
    Delivery,
    Advise,
    Bestsellers,
    Sale,
    Recommend,
    More,
    Cheaper,
    Cart,
    Checkout,
    Human,
    /// Where this order stands or, without a number, the latest ones.
    Orders {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        number: Option<String>,
    },
    /// The open request is about this order.
    Attach {
        number: String,
    },
    /// The open request is no longer needed.
    Withdraw,
}

impl Action {
    pub(crate) fn choose(product: &ProductId) -> Self {
        Self::Choose { product: product.clone(), options: Options::new() }
    }
}

pub(crate) fn act(action: &Action, scene: &Scene, context: &Context) -> Act {
    let (beliefs, agenda) = (scene.catalogue.beliefs, context.agenda);
    let open = context.page.map(|page| Item::of(page.product.id().clone())).unwrap_or_default();
    let also = |need| Act::Seek { need, manner: Manner::Also };
    match action.clone() {
        Action::Set { sku, quantity, price } => set(sku, quantity, price, scene, context),
        Action::Add { product } => Act::Add { item: Item::of(product), quantity: None },
        Action::Choose { product, options } => Act::Point { item: Item { options, ..Item::of(product) } },
        Action::Narrow { to } => narrow(&to, scene, agenda),
        Action::Answer { turn, .. } if turn != context.beliefs.turn_count() => Act::Outdated,
        Action::Answer { yes: true, .. } => Act::Yes,
        Action::Answer { yes: false, .. } => Act::No,
        Action::Details => Act::Ask { item: open, topic: Topic::Details },
        Action::Similar => match context.page.map(|page| page.product.category()) {
            Some(kind) if !kind.as_str().is_empty() => also(Need { kinds: [kind.clone()].into(), ..Need::default() }),
            _ => also(Need::vague()),
        },
        Action::Delivery => {
            let entry = context.faq.covers("shipping").then(|| "shipping".to_owned());
            if context.is_connected { Act::Delivery { item: open, entry } } else { Act::Service { entry } }
        }
        Action::Advise => also(Need::vague()),
        Action::Bestsellers => also(Need { order: Some(by_record(Record::Sales)), ..Need::vague() }),
        Action::Sale => bargain(&[], scene, agenda),
        Action::Recommend => {
            let shown = agenda.screen().iter().filter_map(|product| beliefs.product(product.as_str()));
            recommend(&shown.map(AsRef::as_ref).collect::<Vec<_>>(), &[], scene, agenda)
        }
        Action::More => Act::More,
        Action::Cheaper => Act::Cheaper { than: None },
        Action::Cart => Act::ShowCart,
        Action::Checkout => Act::Checkout,
        Action::Human => Act::Human,
        Action::Orders { number } => {
            let entry = context.faq.covers("order_status").then(|| "order_status".to_owned());
            if context.is_connected { Act::OrderStatus { number, entry } } else { Act::Service { entry } }
        }
        Action::Attach { .. } | Action::Withdraw if agenda.request().is_none() => Act::Outdated,
        Action::Attach { number } => Act::Request { details: Details { order: Some(number), ..Details::default() } },
        Action::Withdraw => Act::WithdrawRequest,
    }
}

fn set(sku: Sku, quantity: u32, seen_price: Option<Decimal>, scene: &Scene, context: &Context) -> Act {
    let product = scene.catalogue.beliefs.product_of(sku.as_str());
    let variant = product.and_then(|product| product.variant(sku.as_str()));
    let is_unknown = product.is_none() && context.beliefs.cart().quantity(&sku) == 0;
    let item = Item {
        candidates: product.map(|product| product.id().clone()).into_iter().collect(),
        options: variant.map(|variant| Options::clone(variant.options())).unwrap_or_default(),
        missing_name: is_unknown.then(|| sku.to_string()),
        sku: Some(sku),
        seen_price,
        ..Item::default()
    };
    if quantity == 0 { Act::Remove { item } } else { Act::Add { item, quantity: Some(quantity.into()) } }
}
