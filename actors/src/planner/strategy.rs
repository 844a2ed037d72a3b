//! The shop's intentions: reconsidering them after a batch of revisions.

use faden_bdi::belief::{Verdict, Why};
use faden_bdi::percept::ShopEvent;
use faden_bdi::reconsider::strategy::Strategy;
use faden_bdi::step::shop::Step;

use super::Planner;
use crate::Error;
use crate::messages::{Arrival, Deliberate};
use crate::shared::Dependencies;
use crate::store::archive::Archive;
use crate::store::journal::ShopStep;
use crate::store::shop_transaction::ShopTransaction;
use crate::supervision::offload;
use crate::world::World;

impl Planner {
    pub(super) async fn deliberate(&self, job: Deliberate) -> Result<ShopTransaction, Error> {
        let (shared, strategy) = (self.shared.clone(), self.strategy.clone());
        Ok(offload(move || deliberate(job, strategy, &shared.deps)).await)
    }
}

fn deliberate(job: Deliberate, mut strategy: Strategy, deps: &Dependencies) -> ShopTransaction {
    let (mut beliefs, mut head, now) = (&job.before.beliefs, job.before.head.clone(), job.batch.now);
    let mut archive = Archive::new(deps.tuning.retention.journal);
    for (Arrival { percept, event_id, .. }, (revision, revised)) in job.batch.arrivals.iter().zip(job.revisions.iter())
    {
        let before = std::mem::replace(&mut beliefs, revised);
        if let Some(product) = revision.product.as_ref().filter(|_| revision.is_repeat) {
            archive.add_repeat(product, [before, beliefs]);
            continue;
        }
        let number = head.steps + 1;
        let decision = Step { percept, policy: &deps.policy, now }.deliberate(number, beliefs, revision, &mut strategy);
        // A routine look that found nothing takes no place in the journal.
        let is_routine = matches!(percept.content, ShopEvent::Listed { .. } | ShopEvent::Due { .. })
            && matches!(revision.verdict, Verdict::Unchanged(_))
            && decision.changed.is_empty();
        if !is_routine {
            head.steps = number;
            let sku = percept.content.subject().and_then(|subject| before.resolve(subject)?.1);
            let known = revision.product.as_ref().and_then(|id| before.product(id.as_str()));
            let repeats = known.map(|product| product.repeats_after(percept, sku)).unwrap_or_default();
            // A random id would be most of a compressed step that only renews a figure's age.
            let is_renewal = revision.verdict == Verdict::Unchanged(Why::SameValue) && decision.changed.is_empty();
            let event_id = event_id.clone().filter(|_| !is_renewal);
            let (percept, revision) = (percept.clone(), revision.clone());
            archive.add(ShopStep { number, now, event_id, percept, repeats, revision, decision }, [before, beliefs]);
        }
    }
    archive.close(World { beliefs: beliefs.clone(), strategy, head })
}
