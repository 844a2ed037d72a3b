//! A session's journal, run again. Each step brings the shop's offers as it saw them.

use anyhow::Context;
use faden_actors::store::journal::{SessionEntry, SessionStep};
use faden_actors::store::offered;
use faden_bdi::id::SessionId;
use faden_bdi::policy::Policy;
use faden_bdi::step::session::{SessionState, Step};

use super::mismatch::{Aspect, Mismatch, kind_of};
use super::report::Report;
use super::shop::ShopReplay;

/// Stops at the first difference, since what follows answers a reply that would not have been given.
pub(super) fn replay(
    id: &SessionId,
    entries: Vec<SessionEntry>,
    offered: &offered::Records,
    shop: &ShopReplay,
    report: &mut Report,
) -> anyhow::Result<()> {
    report.sessions += 1;
    // A long session has lost its first entries or their offers, and is taken up at the next checkpoint.
    let mut state = None;
    for mut entry in entries {
        let is_whole = offered::fill(&mut entry, offered)?;
        let SessionEntry { checkpoint, steps, .. } = entry;
        state = checkpoint.or(state).filter(|_| is_whole);
        let Some(state) = &mut state else { continue };
        for step in &steps {
            report.session_steps += 1;
            let (recorded, policy) = shop.policies_at(step.now).context("the shop's journal is missing")?;
            let has_own_settings = (&recorded.chat, &recorded.desires) == (&policy.chat, &policy.desires);
            let aspects = repeat(id, step, state, policy, has_own_settings);
            if !aspects.is_empty() {
                let subject = state.agenda.intentions().last().map_or("no purchase", |purchase| &purchase.subject);
                let (percept, subject) = (kind_of(&step.percept.content), subject.to_owned());
                let list = if has_own_settings { &mut report.not_reproduced } else { &mut report.conversations };
                list.push(Mismatch { at: step.now, session: Some(id.clone()), percept, subject, aspects });
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Under other settings, other priorities are no difference as long as the same is done.
fn repeat(
    session: &SessionId,
    step: &SessionStep,
    state: &mut SessionState,
    policy: &Policy,
    is_exact: bool,
) -> Vec<Aspect> {
    let SessionStep { now, percept, offers, decision: recorded, .. } = step;
    let (verdict, replayed) = Step { session, percept, policy, now: *now }.replay(state, offers);
    let aspects = [
        Aspect::of_verdicts(step.verdict, verdict),
        Aspect::of("desires", &recorded.desires, &replayed.desires).filter(|_| is_exact),
        Aspect::of_status_changes(&recorded.status_changes, &replayed.status_changes),
        Aspect::of("command", &recorded.command, &replayed.command),
    ];
    aspects.into_iter().flatten().collect()
}
