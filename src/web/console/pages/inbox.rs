//! Shoppers' requests, for staff to deal with and close.

use actix_web::web::Query;
use faden_actors::admin::inbox::Closing;
use maud::{Markup, html};
use serde::Deserialize;

use crate::explain::request::Item;
use crate::explain::words::say;
use crate::web::console::Page;
use crate::web::console::layout::{Section, View, badge, see_other, session_link, time, why_link};
use crate::web::console::request::{ConsoleRequest, Submitted};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::web::console) struct Tab {
    ended: bool,
}

pub(in crate::web::console) async fn list(request: ConsoleRequest, view: Query<View>, tab: Query<Tab>) -> Page {
    let (l, agent) = (request.language, request.agent());
    let all = if tab.ended { agent.inbox.ended().await? } else { agent.inbox.open().await? };
    let content = html! {
        .row.spread {
            h1 { (say!(l, "menu-inbox")) }
            .tabs {
                a href="/console/inbox" aria-current=[(!tab.ended).then_some("page")] { (say!(l, "inbox-open")) }
                a href="/console/inbox?ended=true" aria-current=[tab.ended.then_some("page")] { (say!(l, "inbox-ended")) }
            }
        }
        @if request.site.settings.handover.ways().is_empty() { p.notice.warn { (say!(l, "inbox-untold")) } }
        @if all.is_empty() { .card { p.empty { (say!(l, "inbox-none")) } } }
        @for held in view.rows(&all) { (card(&request, &Item::of(held, agent, l))) }
        (request.pager(&view, all.len()))
    };
    Ok(request.page(Section::Inbox, &say!(l, "menu-inbox"), content))
}

fn card(request: &ConsoleRequest, item: &Item) -> Markup {
    let l = request.language;
    html! {
        article.card id=(item.id) {
            .row.spread {
                h2 { (l.term("matter", &item.matter)) @if !item.status.is_open() { " " (badge(l, "status", &item.status)) } }
                small {
                    @if let Some(id) = &item.customer { (say!(l, "customer")) " " (id) } @else { (say!(l, "guest")) }
                    " · " (item.locale) " · " (time(item.opened_at))
                }
            }
            @for message in &item.messages { p.bubble { (message) } }
            dl.pairs {
                dt { (say!(l, "request-contact")) }
                dd { @if let Some(contact) = &item.contact { strong { (contact) } } @else { (say!(l, "request-no-contact")) } }
                @if let Some(order) = &item.order_note { dt { (say!(l, "request-attached")) } dd { (order) } }
                dt { (say!(l, "request-visit")) } dd { (item.visit_note) }
                @if item.status.is_open() { dt { (say!(l, "inbox-until")) } dd { (time(item.deadline)) } }
                @else { dt { (say!(l, "reason")) } dd { (l.term("reason", &item.reason)) } }
            }
            .row {
                @if item.status.is_open() {
                    (request.form("/console/inbox", html! {
                        input type="hidden" name="session" value=(item.session);
                        input type="hidden" name="revision" value=(item.revision);
                        button.primary name="id" value=(item.id) { (say!(l, "inbox-close")) }
                    }))
                }
                a href=(session_link(&item.session)) { (say!(l, "why-session")) }
                a href=(why_link(&item.id, Some(&item.session))) { (say!(l, "why")) }
                code.soft { (item.id) }
            }
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::web::console) struct Done {
    id: String,
    session: String,
    revision: String,
}

pub(in crate::web::console) async fn close(
    Submitted(request, Done { id, session, revision }): Submitted<Done>,
) -> Page {
    let inbox = &request.agent().inbox;
    let notice = match inbox.close(&id.into(), &session.into(), revision.parse().ok(), request.author).await? {
        Closing::Closed => "closed",
        Closing::Changed => "added-to",
        Closing::Ended(_) => "had-ended",
    };
    Ok(see_other(&format!("/console/inbox?notice={notice}")))
}
