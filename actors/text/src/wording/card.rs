//! A product as a client shows it beside the text.

use faden_bdi::command::Showing;
use faden_bdi::id::{ProductId, Sku};
use faden_bdi::listing::Limits;
use faden_bdi::money::{Currency, Money};
use faden_bdi::need::{Options, SIZE};
use faden_bdi::offer::{Offer, OfferSnapshot, OfferedVariant};
use itertools::Itertools;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Writer, style};
use crate::language::Language;
use crate::sizes;

/// Of a product with more, the variant is asked for.
const MAX_VARIANTS: usize = 48;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Card {
    #[schema(value_type = String)]
    pub id: ProductId,
    pub title: String,
    pub price: Option<Decimal>,
    #[schema(value_type = Option<String>)]
    pub currency: Option<Currency>,
    /// The price as the text writes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price_text: Option<String>,
    #[serde(flatten)]
    pub notes: PriceNotes,
    /// When it comes, for a product that is not out yet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<String>,
    /// Another variant that fits costs more.
    #[serde(default)]
    pub is_from_price: bool,
    /// The options that the price is for.
    #[serde(default, skip_serializing_if = "Options::is_empty")]
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    pub options: Options,
    pub available: bool,
    /// Why it is in the list, in a few words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Sizes are in their order. Empty for a product with very many.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<CardVariant>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CardVariant {
    #[schema(value_type = String)]
    pub sku: Sku,
    #[serde(default, skip_serializing_if = "Options::is_empty")]
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    pub options: Options,
    pub available: bool,
    /// The price and its notes are left out where they are the card's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price: Option<Decimal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price_text: Option<String>,
    #[serde(flatten)]
    pub notes: PriceNotes,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quantities: Option<Quantities>,
    /// The page with this variant chosen, where the shop has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
}

/// What belongs beside a price.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PriceNotes {
    /// The price to strike through.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub regular_price_text: Option<String>,
    /// That it is net, the price per unit, and the lowest price before a reduction.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price_note: Option<String>,
}

/// For a variant that is not sold one by one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Quantities {
    pub min: u32,
    pub step: u32,
}

impl Quantities {
    pub fn of(Limits { min, step, .. }: Limits) -> Option<Self> {
        (min > 1 || step > 1).then_some(Self { min, step })
    }
}

impl Card {
    /// The card for a product among the offers.
    pub fn of(showing: &Showing, offers: &OfferSnapshot, language: &Language) -> Option<Self> {
        let offer = offers.offer(&showing.product)?;
        Some(Self {
            id: offer.id.clone(),
            title: style::title(offer, language).to_owned(),
            price: showing.price.map(Money::rounded),
            currency: showing.price.map(|price| price.currency),
            price_text: None,
            notes: PriceNotes::default(),
            release: None,
            is_from_price: style::has_dearer(offer, showing),
            options: showing.options.clone(),
            available: showing.is_buyable,
            reason: None,
            variants: Vec::new(),
            link: offer.listing.link.clone(),
            image: offer.listing.image.clone(),
        })
    }
}

impl Writer<'_> {
    pub(super) fn card(&self, showing: &Showing, is_listed: bool) -> Option<Card> {
        let (offer, shown) = (self.offer(&showing.product)?, self.shown_variant(showing));
        Some(Card {
            price_text: showing.price.map(|price| self.money(price)),
            notes: self.notes(shown.filter(|_| showing.price.is_some())),
            release: self.release(offer),
            reason: is_listed.then(|| self.reason(offer, showing)),
            variants: self.variants(offer, showing),
            link: shown.and_then(|variant| link(offer, variant)).or_else(|| offer.listing.link.clone()),
            ..Card::of(showing, self.setting.offers, self.setting.language)?
        })
    }

    fn notes(&self, variant: Option<&OfferedVariant>) -> PriceNotes {
        let regular_price_text = variant.and_then(|it| it.regular_price).map(|price| self.money(price));
        PriceNotes { regular_price_text, price_note: variant.and_then(|it| self.price_note(Some(it))) }
    }

    fn variants(&self, offer: &Offer, showing: &Showing) -> Vec<CardVariant> {
        if offer.variants.len() > MAX_VARIANTS {
            return Vec::new();
        }
        let (mut sizes, of_card) = (offer.sizes().unique().collect_vec(), self.notes(self.shown_variant(showing)));
        sizes::sort(&mut sizes);
        let place =
            |it: &&OfferedVariant| it.options.get(SIZE).and_then(|size| sizes.iter().position(|known| known == size));
        let variants = offer.variants.iter().sorted_by_key(place).map(|variant| {
            let notes = self.notes(Some(variant));
            let own = variant.price.filter(|price| Some(*price) != showing.price || notes != of_card);
            CardVariant {
                sku: variant.sku.clone(),
                options: Options::clone(&variant.options),
                available: variant.is_buyable(),
                price: own.map(Money::rounded),
                price_text: own.map(|price| self.money(price)),
                notes: if own.is_some() { notes } else { PriceNotes::default() },
                quantities: Quantities::of(variant.limits),
                link: link(offer, variant),
            }
        });
        variants.collect()
    }
}

/// A connected shop's link ends in the product's key, and takes a variant's in its place.
fn link(offer: &Offer, variant: &OfferedVariant) -> Option<String> {
    Some(format!("{}/{}", offer.listing.link.as_ref()?.rsplit_once('/')?.0, variant.shop_id.as_ref()?))
}
