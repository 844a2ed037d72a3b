//! Getting the strategy's commands to the shop, and checking later that they still hold there.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use faden_bdi::command::ShopCommand;
use faden_bdi::id::IntentionId;
use faden_bdi::percept::{Percept, Ruling, ShopNews};
use faden_bdi::time::before;
use itertools::Itertools;
use tokio::time::Instant;

use super::Backoff;
use super::reader::Unread;
use super::writer::Term;
use crate::Error;
use crate::cart_manager::Promote;
use crate::shop::{Audit, Promotion};

/// Orders are listed from a little before the last audit, since one may have been saved late.
const ORDER_OVERLAP: Duration = Duration::from_secs(5 * 60);
/// A voucher that the merchant has made since the last audit stacks on a running promotion.
const AUDIT_EVERY: Duration = Duration::from_secs(60);
const OUTBOX_PATIENCE: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(500);

/// A command that has failed, and when to try it again.
struct Setback {
    backoff: Backoff,
    again_at: Instant,
    cause: String,
}

pub(super) async fn run(term: Arc<Term>) -> Result<(), Error> {
    let mut worlds = term.agent.world.subscribe();
    let mut setbacks = HashMap::<IntentionId, Setback>::new();
    loop {
        let world = worlds.borrow_and_update().clone();
        let is_start = |command: &ShopCommand| matches!(command, ShopCommand::StartPromotion { .. });
        let commands = world.strategy.outbox().sorted_by_key(|(_, command)| is_start(command)).collect_vec();
        // A promotion must not start beside one that has yet to end: together they would pass the floor.
        let mut occupied = HashSet::new();
        for (holder, command) in &commands {
            let id = command.intention();
            let must_wait = setbacks.get(id).is_some_and(|setback| setback.again_at > Instant::now());
            if must_wait || (is_start(command) && occupied.contains(command.product())) {
                occupied.insert(command.product());
                continue;
            }
            let done = ShopNews::Done { product: (*holder).clone(), command: (*command).clone() };
            if let Err(cause) = carry_out(&term, command, done).await? {
                let mut backoff = setbacks.remove(id).map(|setback| setback.backoff).unwrap_or_default();
                let verb = if is_start(command) { "start" } else { "end" };
                let cause = format!("cannot {verb} the promotion {id} on {}: {cause}", command.product());
                setbacks.insert(id.clone(), Setback { again_at: Instant::now() + backoff.next(), backoff, cause });
                occupied.insert(command.product());
            }
        }
        let now = term.agent.world();
        setbacks.retain(|id, _| now.strategy.outbox().any(|(_, command)| command.intention() == id));
        let causes = setbacks.values().map(|setback| &setback.cause).sorted().take(5).join("; ");
        term.agent.cart_manager.ledger.report("promotions", Some(causes).filter(|causes| !causes.is_empty()));
        drop((commands, now));
        let _ = tokio::time::timeout(LOOK_EVERY, worlds.changed()).await;
    }
}

/// The inner error is the shop's.
async fn carry_out(term: &Term, command: &ShopCommand, done: ShopNews) -> Result<Result<(), String>, Error> {
    let _alone = term.promotions.lock().await;
    let (agent, world) = (&term.agent, term.agent.world());
    if world.strategy.outbox().all(|(_, open)| open != command) {
        return Ok(Ok(()));
    }
    // A replica that was frozen past its lease finds out here, before it touches the shop.
    term.renew().await?;
    let audit = match agent.cart_manager.ask(Promote { command: command.clone(), world }).await {
        Ok(Ok(audit)) => audit,
        Ok(Err(error)) => return Ok(Err(error.to_string())),
        Err(error @ Error::Quarantined { .. }) => return Ok(Err(error.to_string())),
        Err(error) => return Err(error),
    };
    if !term.absorb(vec![Percept::new(agent.parts.shop.source(), Utc::now(), done)]).await? {
        return Ok(Err("its outcome was quarantined".to_owned()));
    }
    if !audit.warnings.is_empty() {
        agent.planner.ledger.report("shop", Some(audit.warnings.join("; ")));
    }
    obey(term, &audit).await.map(Ok)
}

pub(super) async fn keep_auditing(term: Arc<Term>) -> Result<(), Error> {
    let Some(every) = term.agent.parts.shop.reconcile_every() else { return std::future::pending().await };
    let mut worlds = term.agent.world.subscribe();
    let _ = worlds.wait_for(|world| world.head.listed_at.is_some()).await;
    loop {
        // A promotion whose end is still on its way would look like a stray.
        let _ =
            tokio::time::timeout(OUTBOX_PATIENCE, worlds.wait_for(|world| world.strategy.outbox().next().is_none()))
                .await;
        audit(&term).await?;
        tokio::time::sleep(every.min(AUDIT_EVERY)).await;
    }
}

async fn audit(term: &Term) -> Result<(), Error> {
    let _alone = term.promotions.lock().await;
    let (agent, world, now) = (&term.agent, term.agent.world(), Utc::now());
    let discounts = world.strategy.stances().filter_map(|(_, stance)| stance.discount.as_ref());
    let running = discounts.filter(|discount| discount.is_active()).filter_map(|discount| {
        let product = world.beliefs.product(discount.plan.product.as_str())?.clone();
        Some(Promotion {
            intention: discount.id.clone(),
            product,
            percent: discount.plan.percent,
            until: discount.deadline,
        })
    });
    let running = running.collect_vec();
    term.renew().await?;
    let audited = agent.parts.shop.audit(&running, before(world.head.audited_at.unwrap_or(now), ORDER_OVERLAP)).await;
    let Ok(mut audit) = agent.retriever.ledger.note("audit", audited) else { return Ok(()) };
    agent.planner.ledger.report("shop", Some(audit.warnings.join("; ")).filter(|warnings| !warnings.is_empty()));
    // A promotion that has yet to be created is missing from the shop through no one's hand.
    audit.switched_off.retain(|id| world.strategy.outbox().all(|(_, command)| command.intention() != id));
    obey(term, &audit).await?;
    term.amend(|change| {
        change.world.head.audited_at = Some(now);
        Unread::ask(audit.orders.into_iter().map(Unread::Order).collect(), change);
    })
    .await
}

async fn obey(term: &Term, audit: &Audit) -> Result<(), Error> {
    let (world, source) = (term.agent.world(), term.agent.parts.shop.source());
    let rulings = audit.switched_off.iter().filter_map(|id| {
        let product = world.strategy.holder_of(id)?.clone();
        let news = ShopNews::Ruling { product, intention: id.clone(), ruling: Ruling::SwitchedOff };
        Some(Percept::new(source.clone(), Utc::now(), news))
    });
    term.absorb(rulings.collect()).await.map(drop)
}
