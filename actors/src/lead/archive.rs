//! The writes that a batch of steps leads to: state, each product's history, each intention's trail.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use faden_bdi::belief::Verdict;
use faden_bdi::belief::product::Product;
use faden_bdi::belief::shop::Trace;
use faden_bdi::id::ProductId;
use faden_bdi::percept::ShopNews;
use faden_bdi::reconsider::strategy::Decision;
use itertools::Itertools;

use super::writer::Change;
use crate::store::history::{self, Mark};
use crate::store::journal::ShopStep;
use crate::store::record::encode;
use crate::store::{Write, keys, products};

/// A trail keeps a step whole up to this many transitions, and only its own part of a larger one. A pause ends every
/// intention in one step, and copying that to each would grow with the square of their number.
const SHIFTS_SHARED: usize = 16;

#[derive(Default)]
pub(super) struct Archive {
    retention: Duration,
    /// Each as it is stored, and as it is after the latest step.
    products: BTreeMap<ProductId, [Option<Arc<Product>>; 2]>,
    stances: BTreeSet<ProductId>,
    relisted: BTreeSet<ProductId>,
    marks: BTreeMap<ProductId, Vec<Mark>>,
    writes: Vec<Write>,
}

impl Archive {
    pub fn new(retention: Duration) -> Self {
        Self { retention, ..Self::default() }
    }

    pub fn add(&mut self, step: &ShopStep, trace: &Trace) {
        if let Some(id) = &step.revision.product {
            let [before, after] = trace.versions();
            let (old, new) = (before.as_deref(), after.as_deref());
            if !matches!(step.revision.verdict, Verdict::Rejected(_)) {
                self.products.entry(id.clone()).or_insert_with(|| [before.clone(), None])[1] = after.clone();
            }
            self.relisted.extend((!trace.is_about_figures()).then(|| id.clone()));
            if let Some(mark) = Mark::of(step, old, new) {
                self.marks.entry(id.clone()).or_default().push(mark);
            }
            if let (Some(old), ShopNews::Listed { .. } | ShopNews::Delisted { .. }) = (old, &step.percept.content) {
                self.note_delistings(old, new);
            }
        }
        self.stances.extend(step.decision.changed.iter().cloned());
        self.add_to_trails(step);
    }

    fn note_delistings(&mut self, old: &Product, new: Option<&Product>) {
        let skus = old.variants().iter().map(|variant| variant.sku().as_str());
        for key in skus.filter(|sku| new.is_none_or(|new| new.variant(sku).is_none())).map(keys::former) {
            self.writes.extend([Write::set(&key, keys::RECORD, encode(old.id())), Write::expire(&key, self.retention)]);
        }
        self.writes.extend(new.is_none().then(|| Write::expire(&keys::history(old.id()), self.retention)));
    }

    fn add_to_trails(&mut self, step: &ShopStep) {
        let done = match &step.percept.content {
            ShopNews::Done { command, .. } => Some(command.intention()),
            _ => None,
        };
        let mut add = |id, step: &ShopStep| {
            self.writes.push(Write::set(&keys::intention(id), &step.number.to_string(), encode(step)));
        };
        let Decision { shifts, commands, .. } = &step.decision;
        if shifts.len() <= SHIFTS_SHARED {
            shifts.iter().map(|shift| &shift.intention).chain(done).unique().for_each(|id| add(id, step));
        } else {
            let mut commands = commands.iter().map(|it| (it.intention(), it.clone())).into_group_map();
            let (mut excerpt, mut own) =
                (outline(step), shifts.iter().map(|it| (&it.intention, it.clone())).into_group_map());
            own.extend(done.filter(|id| !own.contains_key(id)).map(|id| (id, Vec::new())));
            for (id, shifts) in own {
                (excerpt.decision.shifts, excerpt.decision.commands) =
                    (shifts, commands.remove(id).unwrap_or_default());
                add(id, &excerpt);
            }
        }
        for ended in &step.decision.ended {
            let key = keys::intention(ended.id());
            self.writes.push(Write::set(&key, keys::RECORD, encode(ended)));
            self.writes.push(Write::expire(&key, self.retention));
            self.writes.push(Write::mark(keys::ENDED, ended.id().as_str(), step.now));
        }
    }

    pub fn close(self, change: &mut Change) {
        let Change { world, touched, relisted, writes, .. } = change;
        writes.extend(products::save(self.products.values().map(|[old, new]| [old.as_deref(), new.as_deref()])));
        writes.extend(products::save_stances(self.stances.iter().map(|id| (id, world.strategy.stance(id)))));
        writes.extend(self.marks.iter().map(|(id, marks)| history::append(id, marks)));
        writes.extend(self.writes);
        relisted.extend(self.relisted);
        touched.extend(self.products.into_keys().chain(self.stances));
    }
}

/// A step without all that grows with the number of intentions in it.
fn outline(step: &ShopStep) -> ShopStep {
    let mut outline = step.clone();
    (outline.decision.changed, outline.decision.ended) = Default::default();
    if let ShopNews::Listed { sheet } = &mut outline.percept.content {
        sheet.variants.clear();
    }
    outline
}
