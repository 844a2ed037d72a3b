//! All strategy intentions, and any intention's "why".

use actix_web::web::{Path, Query};
use chrono::Utc;
use faden_actors::admin::approvals::Decided;
use faden_actors::code;
use faden_bdi::id::SessionId;
use faden_bdi::intention::{Kind, Status};
use faden_bdi::percept::MerchantDecision;
use faden_bdi::reconsider::strategy::{StrategyIntention, Terms};
use itertools::Itertools;
use maud::{Markup, html};
use serde::Deserialize;

use super::proposal::{details, figures};
use crate::explain::forecast::signed;
use crate::explain::strategy::{outcome_of, state_of};
use crate::explain::words::{Language, say};
use crate::explain::{Explainer, Step, Why, explain, session_of};
use crate::web::api::operator::intentions::{MAX_ENDED, Within};
use crate::web::console::layout::{Section, View, badge, product_link, see_other, time, why_link};
use crate::web::console::request::{ConsoleRequest, Submitted};
use crate::web::console::{Page, sheet};

const ENDED_LISTED: usize = 1000;

pub(in crate::web::console) async fn list(request: ConsoleRequest, view: Query<View>) -> Page {
    let (l, mut all) = (request.language, request.agent().inspector.strategy_intentions(ENDED_LISTED).await?);
    all.sort_by_key(|it| std::cmp::Reverse((state_of(it).0.is_open(), it.transitions().last().map(|last| last.at))));
    let content = html! {
        .row.spread {
            h1 { (say!(l, "menu-intentions")) }
            a.button href="/console/intentions.csv" { (say!(l, "csv")) }
        }
        .card {
            @if all.is_empty() { p.empty { (say!(l, "intentions-none")) } } @else { (table(&request, view.rows(&all))) }
            (request.pager(&view, all.len()))
        }
    };
    Ok(request.page(Section::Intentions, &say!(l, "menu-intentions"), content))
}

pub(super) fn table(request: &ConsoleRequest, intentions: &[StrategyIntention]) -> Markup {
    let (l, world) = (request.language, request.agent().world());
    let explainer = Explainer { language: l, beliefs: &world.beliefs };
    html! {
        table {
            tr { th { (say!(l, "intention")) } th { (say!(l, "status")) } th.wide.number { (say!(l, "since")) } }
            @for intention in intentions {
                @let (status, reason, _) = state_of(intention);
                tr {
                    td {
                        a href=(why_link(intention.id(), None)) { (explainer.intention(intention)) }
                        small {
                            (l.term("reason", &reason))
                            @if let Some(outcome) = outcome_of(intention) { " · " (signed(outcome.gain(), explainer.currency())) }
                        }
                    }
                    td { (badge(l, "status", &status)) }
                    td.wide.number.soft { @if let Some(last) = intention.transitions().last() { (time(last.at)) } }
                }
            }
        }
    }
}

pub(in crate::web::console) async fn csv(request: ConsoleRequest) -> Page {
    let intentions = request.agent().inspector.strategy_intentions(MAX_ENDED).await?;
    let world = request.agent().world();
    let explainer = Explainer { language: request.language, beliefs: &world.beliefs };
    let rows = intentions.iter().map(|intention| {
        let (status, reason, _) = state_of(intention);
        let (kind, subject, percent) = match intention {
            StrategyIntention::Steer(steer) => (steer.kind, &steer.subject, String::new()),
            StrategyIntention::Discount(it) => (it.kind, &it.subject, it.plan.percent.to_string()),
        };
        let [begun, changed] = [intention.transitions().first(), intention.transitions().last()]
            .map(|transition| transition.map(|it| sheet::time(it.at)).unwrap_or_default());
        let (id, title, grounds) =
            (intention.id().to_string(), explainer.title(intention.product()), explainer.grounds(intention));
        let outcome =
            outcome_of(intention).map(|it| [it.units, it.units_without, it.gross_profit, it.gross_profit_without]);
        let [units, without, profit, profit_without] =
            outcome.map(|it| it.map(|it| it.to_string())).unwrap_or_default();
        let (kind, subject, status, reason) = (code(&kind), subject.clone(), code(&status), code(&reason));
        [
            id,
            kind,
            subject,
            title,
            percent,
            status,
            reason,
            begun,
            changed,
            grounds,
            units,
            without,
            profit,
            profit_without,
        ]
    });
    let header = [
        "id",
        "kind",
        "subject",
        "title",
        "percent",
        "status",
        "reason",
        "begun_utc",
        "changed_utc",
        "grounds",
        "units",
        "units_without",
        "gross_profit",
        "gross_profit_without",
    ];
    sheet::download("intentions", request.language, header, rows)
}

pub(in crate::web::console) async fn why(
    request: ConsoleRequest,
    id: Path<String>,
    Query(within): Query<Within>,
) -> Page {
    let (l, world) = (request.language, request.agent().world());
    let why = explain(request.agent(), &id.as_str().into(), within.session, l).await?;
    let intentions = world.strategy.holder_of(&why.id).and_then(|holder| world.strategy.intentions_for(holder));
    let open_discount = intentions.and_then(|intentions| intentions.discounts().find(|discount| discount.id == why.id));
    let terms = open_discount.and_then(|it| Terms::of(it, &world.beliefs, Utc::now(), request.agent().policy()));
    let content = html! {
        .row.spread { h1 { (why.title) " " (badge(l, "status", &why.status)) } (controls(&request, &why, terms.as_ref())) }
        .card {
            @match open_discount.zip(terms.as_ref()) {
                Some((running, terms)) if running.is_active() => {
                    p.lead { (why.grounds) }
                    h3 { (say!(l, "proposal-now")) }
                    (figures(&request, &world, running, terms))
                }
                Some(proposal) => (details(&request, &world, proposal, &[])),
                None => p.lead { (why.grounds) },
            }
            .row.spread {
                @if let Some(id) = &why.product { a href=(product_link(id)) { (say!(l, "why-product")) } }
                @if let Some(id) = &why.session { a href={ "/console/sessions/" (id) } { (say!(l, "why-session")) } }
                code.soft { (why.id) }
            }
        }
        section.card {
            h2 { (say!(l, "why")) }
            ol.thread {
                @for step in &why.steps { li { (time(step.at)) (lines(l, step, why.session.as_ref())) } }
                li { p { (why.standing) } }
            }
        }
    };
    Ok(request.page(if why.session.is_some() { Section::Sessions } else { Section::Intentions }, &why.title, content))
}

fn controls(request: &ConsoleRequest, why: &Why, terms: Option<&Terms>) -> Markup {
    let (l, action) = (request.language, why_link(&why.id, why.session.as_ref()));
    let warning = if why.session.is_some() { say!(l, "end-purchase-warning") } else { say!(l, "end-warning") };
    match why.status {
        Status::Proposed if why.session.is_none() => request.form(
            &action,
            html! {
                input type="hidden" name="terms" value=[terms.map(|terms| &terms.digest)];
                button.primary name="ruling" value="approve" { (say!(l, "approve")) }
                button name="ruling" value="reject" { (say!(l, "reject")) }
            },
        ),
        _ if Kind::Handover.has(&why.id) => html! { a.button href="/console/inbox" { (say!(l, "menu-inbox")) } },
        status if status.is_open() => request.confirmed(&say!(l, "end"), &warning, &action, ("ruling", "end")),
        _ => html! {},
    }
}

fn lines(l: Language, step: &Step, session: Option<&SessionId>) -> Markup {
    html! {
        dl.pairs {
            @for (stage, lines) in &step.lines.iter().chunk_by(|line| line.stage) {
                dt { (l.term("stage", &stage)) }
                @for line in lines {
                    dd {
                        (line.text)
                        @if let Some(id) = &line.see { " " a href=(why_link(id, session)) { (say!(l, "why")) } }
                    }
                }
            }
        }
    }
}

#[derive(Deserialize)]
pub(in crate::web::console) struct Word {
    #[serde(rename = "ruling")]
    decision: MerchantDecision,
    terms: Option<String>,
}

pub(in crate::web::console) async fn rule(
    Submitted(request, word): Submitted<Word>,
    id: Path<String>,
    Query(within): Query<Within>,
) -> Page {
    let id = id.as_str().into();
    let session = session_of(request.agent(), &id, within.session).await?;
    let Decided { is_followed, status, .. } =
        request.agent().approvals.decide(&id, session.as_ref(), word.decision, word.terms, request.author).await?;
    let notice = match word.decision {
        _ if status == Status::Proposed => "changed",
        _ if !is_followed => "overtaken",
        MerchantDecision::Approve => "approved",
        MerchantDecision::Reject => "rejected",
        MerchantDecision::End | MerchantDecision::SwitchedOff => "ended",
    };
    let page = why_link(&id, session.as_ref());
    Ok(see_other(&format!("{page}{}notice={notice}", if page.contains('?') { '&' } else { '?' })))
}
