//! The shop's journal, run again under the settings that it records and, where they differ, under the present ones.

use std::sync::Arc;

use anyhow::{Context, ensure};
use faden_actors::store::journal::{ShopEntry, ShopStep, SnapshotPart};
use faden_bdi::policy::Policy;
use faden_bdi::time::Time;

use super::mismatch::{Aspect, Mismatch, kind_of};
use super::outcome::divergences;
use super::report::Report;
use super::run::Run;
use super::trial::Trial;

#[derive(Default)]
pub(super) struct ShopReplay {
    /// The settings to try, if any.
    present: Option<Policy>,
    /// The recorded settings, each from its time on.
    policies: Vec<(Time, Policy)>,
    run: Run,
    trial: Option<Trial>,
    /// Unknown after a snapshot.
    next_step: Option<u64>,
    has_begun: bool,
}

impl ShopReplay {
    pub fn new(present: Option<Policy>) -> Self {
        Self { present, next_step: Some(1), ..Self::default() }
    }

    pub fn take(&mut self, at: Time, entry: ShopEntry, report: &mut Report) -> anyhow::Result<()> {
        match entry {
            ShopEntry::NewLeader { policy, .. } => self.adopt(at, *policy, report),
            ShopEntry::Snapshot(part) if !self.has_begun => self.restore(at, part, report)?,
            ShopEntry::Snapshot(_) => {}
            ShopEntry::Steps(steps) => steps.iter().try_for_each(|step| self.step(step, report))?,
        }
        Ok(())
    }

    fn adopt(&mut self, at: Time, policy: Policy, report: &mut Report) {
        self.has_begun = true;
        if let Some(present) = &mut self.present {
            // It is no setting: each part of a journal is decided as the faden that wrote it would.
            present.edition = policy.edition;
            self.trial.iter_mut().for_each(|trial| trial.run.policy.edition = policy.edition);
            report.note_settings(&policy, present);
            if self.trial.is_none() && policy != *present {
                self.trial = Some(Trial::fork(&mut self.run, present.clone(), at));
            }
        }
        self.run.policy = policy.clone();
        self.policies.push((at, policy));
    }

    /// A journal that has been trimmed begins with a snapshot.
    fn restore(&mut self, at: Time, snapshot: SnapshotPart, report: &mut Report) -> anyhow::Result<()> {
        let SnapshotPart { part, parts, is_paused, response, products, by_product, policy } = snapshot;
        let Run { beliefs, strategy, .. } = &mut self.run;
        let products = products.into_iter().map(|product| (product.id().clone(), Some(Arc::unwrap_or_clone(product))));
        *beliefs =
            std::mem::take(beliefs).restored(products).with_pause(is_paused).with_response(response.map(|it| *it));
        *strategy =
            std::mem::take(strategy).restored(by_product.into_iter().map(|(id, intentions)| (id, Some(intentions))));
        self.next_step = None;
        if part.saturating_add(1) == parts {
            self.adopt(at, *policy.context("the journal begins with a snapshot that lacks the settings")?, report);
        }
        Ok(())
    }

    fn step(&mut self, step: &ShopStep, report: &mut Report) -> anyhow::Result<()> {
        ensure!(self.has_begun, "the journal's beginning is missing: step {} comes first", step.number);
        let expected = self.next_step.replace(step.number.saturating_add(1)).unwrap_or(step.number);
        ensure!(step.number == expected, "the journal has a gap: step {} comes in place of {expected}", step.number);
        report.shop_steps += 1;
        report.from.get_or_insert(step.now);
        report.until = Some(step.now);
        let tried = self.trial.as_mut().and_then(|trial| trial.follow(step, &self.run));
        let (revision, replayed) = self.run.repeat(step, &step.percept);
        let recorded = &step.decision;
        let aspects = [
            Aspect::of_verdicts(step.revision.verdict, revision.verdict),
            Aspect::of("product", &step.revision.product, &revision.product),
            Aspect::of("beliefs", &step.revision.changes, &revision.changes),
            Aspect::of("desires", &recorded.desires, &replayed.desires),
            Aspect::of("weighed", &recorded.weighed, &replayed.weighed),
            Aspect::of("blocked", &recorded.blocked, &replayed.blocked),
            Aspect::of_status_changes(&recorded.status_changes, &replayed.status_changes),
            Aspect::of("commands", &recorded.commands, &replayed.commands),
            Aspect::of("changed", &recorded.changed, &replayed.changed),
        ];
        report.not_reproduced.extend(mismatch(step, aspects.into_iter().flatten().collect()));
        // Only a change of kind counts: "adopted" for another reason is still adopted.
        let tried = tried.filter(|tried| tried.parts().0 != revision.verdict.parts().0);
        let verdicts = tried.and_then(|tried| Aspect::of_verdicts(revision.verdict, tried));
        report.verdicts.extend(mismatch(step, verdicts.into_iter().collect()));
        Ok(())
    }

    /// The settings that the shop's writer had at that time, and those to run a session's step under.
    pub fn policies_at(&self, time: Time) -> Option<(&Policy, &Policy)> {
        let place = self.policies.partition_point(|(from, _)| *from <= time).saturating_sub(1);
        self.policies.get(place).map(|(_, recorded)| (recorded, self.present.as_ref().unwrap_or(recorded)))
    }

    pub fn finish(self, report: &mut Report) {
        let Some(mut trial) = self.trial else { return };
        if let Some(end) = report.until {
            trial.look(end, &self.run);
        }
        report.intentions = divergences(&self.run, &trial);
    }
}

fn mismatch(step: &ShopStep, aspects: Vec<Aspect>) -> Option<Mismatch> {
    (!aspects.is_empty()).then(|| {
        let event = serde_json::json!(step.percept.content);
        let subject = event["subject"].as_str().or(step.revision.product.as_ref().map(|product| product.as_str()));
        let subject = subject.unwrap_or("the shop").to_owned();
        Mismatch { at: step.now, session: None, percept: kind_of(&event), subject, aspects }
    })
}
