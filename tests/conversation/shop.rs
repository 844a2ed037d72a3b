//! Understanding, search, ρ and wording joined without actors or a store, on a clock that the test moves.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use faden::adapters::index::SearchIndex;
use faden::import::catalog::{self, Defaults};
use faden_bdi::act::Act;
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::belief::quotes::Quotes;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::catalogue::Catalogue;
use faden_bdi::command::SessionCommand;
use faden_bdi::intention::StatusChange;
use faden_bdi::money::Currency;
use faden_bdi::offer::OfferSnapshot;
use faden_bdi::order::Orders;
use faden_bdi::percept::{Percept, SessionEvent, ShopEvent};
use faden_bdi::policy::Policy;
use faden_bdi::reconsider::strategy::Strategy;
use faden_bdi::step::session::{SessionState, Step};
use faden_bdi::time::Time;
use faden_text::action::Action;
use faden_text::language::{Faq, Languages};
use faden_text::ranking::rank;
use faden_text::search::{Index, Scene, find, find_add_on};
use faden_text::understand::{Context, Page, understand, understand_tap};
use faden_text::wording::{Reply, Setting, word};
use rust_decimal::Decimal;

pub const OUTDOOR: &str = include_str!("../../src/demo/alpine-shop.csv");
pub const KITCHEN: &str = include_str!("../scenarios/kitchen.csv");
pub const LINEN: &str = include_str!("../scenarios/linen.csv");
const MAX_COMMANDS: usize = 64;

static BUILT_IN: LazyLock<Arc<Languages>> =
    LazyLock::new(|| Arc::new(Languages::load(None, Default::default()).unwrap()));

/// Clones share the index.
#[derive(Clone)]
pub struct Shop {
    pub beliefs: ShopBeliefs,
    pub policy: Policy,
    pub faq: Faq,
    pub contact: &'static str,
    pub now: Time,
    strategy: Strategy,
    languages: Arc<Languages>,
    index: Arc<SearchIndex>,
}

#[derive(Clone)]
pub struct Chat {
    pub shop: Shop,
    pub state: SessionState,
    pub customer: Option<CustomerBeliefs>,
    pub status_changes: Vec<StatusChange>,
    pub page: Option<&'static str>,
    /// What a connected shop tells this shopper.
    pub orders: Option<Orders>,
    locale: String,
}

impl Shop {
    pub fn of(csv: &str) -> Self {
        Self::with(csv, None, &[])
    }

    pub fn with(csv: &str, languages: Option<&Path>, synonyms: &[Vec<String>]) -> Self {
        let languages = languages
            .map_or_else(|| BUILT_IN.clone(), |_| Arc::new(Languages::load(languages, Default::default()).unwrap()));
        let index = Arc::new(SearchIndex::new(languages.clone(), None, synonyms).unwrap());
        let (beliefs, policy, faq, contact, strategy) = Default::default();
        let now = "2026-03-02T08:00:00Z".parse().unwrap();
        let mut shop = Self { beliefs, policy, faq, contact, now, strategy, languages, index };
        shop.list(csv);
        shop
    }

    pub fn list(&mut self, csv: &str) {
        let defaults = Defaults { currency: Currency::CHF, vat_percent: Decimal::new(81, 1) };
        let mut changed = Vec::new();
        for sheet in catalog::parse(csv.as_bytes(), &defaults).unwrap().sheets {
            let id = sheet.id.clone();
            self.observe(ShopEvent::listed(sheet));
            changed.extend(self.beliefs.product(id.as_str()).cloned());
        }
        self.index.update(&changed, &[]).unwrap();
    }

    pub fn delist(&mut self, product: &str) {
        self.observe(ShopEvent::Delisted { product: product.into() });
        self.index.update(&[], &[product.into()]).unwrap();
    }

    pub fn set_stock(&mut self, sku: &str, quantity: i64) {
        self.observe(ShopEvent::Stock { subject: sku.into(), quantity: Some(quantity) });
    }

    pub fn set_price(&mut self, subject: &str, amount: impl Into<Decimal>) {
        let price = faden_bdi::money::Money::new(amount.into(), Currency::CHF).into();
        self.observe(ShopEvent::Price { subject: subject.into(), price });
    }

    pub fn sell(&mut self, sku: &str, quantity: u32) {
        self.observe(ShopEvent::Sold { subject: sku.into(), quantity });
    }

    fn observe(&mut self, event: ShopEvent) {
        self.beliefs.revise(&Percept::new("test", self.now, event), self.now, &self.policy);
    }

    /// The ids of the ranked search's products.
    pub fn search(&self, text: &str) -> Vec<String> {
        rank(text, 10, &self.scene("de-CH")).iter().map(ToString::to_string).collect()
    }

    pub fn chat(&self, locale: &str) -> Chat {
        let (state, customer, status_changes) = Default::default();
        Chat {
            shop: self.clone(),
            state,
            customer,
            status_changes,
            page: None,
            orders: None,
            locale: locale.to_owned(),
        }
    }

    fn scene(&self, locale: &str) -> Scene<'_> {
        let catalogue = Catalogue { beliefs: &self.beliefs, quotes: Quotes::NONE, now: self.now };
        Scene { language: self.languages.for_locale(locale), index: &*self.index, catalogue, policy: &self.policy }
    }
}

impl Chat {
    /// What a message means where the conversation stands, which it leaves as it is.
    pub fn read(&self, text: &str) -> Vec<Act> {
        understand(text, &self.shop.scene(&self.state.beliefs.locale(&self.locale)), &self.context()).acts
    }

    fn context(&self) -> Context<'_> {
        let (beliefs, agenda, faq) = (&self.state.beliefs, &self.state.agenda, &self.shop.faq);
        let page = self.page.and_then(|subject| Page::of(subject, &self.shop.beliefs));
        Context {
            beliefs,
            agenda,
            customer: self.customer.as_ref(),
            faq,
            page,
            is_connected: self.orders.is_some(),
            can_hand_over: true,
            knows_meaning: false,
        }
    }

    pub fn after(mut self, messages: &[&str]) -> Self {
        messages.iter().for_each(|text| drop(self.say(text)));
        self
    }

    pub fn say(&mut self, text: &str) -> Reply {
        self.answer(text, self.read(text))
    }

    pub fn act(&mut self, action: &Action) -> Reply {
        self.answer("", understand_tap(action, &self.shop.scene(&self.locale), &self.context()))
    }

    /// Taps the reply's choice with this label.
    pub fn tap(&mut self, reply: &Reply, label: &str) -> Reply {
        let place = reply.choices.iter().position(|choice| choice == label);
        self.act(&reply.actions[place.unwrap_or_else(|| panic!("no {label:?} in {reply:?}"))])
    }

    fn answer(&mut self, text: &str, acts: Vec<Act>) -> Reply {
        let mut event =
            SessionEvent::Message { text: text.to_owned(), acts, cart: Some(self.state.beliefs.cart().clone()) };
        for _ in 0..MAX_COMMANDS {
            let (command, offers) = self.step(event);
            let locale = self.state.beliefs.locale(&self.locale);
            let (scene, mut cart) = (self.shop.scene(&locale), self.state.beliefs.cart().clone());
            event = match command.expect("a message is answered") {
                SessionCommand::Search { query } => SessionEvent::Found { findings: find(&query, &scene) },
                SessionCommand::FindAddOn { product } => {
                    SessionEvent::Found { findings: find_add_on(&product, &[], &cart, &scene) }
                }
                SessionCommand::QuoteDelivery { .. } => SessionEvent::DeliveryQuoted { deliveries: Vec::new() },
                SessionCommand::ReadOrders { .. } => SessionEvent::OrdersRead { orders: self.orders.clone().unwrap() },
                SessionCommand::SetLines { changes } => {
                    changes.iter().for_each(|change| cart.set(&change.sku, change.to));
                    SessionEvent::CartWritten { asked: changes, cart: Some(cart) }
                }
                SessionCommand::Reply { speech } => {
                    let (Shop { faq, contact, policy, .. }, language) = (&self.shop, scene.language);
                    let (locale, offers, SessionState { beliefs, agenda }) = (locale.as_str(), &offers, &self.state);
                    return word(
                        &speech,
                        None,
                        &Setting { language, locale, offers, beliefs, agenda, faq, contact, policy },
                    );
                }
            };
        }
        panic!("{text:?} led to more than {MAX_COMMANDS} commands");
    }

    /// τ, then ρ.
    pub fn step(&mut self, event: SessionEvent) -> (Option<SessionCommand>, OfferSnapshot) {
        let (shop, percept) = (&self.shop, Percept::new("test", self.shop.now, event));
        let step = Step { session: &"test".into(), percept: &percept, policy: &shop.policy, now: shop.now };
        let (decision, offers) = step.run(&mut self.state, shop.scene(&self.locale).catalogue, &shop.strategy);
        self.status_changes.extend(decision.status_changes);
        (decision.command, offers)
    }

    /// Makes the shopper a known customer, with this event from `days` ago.
    pub fn remember(&mut self, event: SessionEvent, days: i64) {
        let percept = Percept::new("test", self.shop.now - chrono::TimeDelta::days(days), event);
        self.customer.get_or_insert_default().revise(&percept, self.shop.now);
    }

    pub fn cart(&self) -> Vec<(&str, u32)> {
        self.state.beliefs.cart().lines.iter().map(|line| (line.sku.as_str(), line.quantity)).collect()
    }
}

pub fn cards(reply: &Reply) -> Vec<&str> {
    reply.products.iter().map(|card| card.id.as_str()).collect()
}
