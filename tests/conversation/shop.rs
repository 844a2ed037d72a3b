//! Understanding, search, ρ and wording joined without actors or a store, on a clock that the test moves.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use faden::files::catalog::{self, Defaults};
use faden::search::SearchIndex;
use faden_actors::chatter::wording::{Reply, Setting, word};
use faden_actors::language::{Faq, Languages};
use faden_actors::retriever::find::{Index, Scene, find, find_add_on, rank};
use faden_actors::retriever::understand::{Context, understand};
use faden_bdi::belief::customer::CustomerBeliefs;
use faden_bdi::belief::quotes::Quotes;
use faden_bdi::belief::session::SessionBeliefs;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::command::SessionCommand;
use faden_bdi::intention::Shift;
use faden_bdi::money::Currency;
use faden_bdi::percept::{Percept, SessionNews, ShopNews};
use faden_bdi::policy::Policy;
use faden_bdi::reconsider::session::{Agenda, Step};
use faden_bdi::reconsider::strategy::Strategy;
use faden_bdi::shelf::{Catalogue, Shelf};
use faden_bdi::time::Time;
use rust_decimal::Decimal;

pub const OUTDOOR: &str = include_str!("../../src/demo/alpine-shop.csv");
pub const KITCHEN: &str = include_str!("../scenarios/kitchen.csv");
pub const LINEN: &str = include_str!("../scenarios/linen.csv");
const MAX_COMMANDS: usize = 64;

static BUILT_IN: LazyLock<Arc<Languages>> = LazyLock::new(|| Arc::new(Languages::load(None).unwrap()));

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
    pub beliefs: SessionBeliefs,
    pub agenda: Agenda,
    pub customer: Option<CustomerBeliefs>,
    pub shifts: Vec<Shift>,
    locale: String,
}

impl Shop {
    pub fn of(csv: &str) -> Self {
        Self::with(csv, None, &[])
    }

    pub fn with(csv: &str, languages: Option<&Path>, synonyms: &[Vec<String>]) -> Self {
        let languages = languages.map_or_else(|| BUILT_IN.clone(), |_| Arc::new(Languages::load(languages).unwrap()));
        let index = Arc::new(SearchIndex::new(languages.clone(), synonyms).unwrap());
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
            self.observe(ShopNews::Listed { sheet: Box::new(sheet) });
            changed.extend(self.beliefs.product(id.as_str()).cloned());
        }
        self.index.update(&changed, &[]).unwrap();
    }

    pub fn delist(&mut self, product: &str) {
        self.observe(ShopNews::Delisted { product: product.into() });
        self.index.update(&[], &[product.into()]).unwrap();
    }

    pub fn set_stock(&mut self, sku: &str, quantity: i64) {
        self.observe(ShopNews::Stock { subject: sku.into(), quantity: Some(quantity) });
    }

    pub fn set_price(&mut self, subject: &str, amount: impl Into<Decimal>) {
        let price = faden_bdi::money::Money::new(amount.into(), Currency::CHF).into();
        self.observe(ShopNews::Price { subject: subject.into(), price });
    }

    fn observe(&mut self, news: ShopNews) {
        self.beliefs.revise(&Percept::new("test", self.now, news), self.now, &self.policy.beliefs);
    }

    /// The ids of the ranked search's products.
    pub fn search(&self, text: &str) -> Vec<String> {
        rank(text, 10, &self.scene("de-CH")).iter().map(ToString::to_string).collect()
    }

    pub fn chat(&self, locale: &str) -> Chat {
        let (beliefs, agenda, customer, shifts) = Default::default();
        Chat { shop: self.clone(), beliefs, agenda, customer, shifts, locale: locale.to_owned() }
    }

    fn scene(&self, locale: &str) -> Scene<'_> {
        let stock = Catalogue { beliefs: &self.beliefs, strategy: &self.strategy, quotes: Quotes::NONE, now: self.now };
        Scene { language: self.languages.for_locale(locale), index: &*self.index, stock, policy: &self.policy }
    }
}

impl Chat {
    pub fn say(&mut self, text: &str) -> Reply {
        let context = Context {
            beliefs: &self.beliefs,
            agenda: &self.agenda,
            customer: self.customer.as_ref(),
            faq: &self.shop.faq,
        };
        let acts = understand(text, &self.shop.scene(&self.locale), &context).acts;
        let mut news = SessionNews::Message { text: text.to_owned(), acts, cart: Some(self.beliefs.cart().clone()) };
        for _ in 0..MAX_COMMANDS {
            let (command, shelf) = self.step(news);
            let (scene, mut cart) = (self.shop.scene(&self.locale), self.beliefs.cart().clone());
            news = match command.expect("a message is answered") {
                SessionCommand::Search { query } => SessionNews::Found { findings: find(&query, &scene) },
                SessionCommand::FindAddOn { product } => {
                    SessionNews::Found { findings: find_add_on(&product, &cart, &scene) }
                }
                SessionCommand::SetLines { changes } => {
                    changes.iter().for_each(|change| cart.set(&change.sku, change.to));
                    SessionNews::CartWritten { asked: changes, cart: Some(cart) }
                }
                SessionCommand::Reply { speech } => {
                    let (Shop { faq, contact, policy, .. }, language) = (&self.shop, scene.language);
                    let (locale, shelf, cart) = (self.locale.as_str(), &shelf, &cart);
                    return word(&speech, &Setting { language, locale, shelf, cart, faq, contact, policy });
                }
            };
        }
        panic!("{text:?} led to more than {MAX_COMMANDS} commands");
    }

    /// τ, then ρ.
    pub fn step(&mut self, news: SessionNews) -> (Option<SessionCommand>, Shelf) {
        let (shop, percept) = (&self.shop, Percept::new("test", self.shop.now, news));
        self.beliefs.revise(&percept, shop.now);
        let in_cart = self.beliefs.cart().lines.iter().filter_map(|line| shop.beliefs.product_of(line.sku.as_str()));
        let products = [self.agenda.products(), percept.content.products()].concat();
        let shelf = shop.scene(&self.locale).stock.shelf(products.iter().chain(in_cart.map(|product| product.id())));
        let step = Step {
            session: &"test".into(),
            beliefs: &self.beliefs,
            shelf: &shelf,
            policy: &shop.policy,
            now: shop.now,
        };
        let decision = self.agenda.reconsider(&percept.content, step);
        self.shifts.extend(decision.shifts);
        (decision.command, shelf)
    }

    /// Makes the shopper a known customer, with this news from `days` ago.
    pub fn remember(&mut self, news: SessionNews, days: i64) {
        let percept = Percept::new("test", self.shop.now - chrono::TimeDelta::days(days), news);
        self.customer.get_or_insert_default().revise(&percept, self.shop.now);
    }

    pub fn cart(&self) -> Vec<(&str, u32)> {
        self.beliefs.cart().lines.iter().map(|line| (line.sku.as_str(), line.quantity)).collect()
    }
}

pub fn cards(reply: &Reply) -> Vec<&str> {
    reply.products.iter().map(|card| card.id.as_str()).collect()
}
