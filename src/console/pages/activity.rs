//! The dead letters, and what operators have done.

use std::time::Duration;

use faden_actors::actions::{Channel, Deed};
use faden_actors::store::EntryId;
use maud::html;
use serde::Deserialize;

use crate::console::Page;
use crate::console::parts::{ROWS_A_PAGE, Section, see_other, time, why_link};
use crate::console::visit::{Submitted, Visit};
use crate::console::words::say;

const ACTIONS_LISTED: usize = 200;
const EVENT_CHARS: usize = 2000;
const PATIENCE: Duration = Duration::from_secs(3);

pub(in crate::console) async fn show(visit: Visit) -> Page {
    let (l, agent) = (visit.language, visit.agent());
    let (letters, actions) = (agent.queue().dead_letters(ROWS_A_PAGE).await?, agent.actions(ACTIONS_LISTED).await?);
    let content = html! {
        h1 { (say!(l, "menu-activity")) }
        section.card {
            h2 { (say!(l, "dead-letters")) }
            @if letters.is_empty() { p.empty { (say!(l, "dead-letters-none")) } } @else {
                @for letter in &letters {
                    .row.letter {
                        div {
                            span lang="en" { (letter.cause) }
                            details {
                                summary { (time(letter.at)) }
                                pre { (letter.event.chars().take(EVENT_CHARS).collect::<String>()) }
                            }
                        }
                        (visit.form("/console/retry", html! {
                            button name="id" value=(letter.id) { (say!(l, "retry")) }
                        }))
                    }
                }
            }
        }
        section.card {
            h2 { (say!(l, "actions")) }
            table {
                tr { th { (say!(l, "action")) } th.wide { (say!(l, "action-via")) } th.number { (say!(l, "action-at")) } }
                @for action in &actions {
                    tr {
                        td {
                            (l.term("deed", &action.action))
                            @match (action.action, &action.subject) {
                                (Deed::Approve | Deed::Reject | Deed::End, Some(id)) => {
                                    small { a href=(why_link(&id.as_str().into(), None)) { (id) } }
                                }
                                (Deed::ImportPrices, Some(count)) => small { (say!(l, "action-prices", count = count)) },
                                (_, Some(subject)) => small { (subject) },
                                (_, None) => {}
                            }
                        }
                        td.wide { (l.term("via", &action.via)) }
                        td.number.soft { (time(action.at)) }
                    }
                }
            }
        }
    };
    Ok(visit.page(Section::Activity, &say!(l, "menu-activity"), content))
}

#[derive(Deserialize)]
pub(in crate::console) struct Letter {
    id: EntryId,
}

pub(in crate::console) async fn retry(Submitted(visit, letter): Submitted<Letter>) -> Page {
    let place = visit.agent().retry(letter.id, Channel::Console).await?;
    visit.agent().settled(place, PATIENCE).await;
    Ok(see_other("/console/activity?notice=retried"))
}
