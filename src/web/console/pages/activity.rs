//! The dead letters, and what operators have done.

use std::time::Duration;

use actix_web::HttpResponse;
use actix_web::web::Query;
use faden_actors::admin::audit::ActionKind;
use faden_actors::ports::store::EntryId;
use faden_actors::queue::dead_letters::DeadLetter;
use faden_actors::store::keys;
use itertools::Itertools;
use maud::{Markup, html};
use serde::Deserialize;

use crate::explain::words::say;
use crate::web::console::Page;
use crate::web::console::layout::{ROWS_A_PAGE, Section, see_other, time, why_link};
use crate::web::console::request::{ConsoleRequest, Submitted};

const ACTIONS_LISTED: usize = 200;
const EVENT_CHARS: usize = 2000;
const PATIENCE: Duration = Duration::from_secs(3);

/// Dead letters come and go, so a page starts at one of them and not at a number.
#[derive(Deserialize)]
pub(in crate::web::console) struct Start {
    from: Option<EntryId>,
}

pub(in crate::web::console) async fn show(request: ConsoleRequest, Query(Start { from }): Query<Start>) -> Page {
    let (l, agent) = (request.language, request.agent());
    let mut letters = agent.queue().dead_letters(from.unwrap_or(EntryId::MAX), ROWS_A_PAGE + 1).await?;
    let older = letters.split_off(letters.len().min(ROWS_A_PAGE)).pop();
    let (count, actions) =
        (agent.store().length(keys::DEAD_LETTERS).await?, agent.audit.actions(ACTIONS_LISTED).await?);
    let content = html! {
        h1 { (say!(l, "menu-activity")) }
        section.card {
            .row.spread { h2 { (say!(l, "dead-letters")) } @if count > 0 { small { (say!(l, "dead-letters-count", count = count)) } } }
            @if count == 0 { p.empty { (say!(l, "dead-letters-none")) } }
            @for letter in &letters { (row(&request, letter, from)) }
            @if from.is_some() || older.is_some() {
                .row {
                    @if from.is_some() { a.button href="/console/activity" { (say!(l, "dead-letters-latest")) } }
                    @if let Some(older) = older { a.button href=(request.with("from", older.id)) { (say!(l, "dead-letters-older")) } }
                }
            }
        }
        section.card {
            .row.spread { h2 { (say!(l, "actions")) } small { (say!(l, "actions-latest", limit = ACTIONS_LISTED)) } }
            table {
                tr { th { (say!(l, "action")) } th.wide { (say!(l, "action-via")) } th.number { (say!(l, "action-at")) } }
                @for action in &actions {
                    tr {
                        td {
                            (l.term("action", &action.action))
                            @match (action.action, &action.subject) {
                                (ActionKind::Approve | ActionKind::Reject | ActionKind::End, Some(id)) => {
                                    small { a href=(why_link(&id.as_str().into(), None)) { (id) } }
                                }
                                (ActionKind::ImportPrices, Some(count)) => small { (say!(l, "action-prices", count = count)) },
                                (_, Some(subject)) => small { (subject) },
                                (_, None) => {}
                            }
                            @if let Some(id) = &action.user {
                                small { (request.site.settings.shopware.admin_users.name_of(id).unwrap_or(id)) }
                            }
                        }
                        td.wide { (l.term("via", &action.via)) }
                        td.number.soft { (time(action.at)) }
                    }
                }
            }
        }
    };
    Ok(request.page(Section::Activity, &say!(l, "menu-activity"), content))
}

fn row(request: &ConsoleRequest, letter: &DeadLetter, from: Option<EntryId>) -> Markup {
    let (l, name) =
        (request.language, [&letter.source, &letter.kind, &letter.subject].into_iter().flatten().join(" · "));
    html! {
        .row.letter {
            div {
                strong { @if name.is_empty() { (say!(l, "dead-letters-unnamed")) } @else { (name) } }
                p lang="en" { (letter.cause) }
                details {
                    summary { (time(letter.at)) }
                    pre { (letter.event.chars().take(EVENT_CHARS).collect::<String>()) }
                }
            }
            (request.form("/console/retry", html! {
                @if let Some(from) = from { input type="hidden" name="from" value=(from); }
                button name="id" value=(letter.id) { (say!(l, "retry")) }
                button.danger name="id" value=(letter.id) formaction="/console/discard" { (say!(l, "discard")) }
            }))
        }
    }
}

#[derive(Deserialize)]
pub(in crate::web::console) struct Letter {
    id: EntryId,
    from: Option<EntryId>,
}

impl Letter {
    fn back(&self, notice: &str) -> HttpResponse {
        let from = self.from.map(|from| format!("&from={from}")).unwrap_or_default();
        see_other(&format!("/console/activity?notice={notice}{from}"))
    }
}

pub(in crate::web::console) async fn retry(Submitted(request, letter): Submitted<Letter>) -> Page {
    let place = request.agent().approvals.retry(letter.id, request.author).await?;
    request.agent().settled(place, PATIENCE).await;
    Ok(letter.back("retried"))
}

pub(in crate::web::console) async fn discard(Submitted(request, letter): Submitted<Letter>) -> Page {
    request.agent().approvals.discard(letter.id, request.author).await?;
    Ok(letter.back("discarded"))
}
