//! The frame around every page, and the pieces that several pages use.

use actix_web::HttpResponse;
use actix_web::http::{Method, StatusCode, header};
use faden_actors::admin::audit::Author;
use faden_bdi::belief::product::{Product, Variant};
use faden_bdi::id::{IntentionId, ProductId, SessionId};
use faden_bdi::time::Time;
use itertools::Itertools;
use maud::{DOCTYPE, Markup, html};
use serde::{Deserialize, Serialize};
use url::form_urlencoded;

use super::request::{ConsoleRequest, path_of};
use crate::explain::words::{Language, name_of, say, utc};

pub(super) const ROWS_A_PAGE: usize = 50;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Section {
    Overview,
    Inbox,
    Proposals,
    Intentions,
    Products,
    Sessions,
    Import,
    Privacy,
    Activity,
}

const MENU: [(Section, &str); 9] = [
    (Section::Overview, "/console"),
    (Section::Inbox, "/console/inbox"),
    (Section::Proposals, "/console/proposals"),
    (Section::Intentions, "/console/intentions"),
    (Section::Products, "/console/products"),
    (Section::Sessions, "/console/sessions"),
    (Section::Import, "/console/import"),
    (Section::Privacy, "/console/privacy"),
    (Section::Activity, "/console/activity"),
];

/// What a list shows. Each page uses the fields that it has.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct View {
    pub id: String,
    pub q: String,
    pub page: usize,
    pub days: Option<u16>,
}

impl View {
    pub fn days(&self) -> u16 {
        self.days.unwrap_or(30).clamp(2, 730)
    }

    pub fn rows<'a, T>(&self, all: &'a [T]) -> &'a [T] {
        all.chunks(ROWS_A_PAGE).nth(self.page_among(all.len())).unwrap_or_default()
    }

    /// A page past the end is the last one.
    fn page_among(&self, rows: usize) -> usize {
        self.page.min(rows.saturating_sub(1) / ROWS_A_PAGE)
    }
}

pub(super) fn link(path: &str, query: &[(&str, &str)]) -> String {
    match form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish() {
        query if query.is_empty() => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

pub(super) fn product_link(id: &ProductId) -> String {
    link("/console/product", &[("id", id.as_str())])
}

/// The id is one that faden has made, and needs no escaping.
pub(super) fn why_link(id: &IntentionId, session: Option<&SessionId>) -> String {
    link(&format!("/console/intentions/{id}"), session.map(|session| ("session", session.as_str())).as_slice())
}

pub(super) fn see_other(to: &str) -> HttpResponse {
    HttpResponse::SeeOther().insert_header((header::LOCATION, to)).finish()
}

pub(super) fn document(status: StatusCode, language: Language, title: &str, body: Markup) -> HttpResponse {
    let page = html! {
        (DOCTYPE)
        html lang=(language.code()) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · faden" }
                link rel="icon" href="/console/icon.svg";
                link rel="stylesheet" href="/console/console.css";
                script type="module" src="/console/console.js" {}
            }
            body { (body) }
        }
    };
    HttpResponse::build(status).content_type("text/html; charset=utf-8").body(page.into_string())
}

pub(super) fn brand() -> Markup {
    html! { a.brand href="/console" { img src="/console/icon.svg" alt="" width="26" height="26"; "faden" } }
}

pub(super) fn language_link(language: Language, here: &str) -> Markup {
    let (other, name) = if language == Language::De { ("en", "English") } else { ("de", "Deutsch") };
    html! { a.soft href=(link("/console/language", &[("language", other), ("to", here)])) lang=(other) { (name) } }
}

pub(super) fn time(at: Time) -> Markup {
    html! { time datetime=(at.to_rfc3339()) { (utc(at)) } }
}

/// A status or state, in the tone that the style sheet gives its name.
pub(super) fn badge(language: Language, family: &str, variant: &impl Serialize) -> Markup {
    html! { span.badge.(name_of(variant)) { (language.term(family, variant)) } }
}

pub(super) fn session_link(id: &SessionId) -> String {
    format!("/console/sessions/{id}")
}

/// `kept` are the hidden fields that go with it.
pub(super) fn search(language: Language, view: &View, hint: &str, kept: Markup) -> Markup {
    html! {
        form.row role="search" {
            input type="search" name="q" value=(view.q) placeholder=(hint) aria-label=(hint);
            (kept)
            button { (say!(language, "search")) }
        }
    }
}

pub(super) fn variant_name(product: &Product, variant: &Variant) -> String {
    let varies = |axis: &String, value| product.variants().iter().any(|other| other.options().get(axis) != Some(value));
    let name = variant.options().iter().filter(|(axis, value)| varies(axis, *value)).map(|(_, value)| value).join(", ");
    if name.is_empty() { variant.sku().to_string() } else { name }
}

impl ConsoleRequest {
    pub fn page(&self, section: Section, title: &str, content: Markup) -> HttpResponse {
        document(StatusCode::OK, self.language, title, self.frame(Some(section), content))
    }

    pub fn frame(&self, section: Option<Section>, content: Markup) -> Markup {
        let (l, world) = (self.language, self.agent().world());
        let waiting = world.strategy.proposals().count();
        let notice = self.parameter("notice").and_then(|code| l.find(&format!("notice-{code}"), &[]));
        // The answer to a form has no address of its own.
        let home = MENU.iter().find(|(item, _)| Some(*item) == section).map_or("/console", |(_, path)| path);
        let here = if self.http.method() == Method::GET { path_of(&self.http) } else { home };
        html! {
            header {
                (brand())
                nav {
                    @for (item, path) in MENU {
                        a href=(path) aria-current=[(Some(item) == section).then_some("page")] {
                            (l.term("menu", &item))
                            @if item == Section::Inbox && self.open_requests > 0 { span.count { (self.open_requests) } }
                            @if item == Section::Proposals && waiting > 0 { span.count { (waiting) } }
                        }
                    }
                }
                .account {
                    (language_link(l, here))
                    @if self.author == Author::Console {
                        (self.form("/console/logout", html! { button.plain { (say!(l, "logout")) } }))
                    }
                }
            }
            main {
                @if let Some(notice) = notice { p.notice role="status" { (notice) } }
                @if world.beliefs.is_paused() { p.notice.warn { (say!(l, "paused")) } }
                (content)
            }
        }
    }

    fn parameter(&self, name: &str) -> Option<String> {
        let mut pairs = form_urlencoded::parse(self.http.query_string().as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    /// This page with one parameter changed. A list then starts at its top.
    pub fn with(&self, name: &str, value: impl ToString) -> String {
        let pairs = form_urlencoded::parse(self.http.query_string().as_bytes()).collect_vec();
        let kept = pairs
            .iter()
            .filter(|(key, _)| ![name, "notice", "decided", "page"].contains(&key.as_ref()))
            .map(|(key, value)| (&**key, &**value));
        link(self.http.path(), &kept.chain([(name, value.to_string().as_str())]).collect_vec())
    }

    pub fn form_token(&self) -> Markup {
        html! { input type="hidden" name="form_token" value=(self.login.form_token); }
    }

    pub fn form(&self, action: &str, fields: Markup) -> Markup {
        html! { form.row method="post" action=(action) { (self.form_token()) (fields) } }
    }

    /// A button that says what it would do before it does it.
    pub fn confirmed(&self, label: &str, warning: &str, action: &str, field: (&str, &str)) -> Markup {
        html! {
            details.confirm {
                summary.button { (label) " …" }
                form.card method="post" action=(action) {
                    (self.form_token())
                    p { (warning) }
                    button.danger name=(field.0) value=(field.1) { (label) }
                }
            }
        }
    }

    pub fn periods(&self, view: &View) -> Markup {
        html! {
            .tabs {
                @for days in [7, 30, 90] {
                    a href=(self.with("days", days)) aria-current=[(days == view.days()).then_some("true")] {
                        (say!(self.language, "days", count = days))
                    }
                }
            }
        }
    }

    pub fn pager(&self, view: &View, rows: usize) -> Markup {
        let (l, page) = (self.language, view.page_among(rows));
        let pages = rows.div_ceil(ROWS_A_PAGE);
        html! {
            @if pages > 1 {
                .row.spread {
                    span.soft { (say!(l, "page", page = page + 1, pages = pages)) }
                    .row {
                        @if page > 0 { a.button href=(self.with("page", page - 1)) { (say!(l, "page-back")) } }
                        @if page + 1 < pages { a.button href=(self.with("page", page + 1)) { (say!(l, "page-on")) } }
                    }
                }
            }
        }
    }
}
