//! The writes that a batch of steps leads to: state, each product's history, each intention's trail.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use faden_bdi::belief::Verdict;
use faden_bdi::belief::former::Former;
use faden_bdi::belief::product::Product;
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::id::ProductId;
use faden_bdi::percept::ShopEvent;
use faden_bdi::reconsider::strategy::Decision;
use itertools::Itertools;

use super::shop_transaction::ShopTransaction;
use crate::ports::store::Write;
use crate::store::history::{self, Mark};
use crate::store::journal::{ShopEntry, ShopStep};
use crate::store::record::encode;
use crate::store::{delisted, keys, products};
use crate::world::World;

/// A trail keeps a step whole up to this many transitions, and only its own part of a larger one. One step may end a
/// thousand intentions, and copying that to each would grow with the square of their number.
const CHANGES_SHARED: usize = 16;

#[derive(Default)]
pub(crate) struct Archive {
    steps: Vec<ShopStep>,
    retention: Duration,
    /// Each as it is stored, and as it is after the latest step.
    products: BTreeMap<ProductId, [Option<Arc<Product>>; 2]>,
    /// Those of them that a step in the journal is about.
    revised: BTreeSet<ProductId>,
    repeated: Vec<ProductId>,
    replanned: BTreeSet<ProductId>,
    marks: BTreeMap<ProductId, Vec<Mark>>,
    writes: Vec<Write>,
}

impl Archive {
    pub fn new(retention: Duration) -> Self {
        Self { retention, ..Self::default() }
    }

    /// `beliefs` are those before and after the step.
    pub fn add(&mut self, step: ShopStep, beliefs: [&ShopBeliefs; 2]) {
        if let Some(id) = &step.revision.product {
            let [before, after] = beliefs.map(|beliefs| beliefs.product(id.as_str()).cloned());
            let (old, new) = (before.as_deref(), after.as_deref());
            if !matches!(step.revision.verdict, Verdict::Rejected(_)) {
                self.save(id, beliefs);
                self.revised.insert(id.clone());
            }
            if let Some(mark) = Mark::of(&step, old, new) {
                self.marks.entry(id.clone()).or_default().push(mark);
            }
            if let (Some(old), ShopEvent::Listed { .. } | ShopEvent::Delisted { .. }) = (old, &step.percept.content) {
                self.note_delistings(old, new);
            }
        }
        self.replanned.extend(step.decision.changed.iter().cloned());
        self.add_to_trails(&step);
        self.steps.push(step);
    }

    pub fn add_repeat(&mut self, id: &ProductId, beliefs: [&ShopBeliefs; 2]) {
        self.save(id, beliefs);
        self.repeated.push(id.clone());
    }

    fn save(&mut self, id: &ProductId, beliefs: [&ShopBeliefs; 2]) {
        let [before, after] = beliefs.map(|beliefs| beliefs.product(id.as_str()).cloned());
        self.products.entry(id.clone()).or_insert([before, None])[1] = after;
    }

    fn note_delistings(&mut self, old: &Product, new: Option<&Product>) {
        let former = Former::between(old, new);
        for key in former.iter().filter_map(Former::sku).map(|sku| keys::former(sku.as_str())) {
            self.writes.extend([Write::set(&key, keys::RECORD, encode(old.id())), Write::expire(&key, self.retention)]);
        }
        self.writes.extend(delisted::keep(old.id(), &former, self.retention));
        self.writes.extend(new.is_none().then(|| Write::expire(&keys::history(old.id()), self.retention)));
    }

    fn add_to_trails(&mut self, step: &ShopStep) {
        let done = match &step.percept.content {
            ShopEvent::Done { command, .. } => Some(command.intention()),
            _ => None,
        };
        let mut add = |id, step: &ShopStep| {
            self.writes.push(Write::set(&keys::intention(id), &step.number.to_string(), encode(step)));
        };
        let Decision { status_changes, commands, .. } = &step.decision;
        if status_changes.len() <= CHANGES_SHARED {
            status_changes.iter().map(|change| &change.intention).chain(done).unique().for_each(|id| add(id, step));
        } else {
            let mut commands = commands.iter().map(|it| (it.intention(), it.clone())).into_group_map();
            let (mut excerpt, mut own) =
                (outline(step), status_changes.iter().map(|it| (&it.intention, it.clone())).into_group_map());
            own.extend(done.filter(|id| !own.contains_key(id)).map(|id| (id, Vec::new())));
            for (id, status_changes) in own {
                (excerpt.decision.status_changes, excerpt.decision.commands) =
                    (status_changes, commands.remove(id).unwrap_or_default());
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

    /// `world` is as the steps have left it.
    pub fn close(self, world: World) -> ShopTransaction {
        let mut writes =
            Vec::from_iter(products::save(self.products.values().map(|[old, new]| [old.as_deref(), new.as_deref()])));
        writes
            .extend(products::save_intentions(self.replanned.iter().map(|id| (id, world.strategy.intentions_for(id)))));
        writes.extend(self.marks.iter().map(|(id, marks)| history::append(id, marks)));
        writes.extend(self.writes);
        let touched = self.revised.into_iter().chain(self.replanned).collect();
        let entry = (!self.steps.is_empty()).then_some(ShopEntry::Steps(self.steps));
        ShopTransaction { world, touched, repeated: self.repeated, entry, writes, ..ShopTransaction::default() }
    }
}

/// A step without all that grows with the number of intentions in it.
fn outline(step: &ShopStep) -> ShopStep {
    let mut outline = step.clone();
    (outline.decision.changed, outline.decision.ended, outline.repeats) = Default::default();
    if let ShopEvent::Listed { sheet, former } = &mut outline.percept.content {
        (sheet.variants, *former) = Default::default();
    }
    outline
}
