//! Each product's figures over time. It answers "what was believed then" without the journal.

use std::collections::BTreeMap;
use std::sync::Arc;

use faden_bdi::belief::product::{Product, Rival, Variant};
use faden_bdi::belief::{Belief, Verdict};
use faden_bdi::id::{ProductId, Sku, Source};
use faden_bdi::listing::Listing;
use faden_bdi::money::Money;
use faden_bdi::percept::ShopEvent;
use faden_bdi::time::Time;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::journal::{self, ShopStep};
use super::keys;
use super::record::encode;
use crate::Error;
use crate::ports::store::{EntryId, Store, Take, Write};

const ENTRIES_A_READ: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    Price(Sku),
    Stock(Sku),
    Cost(Sku),
    /// A competitor's price for a variant or, without one, for the product.
    Rival(String, Option<Sku>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Seen {
    pub value: Decimal,
    #[schema(value_type = String)]
    pub source: Source,
    #[schema(value_type = String, format = DateTime)]
    pub observed_at: Time,
}

/// What one step did to a product.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub at: Time,
    /// What the step replaced. The present beliefs, walked back through these, give any earlier state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<(Figure, Option<Seen>)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubted: Option<Doubted>,
    /// The texts that the step replaced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub listing: Option<Arc<Listing>>,
}

/// A percept that τ held or rejected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Doubted {
    pub source: Source,
    #[serde(rename = "news")]
    pub event: ShopEvent,
    pub verdict: Verdict,
}

pub type Figures = BTreeMap<Figure, Seen>;

fn seen<T>(belief: &Belief<T>, value: Decimal) -> Seen {
    Seen { value, source: belief.source().clone(), observed_at: belief.observed_at() }
}

/// Which report of a figure gives its time and source.
#[derive(Clone, Copy, PartialEq)]
pub enum Dating {
    /// The one that marks hold.
    Journaled,
    Latest,
}

fn each_figure<'a>(
    variants: &'a [Arc<Variant>],
    rivals: &'a [Rival],
    dating: Dating,
) -> impl Iterator<Item = (Figure, Seen)> {
    let (money, is_latest) =
        (|belief: &Belief<Money>| seen(belief, belief.value().rounded()), dating == Dating::Latest);
    let own = variants.iter().flat_map(move |variant| {
        let sku = || variant.sku().clone();
        let (price, stock) = if is_latest { variant.last_reports() } else { (variant.price(), variant.stock()) };
        [
            price.map(|price| (Figure::Price(sku()), money(price))),
            stock.map(|stock| (Figure::Stock(sku()), seen(stock, (*stock.value()).into()))),
            variant.cost().map(|cost| (Figure::Cost(sku()), money(cost))),
        ]
    });
    let rivals = rivals.iter().map(move |rival| {
        let price = if is_latest { rival.last_report() } else { rival.price() };
        price.map(|price| (Figure::Rival(rival.name().to_owned(), rival.sku().cloned()), money(price)))
    });
    own.chain(rivals).flatten()
}

pub fn figures(product: Option<&Product>, dating: Dating) -> Figures {
    product.map(|product| each_figure(product.variants(), product.rivals(), dating).collect()).unwrap_or_default()
}

/// Both lists without what they share at the start and at the end.
fn differing<'a, T: PartialEq>(old: &'a [T], new: &'a [T]) -> (&'a [T], &'a [T]) {
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    (&old[..old.len() - end], &new[..new.len() - end])
}

fn replaced(old: &Product, new: Option<&Product>) -> Vec<(Figure, Option<Seen>)> {
    let variants = differing(old.variants(), new.map_or(&[], Product::variants));
    let rivals = differing(old.rivals(), new.map_or(&[], Product::rivals));
    let mut olds: Figures = each_figure(variants.0, rivals.0, Dating::Journaled).collect();
    let mut before = Vec::new();
    for (figure, seen) in each_figure(variants.1, rivals.1, Dating::Journaled) {
        let known = olds.remove(&figure);
        // A competitor's price is renewed every day.
        let is_renewal = |known: &Seen| matches!(figure, Figure::Rival(..)) && known.value == seen.value;
        before
            .extend(known.as_ref().is_none_or(|known| *known != seen && !is_renewal(known)).then_some((figure, known)));
    }
    before.extend(olds.into_iter().map(|(figure, seen)| (figure, Some(seen))));
    before
}

impl Mark {
    pub(crate) fn of(step: &ShopStep, old: Option<&Product>, new: Option<&Product>) -> Option<Self> {
        let verdict = step.revision.verdict;
        let doubted = matches!(verdict, Verdict::Held(_) | Verdict::Rejected(_)).then(|| Doubted {
            source: step.percept.source.clone(),
            event: step.percept.content.clone(),
            verdict,
        });
        // Each variant knows when it was first listed, so a new product needs no mark.
        let before = old.map(|old| replaced(old, new)).unwrap_or_default();
        let is_kept = |old: &Arc<Listing>| new.is_some_and(|new| old == new.listing());
        let listing = old.map(Product::listing).filter(|old| !is_kept(old)).cloned();
        let has_changed = doubted.is_some() || !before.is_empty() || listing.is_some();
        has_changed.then_some(Self { at: step.now, before, doubted, listing })
    }
}

/// One entry holds a product's marks of one commit.
pub(crate) fn append(product: &ProductId, marks: &[Mark]) -> Write {
    Write::Append { log: keys::history(product), id: None, fields: vec![(journal::RECORD, encode(&marks))], keep: None }
}

/// Calls `visit` with a product's marks after `since`, from the latest back.
pub async fn walk_back(
    store: &dyn Store,
    product: &ProductId,
    since: Time,
    mut visit: impl FnMut(Mark) + Send,
) -> Result<(), Error> {
    let (log, mut until) = (keys::history(product), EntryId::MAX);
    loop {
        // An entry's id is from the store's clock, so it cannot stand in for a mark's time.
        let entries = store.entries(&log, EntryId::MIN..=until, Take::Last(ENTRIES_A_READ)).await?;
        let is_last = entries.len() < ENTRIES_A_READ;
        let visited = until;
        for (id, marks) in journal::records::<Vec<Mark>>(entries)?.into_iter().filter(|(id, _)| *id != visited) {
            for mark in marks.into_iter().rev() {
                if mark.at <= since {
                    return Ok(());
                }
                visit(mark);
            }
            until = id;
        }
        if is_last {
            return Ok(());
        }
    }
}

impl Mark {
    /// Takes `figures` back to before this step.
    pub fn undo(&self, figures: &mut Figures) {
        for (figure, seen) in &self.before {
            match seen {
                Some(seen) => figures.insert(figure.clone(), seen.clone()),
                None => figures.remove(figure),
            };
        }
    }
}
