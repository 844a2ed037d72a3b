//! How names, amounts, dates and enumerations are written.

use chrono::Datelike;
use faden_bdi::command::Showing;
use faden_bdi::id::{ProductId, Sku};
use faden_bdi::money::Money;
use faden_bdi::need::{ANYTHING, Options};
use faden_bdi::offer::{Offer, OfferedVariant};
use faden_bdi::time::Time;
use fluent_bundle::FluentArgs;
use itertools::Itertools;

use super::Writer;
use crate::language::Language;

pub fn title<'a>(offer: &'a Offer, language: &Language) -> &'a str {
    let translated = offer.listing.translations.get(language.code()).map(|texts| texts.title.as_str());
    translated.filter(|title| !title.is_empty()).unwrap_or(&offer.title)
}

pub(super) fn has_dearer(offer: &Offer, showing: &Showing) -> bool {
    let mut prices = offer.buyable(&showing.options).filter_map(|variant| variant.price.zip(showing.price));
    prices.any(|(other, shown)| other.amount > shown.amount)
}

/// A language as one region writes it.
pub struct Style<'a> {
    pub language: &'a Language,
    region: String,
}

impl<'a> Style<'a> {
    pub fn new(language: &'a Language, locale: &str) -> Self {
        Self { language, region: locale.split(['-', '_']).nth(1).unwrap_or_default().to_ascii_uppercase() }
    }

    fn args<'v>(&'v self, args: &[(&'v str, &'v str)]) -> FluentArgs<'v> {
        let mut filled = FluentArgs::with_capacity(args.len() + 1);
        filled.set("region", self.region.as_str());
        for (name, value) in args {
            match value.parse::<u32>() {
                _ if *name == "label" && *value == ANYTHING => filled.set(*name, self.fill("label-anything", &[])),
                // Only a number can choose a plural form.
                Ok(count) if *name == "count" => filled.set(*name, count),
                _ => filled.set(*name, *value),
            }
        }
        filled
    }

    pub(super) fn fill(&self, id: &str, args: &[(&str, &str)]) -> String {
        self.language.text(id, &self.args(args))
    }

    pub fn money(&self, money: Money) -> String {
        let plain = money.rounded().to_string();
        let (whole, cents) = plain.split_once('.').unwrap_or((&plain, "00"));
        let mut amount = String::new();
        for (index, digit) in whole.chars().enumerate() {
            if index > 0 && (whole.len() - index).is_multiple_of(3) && !amount.ends_with('-') {
                amount.push_str(&self.fill("number-group", &[]));
            }
            amount.push(digit);
        }
        amount.extend([self.fill("number-decimal", &[]).as_str(), cents]);
        self.fill("money", &[("currency", money.currency.as_str()), ("amount", &amount)])
    }
}

impl<'a> Writer<'a> {
    pub(super) fn fill(&self, id: &str, args: &[(&str, &str)]) -> String {
        self.style.fill(id, args)
    }

    pub(super) fn offer(&self, product: &ProductId) -> Option<&'a Offer> {
        self.setting.offers.offer(product)
    }

    pub(super) fn title(&self, product: &ProductId) -> String {
        let known = || self.setting.agenda.known_lines().iter().find(|line| line.product == *product);
        let title = self.offer(product).map(|offer| title(offer, self.setting.language));
        title.or_else(|| Some(known()?.title.as_str())).unwrap_or(product.as_str()).to_owned()
    }

    pub(super) fn name(&self, product: &ProductId, options: &Options) -> String {
        match options.is_empty() {
            true => self.title(product),
            false => format!("{} ({})", self.title(product), self.options(options)),
        }
    }

    pub(super) fn variant_name(&self, sku: &Sku) -> String {
        let known = || self.setting.agenda.known_lines().iter().find(|line| line.sku == *sku);
        let found = self.setting.offers.variant(sku).map(|(offer, variant)| (&offer.id, &*variant.options));
        let found = found.or_else(|| known().map(|line| (&line.product, &line.options)));
        found.map_or_else(|| sku.to_string(), |(product, options)| self.name(product, options))
    }

    /// The language's word for an axis, or else the shop's.
    pub(super) fn axis(&self, axis: &str) -> String {
        self.setting.language.try_text(&format!("axis-{axis}"), &self.style.args(&[])).unwrap_or_else(|| {
            let mut letters = axis.chars();
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
        })
    }

    pub(super) fn option(&self, axis: &str, value: &str) -> String {
        self.fill("option", &[("axis", &self.axis(axis)), ("value", value)])
    }

    pub(super) fn options(&self, options: &Options) -> String {
        options.iter().map(|(axis, value)| self.option(axis, value)).join(", ")
    }

    pub(super) fn money(&self, money: Money) -> String {
        self.style.money(money)
    }

    /// With "from" where another variant that fits costs more, and with what the shop notes beside it.
    pub(super) fn price(&self, showing: &Showing) -> String {
        let Some(price) = showing.price else { return self.fill("price-unknown", &[]) };
        let price = match self.offer(&showing.product).is_some_and(|offer| has_dearer(offer, showing)) {
            true => self.fill("price-from", &[("price", &self.money(price))]),
            false => self.money(price),
        };
        self.noted(price, self.shown_variant(showing))
    }

    pub(super) fn noted(&self, price: String, variant: Option<&OfferedVariant>) -> String {
        self.price_note(variant).map_or(price.clone(), |note| format!("{price} ({note})"))
    }

    pub(super) fn shown_variant(&self, showing: &Showing) -> Option<&'a OfferedVariant> {
        self.offer(&showing.product)?.variants.iter().find(|variant| Some(&variant.sku) == showing.sku.as_ref())
    }

    /// That a price is net, what a unit of the contents costs, and the lowest price before a reduction.
    pub(super) fn price_note(&self, variant: Option<&OfferedVariant>) -> Option<String> {
        let is_net = self.setting.beliefs.cart().bill.as_ref().is_some_and(|bill| bill.is_net);
        let details = variant.and_then(|variant| variant.details.as_deref());
        let per_unit = details.and_then(|it| it.per_unit.as_ref());
        let notes = [
            is_net.then(|| self.fill("price-net", &[])),
            per_unit.map(|(price, unit)| format!("{} / {unit}", self.money(*price))),
            details.and_then(|it| it.lowest_before).map(|it| self.fill("price-lowest", &[("price", &self.money(it))])),
        ];
        Some(notes.into_iter().flatten().join(", ")).filter(|notes| !notes.is_empty())
    }

    /// When it comes, for a product that is not out yet.
    pub(super) fn release(&self, offer: &Offer) -> Option<String> {
        Some(self.fill("coming", &[("date", &self.date(offer.comes_at?))]))
    }

    /// "For CHF 20" or "from CHF 20".
    pub(super) fn price_for(&self, showing: &Showing) -> String {
        let is_from = self.offer(&showing.product).is_some_and(|offer| has_dearer(offer, showing));
        if is_from { self.price(showing) } else { self.fill("price-for", &[("price", &self.price(showing))]) }
    }

    pub(super) fn date(&self, time: Time) -> String {
        let (day, month) = (format!("{:02}", time.day()), format!("{:02}", time.month()));
        self.fill("date", &[("day", &day), ("month", &month), ("year", &time.year().to_string())])
    }

    /// "A, B or C", where `joint` is the template for the last pair.
    pub(super) fn enumerate(&self, joint: &str, items: &[String]) -> String {
        match items {
            [first @ .., last] if !first.is_empty() => {
                self.fill(joint, &[("first", &first.join(", ")), ("last", last)])
            }
            _ => items.concat(),
        }
    }
}
