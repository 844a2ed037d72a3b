//! Conversations, turn by turn.

use actix_web::web::{Path, Query};
use faden_actors::admin::conversations::{Conversation, Filter};
use faden_actors::admin::sessions::{Moment, State};
use faden_actors::code;
use faden_actors::session::Session;
use faden_bdi::belief::session::SessionBeliefs;
use faden_bdi::id::{IntentionId, SessionId};
use faden_bdi::percept::SessionEvent;
use itertools::Itertools;
use maud::{Markup, html};
use serde::Deserialize;

use crate::explain::Explainer;
use crate::explain::words::{Language, say};
use crate::web::console::Page;
use crate::web::console::layout::{Section, View, badge, link, product_link, search, session_link, time, why_link};
use crate::web::console::request::ConsoleRequest;

const VIEWS_SHOWN: usize = 5;
const OPENING_CHARS: usize = 120;

pub(super) fn heading(l: Language, here: &str) -> Markup {
    let tabs = [
        ("/console/sessions", say!(l, "sessions-latest")),
        ("/console/misses", say!(l, "misses")),
        ("/console/teach", say!(l, "teach")),
    ];
    html! {
        .row.spread {
            h1 { (say!(l, "menu-sessions")) }
            .tabs { @for (path, name) in tabs { a href=(path) aria-current=[(path == here).then_some("page")] { (name) } } }
        }
    }
}

fn note(session: &Session) -> Option<&String> {
    session.state.beliefs.summary()?.note.as_ref()
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::web::console) struct Chosen {
    filter: Filter,
}

pub(in crate::web::console) async fn list(request: ConsoleRequest, view: Query<View>, chosen: Query<Chosen>) -> Page {
    let (l, sessions) = (request.language, &request.agent().sessions);
    let all = sessions.find(view.q.trim(), chosen.filter).await?;
    let rows = sessions.conversations(view.rows(&all)).await?;
    let content = html! {
        (heading(l, "/console/sessions"))
        .card {
            (search(l, &view, &say!(l, "sessions-hint"), html! { input type="hidden" name="filter" value=(code(&chosen.filter)); }))
            .row.spread {
                .tabs {
                    @for filter in Filter::ALL {
                        a href=(request.with("filter", code(&filter))) aria-current=[(filter == chosen.filter).then_some("true")] {
                            (l.term("filter", &filter))
                        }
                    }
                }
                small { (say!(l, "sessions-count", count = all.len())) }
            }
            @if rows.is_empty() { p.empty { (say!(l, "sessions-none")) } } @else {
                table {
                    tr {
                        th { (say!(l, "session")) } th { (say!(l, "menu-intentions")) }
                        th.number.wide { (say!(l, "messages")) }
                    }
                    @for conversation in &rows { (row(l, conversation)) }
                }
            }
            (request.pager(&view, all.len()))
        }
    };
    Ok(request.page(Section::Sessions, &say!(l, "menu-sessions"), content))
}

fn row(l: Language, Conversation { id, last_message_at, session, digest }: &Conversation) -> Markup {
    let agenda = &session.state.agenda;
    html! {
        tr {
            td {
                a href=(session_link(id)) { (time(*last_message_at)) }
                small { @if let Some(customer) = session.owner() { (customer) } @else { (say!(l, "guest")) } }
            }
            td {
                @if let Some(request) = agenda.requests().last() {
                    div { strong { (l.term("matter", &request.plan.matter)) } " " (badge(l, "status", &request.status())) }
                }
                @for purchase in agenda.intentions().iter().rev().take(3) {
                    div { (purchase.subject) " " (badge(l, "status", &purchase.status())) }
                }
                @if let Some(first) = digest.messages.first() { small { (format!("{first:.OPENING_CHARS$}")) } }
            }
            td.number.wide { (session.state.beliefs.turn_count()) }
        }
    }
}

pub(in crate::web::console) async fn show(request: ConsoleRequest, id: Path<String>) -> Page {
    let (l, world, id) = (request.language, request.agent().world(), SessionId::from(id.as_str()));
    let (session, moments) =
        (request.agent().sessions.record(&id).await?, request.agent().sessions.moments(&id).await?);
    let explainer = Explainer { language: l, beliefs: &world.beliefs };
    let rights = link("/console/privacy", &[("id", session.owner().map_or(id.as_str(), |customer| customer.as_str()))]);
    let content = html! {
        .row.spread {
            .stack.tight {
                h1 { (say!(l, "session")) " " (time(session.opened_at)) }
                p.soft {
                    @if let Some(customer) = &session.customer { (say!(l, "customer")) " " (customer) } @else { (say!(l, "guest")) }
                    " · " (session.locale) " · " code { (id) }
                }
            }
            a.button href=(rights) { (say!(l, "session-rights")) }
        }
        @if let Some(note) = note(&session) {
            p.notice { strong { (say!(l, "session-note")) } " " (note) }
        }
        .card {
            @if moments.is_empty() { p.empty { (say!(l, "session-silent")) } }
            @for (earlier, moment) in [None].into_iter().chain(moments.iter().map(|it| it.state.as_ref())).zip(&moments) {
                .columns.turn { (exchange(explainer, moment)) (state(explainer, &id, moment, earlier)) }
            }
        }
    };
    Ok(request.page(Section::Sessions, &say!(l, "session"), content))
}

fn exchange(explainer: Explainer, moment: &Moment) -> Markup {
    html! {
        .stack {
            small { (time(moment.at)) }
            @match (moment.message(), moment.entry.steps.first()) {
                (Some(text), _) => p.bubble.shopper { (text) },
                (None, Some(step)) => p.soft { (explainer.session_event(&step.percept.content)) },
                (None, None) => {},
            }
            @if moment.entry.quarantined.is_some() { p.notice.bad { (say!(explainer.language, "quarantined")) } }
            @if let Some(answer) = &moment.entry.answer {
                p.bubble { (answer.reply.text) }
                @if !answer.reply.products.is_empty() {
                    ul.chips { @for card in &answer.reply.products { li { a href=(product_link(&card.id)) { (card.title) } } } }
                }
            }
        }
    }
}

fn believed(explainer: Explainer, beliefs: &SessionBeliefs) -> [(String, String); 4] {
    let (l, views) = (explainer.language, beliefs.views().latest_first().iter().take(VIEWS_SHOWN));
    [
        (say!(l, "mind-wish"), beliefs.wish().map(|wish| explainer.need(wish.value())).unwrap_or_default()),
        (say!(l, "mind-sizes"), beliefs.sizes().join(", ")),
        (say!(l, "mind-viewed"), views.map(|view| explainer.title(view.value())).join(", ")),
        (say!(l, "mind-cart"), explainer.cart(beliefs.cart())),
    ]
}

/// What is as it was `earlier` is shown faintly.
fn state(explainer: Explainer, session: &SessionId, moment: &Moment, earlier: Option<&State>) -> Markup {
    let l = explainer.language;
    let acts = moment.entry.steps.iter().find_map(|step| match &step.percept.content {
        SessionEvent::Message { acts, .. } => Some(explainer.acts(acts)),
        _ => None,
    });
    let earlier = earlier.map(|state| believed(explainer, &state.beliefs));
    let has_moved = |id: &IntentionId| {
        moment.entry.steps.iter().flat_map(|step| &step.decision.status_changes).any(|change| change.intention == *id)
    };
    html! {
        dl.pairs {
            @if let Some(acts) = acts { dt { (say!(l, "mind-understood")) } dd { (acts) } }
            @if let Some(State { beliefs, intentions }) = &moment.state {
                @for pair in believed(explainer, beliefs).iter().filter(|(_, text)| !text.is_empty()) {
                    dt { (pair.0) }
                    dd.soft[earlier.as_ref().is_some_and(|earlier| earlier.contains(pair))] { (pair.1) }
                }
                @let shown = intentions.iter().filter(|it| it.status.is_open() || has_moved(&it.id)).collect_vec();
                @if !shown.is_empty() { dt { (say!(l, "menu-intentions")) } }
                @for intention in shown {
                    dd {
                        a href=(why_link(&intention.id, Some(session))) { (explainer.session_intention(&intention.id, &intention.subject)) } " "
                        (badge(l, "status", &intention.status))
                        @if has_moved(&intention.id) { br; small { (l.term("reason", &intention.reason)) } }
                    }
                }
            }
        }
    }
}
