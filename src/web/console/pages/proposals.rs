//! Discounts that wait for the merchant's word, and the switch that pauses all strategy.

use std::collections::BTreeMap;

use actix_web::web::Query;
use clap::ValueEnum;
use faden_actors::Error;
use faden_actors::world::World;
use faden_bdi::id::IntentionId;
use faden_bdi::intention::{Reason, Status};
use faden_bdi::percept::MerchantDecision;
use faden_bdi::policy::Mode;
use futures_util::future::try_join_all;
use itertools::Itertools;
use maud::{Markup, html};
use serde::Deserialize;

use super::proposal::details;
use crate::explain::Explainer;
use crate::explain::forecast::signed;
use crate::explain::proposal::{Only, Selection, Sort, Waiting};
use crate::explain::strategy::state_of;
use crate::explain::words::{name_of, percent, say};
use crate::web::console::Page;
use crate::web::console::layout::{ROWS_A_PAGE, Section, View, product_link, search, see_other, why_link};
use crate::web::console::request::{ConsoleRequest, Submitted};

/// So few are shown with all their details.
const UNFOLDED: usize = 3;

/// The proposals on which the merchant has just given a word.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::web::console) struct Decided {
    decided: String,
}

pub(in crate::web::console) async fn list(
    request: ConsoleRequest,
    view: Query<View>,
    selection: Query<Selection>,
    just: Query<Decided>,
) -> Page {
    let (l, world) = (request.language, request.agent().world());
    let all = selection.of(&world, request.agent().policy());
    let (shown, decided) =
        (view.rows(&all), just.decided.split_whitespace().take(ROWS_A_PAGE).map_into().collect_vec());
    let trails = try_join_all(shown.iter().map(|(it, _)| request.agent().inspector.trail(&it.id))).await?;
    let (notices, waiting) = (notices(&request, &world, &decided).await?, world.strategy.proposals().count());
    let content = html! {
        .row.spread { h1 { (say!(l, "menu-proposals")) } (pause_switch(&request)) }
        @if waiting > UNFOLDED || all.len() < waiting { (controls(&request, &view, &selection)) }
        @if all.is_empty() {
            .card { p.empty {
                @if waiting > 0 { (say!(l, "proposals-no-match")) } @else {
                    (say!(l, "proposals-none")) " "
                    @match request.agent().policy().strategy.mode {
                        Mode::Auto => (say!(l, "proposals-auto")),
                        Mode::Propose => a href="/console/import" { (say!(l, "import")) },
                    }
                }
            } }
        } @else {
            form.card.proposals.just-decided[!decided.is_empty()] method="post" action=(request.with("page", view.page)) {
                (request.form_token())
                // Enter on a checkbox presses the first button.
                button disabled hidden {}
                @for (waiting, trail) in shown.iter().zip(&trails) {
                    @let blocked = trail.steps.first().map_or(&[][..], |step| &step.decision.blocked);
                    article {
                        (row(&request, &world, waiting, shown.len() > 1))
                        details open[all.len() <= UNFOLDED || decided.contains(&waiting.0.id)] {
                            summary { (say!(l, "proposal-details")) }
                            .stack {
                                (details(&request, &world, (waiting.0, &waiting.1), blocked))
                                a href=(why_link(&waiting.0.id, None)) { (say!(l, "why")) }
                            }
                        }
                    }
                }
                @if shown.len() > 1 {
                    .row.several {
                        label.check { input #all type="checkbox"; (say!(l, "proposals-all")) }
                        button name="approve" value="" { (say!(l, "proposals-approve")) }
                        button name="reject" value="" { (say!(l, "proposals-reject")) }
                    }
                }
            }
        }
        (request.pager(&view, all.len()))
        @if !notices.is_empty() { .notices role="status" { @for notice in notices { (notice) } } }
    };
    Ok(request.page(Section::Proposals, &say!(l, "menu-proposals"), content))
}

fn controls(request: &ConsoleRequest, view: &View, selection: &Selection) -> Markup {
    let l = request.language;
    let kept = html! {
        select name="only" aria-label=(say!(l, "proposals-only")) {
            @for only in Only::value_variants() {
                option value=(name_of(only)) selected[*only == selection.only] { (l.term("only", only)) }
            }
        }
        select name="sort" aria-label=(say!(l, "proposals-sort")) {
            @for sort in Sort::value_variants() {
                option value=(name_of(sort)) selected[*sort == selection.sort] { (l.term("sort", sort)) }
            }
        }
    };
    search(l, view, &say!(l, "proposals-hint"), kept)
}

fn row(request: &ConsoleRequest, world: &World, (proposal, terms): &Waiting, is_among_others: bool) -> Markup {
    let (l, plan, named) = (request.language, &proposal.plan, format!("{}:{}", proposal.id, terms.digest));
    let title = Explainer { language: l, beliefs: &world.beliefs }.discount(plan);
    let margin = terms.reduced_margin_percent.map_or_else(|| say!(l, "unknown"), percent);
    html! {
        .row {
            @if is_among_others { input type="checkbox" name=(named) value="chosen" aria-label=(title); }
            .grows {
                h2 {
                    a href=(product_link(&plan.product)) { (title) }
                    @if plan.is_trial { " " span.badge.warn { (say!(l, "proposal-trial")) } }
                }
                small {
                    (terms.reduced_price) " · " (say!(l, "margin")) " " (margin) " · "
                    (terms.threat.competitor) " " (terms.threat.theirs.value())
                }
            }
            @if let Some(forecast) = &plan.forecast {
                strong title=(say!(l, "proposal-gain")) { (signed(forecast.gain, terms.price.currency)) }
            }
            button.primary name="approve" value=(named) { (say!(l, "approve")) }
            button name="reject" value=(named) { (say!(l, "reject")) }
        }
    }
}

/// Each names its product and how it stands. Those that did not go as the merchant wished come first.
async fn notices(request: &ConsoleRequest, world: &World, decided: &[IntentionId]) -> Result<Vec<Markup>, Error> {
    let (l, mut notices) = (request.language, Vec::new());
    for id in decided {
        let intention = match request.agent().inspector.trail(id).await {
            Err(Error::NotFound(_)) => continue,
            trail => trail?.intention,
        };
        let what = Explainer { language: l, beliefs: &world.beliefs }.intention(&intention);
        let (is_followed, text) = match state_of(&intention) {
            (Status::Active, ..) => (true, say!(l, "decided-approved", what = what)),
            (_, Reason::Rejected, _) => (true, say!(l, "decided-rejected", what = what)),
            (Status::Proposed, ..) => (false, say!(l, "decided-changed", what = what)),
            (_, reason, _) => (false, say!(l, "decided-ended", what = what, reason = l.term("reason", &reason))),
        };
        let why = html! { a href=(why_link(id, None)) { (say!(l, "why")) } };
        notices.push((is_followed, html! { p.notice.good[is_followed].warn[!is_followed] { (text) " " (why) } }));
    }
    Ok(notices.into_iter().sorted_by_key(|(is_followed, _)| *is_followed).map(|(_, notice)| notice).collect())
}

/// A row's button names its proposal. An empty one stands for those that are ticked, which are the other fields.
pub(in crate::web::console) async fn decide(
    Submitted(request, mut fields): Submitted<BTreeMap<String, String>>,
    view: Query<View>,
) -> Page {
    let words = [("approve", MerchantDecision::Approve), ("reject", MerchantDecision::Reject)];
    let Some((pressed, decision)) = words.into_iter().find_map(|(name, it)| Some((fields.remove(name)?, it))) else {
        return Ok(see_other("/console/proposals"));
    };
    let chosen = if pressed.is_empty() { fields.into_keys().collect() } else { vec![pressed] };
    let chosen = chosen.iter().filter_map(|named| named.split_once(':')).take(ROWS_A_PAGE).collect_vec();
    for (id, terms) in &chosen {
        let (id, terms, agent) = (IntentionId::from(*id), Some((*terms).to_owned()), request.agent());
        let outcome = agent.approvals.decide(&id, None, decision, terms, request.author).await?;
        // With nothing more to decide, the story shows what came of it.
        if chosen.len() == 1 && outcome.is_followed && agent.world().strategy.proposals().next().is_none() {
            let notice = if decision == MerchantDecision::Approve { "approved" } else { "rejected" };
            return Ok(see_other(&format!("{}?notice={notice}", why_link(&id, None))));
        }
    }
    let back = request.with("decided", chosen.iter().map(|(id, _)| id).join(" "));
    let notice = if chosen.is_empty() { "&notice=none-chosen" } else { "" };
    Ok(see_other(&format!("{back}&page={}{notice}", view.page)))
}

pub(super) fn pause_switch(request: &ConsoleRequest) -> Markup {
    let l = request.language;
    if request.agent().world().beliefs.is_paused() {
        request.form("/console/pause", html! { button.primary name="switch" value="resume" { (say!(l, "resume")) } })
    } else {
        request.confirmed(&say!(l, "pause"), &say!(l, "pause-warning"), "/console/pause", ("switch", "pause"))
    }
}

#[derive(Deserialize)]
#[serde(tag = "switch", rename_all = "snake_case")]
pub(in crate::web::console) enum Switch {
    Pause,
    Resume,
}

pub(in crate::web::console) async fn pause(Submitted(request, switch): Submitted<Switch>) -> Page {
    let paused = matches!(switch, Switch::Pause);
    request.agent().approvals.pause(paused, request.author).await?;
    Ok(see_other(if paused { "/console" } else { "/console?notice=resumed" }))
}
