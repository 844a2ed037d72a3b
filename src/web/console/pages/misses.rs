//! The turns that failed, grouped and by frequency.

use std::cmp::Reverse;

use actix_web::web::Query;
use faden_actors::admin::conversations::Miss;
use faden_actors::admin::teaching::Taught;
use faden_actors::code;
use faden_actors::session::digest::{Failure, FailureKind};
use faden_bdi::need::Unmet;
use faden_text::language::faq::Keyword;
use faden_text::language::token::words;
use faden_text::language::{Language, Languages};
use itertools::Itertools;
use maud::html;

use super::sessions::heading;
use crate::explain::Explainer;
use crate::explain::words::say;
use crate::web::console::layout::{Section, View, link, session_link, time};
use crate::web::console::request::ConsoleRequest;
use crate::web::console::{Page, sheet};

/// Equal for failures that one lesson would mend.
fn group_of(failure: &Failure, languages: &Languages) -> (bool, String, String) {
    let about = words(if failure.sought.is_empty() { &failure.message } else { &failure.sought });
    let language = languages.for_locale(&failure.language);
    let stems = || {
        about
            .iter()
            .filter(|word| word.starts_with(char::is_alphanumeric))
            .map(|word| language.stem(word))
            .sorted()
            .join(" ")
    };
    // A word that the shop lacks is not found in a sentence and not understood by itself.
    let unmet = failure.unmet.iter().filter(|unmet| **unmet != Unmet::Kind).collect_vec();
    let is_rated = failure.kind == FailureKind::ThumbsDown;
    (is_rated, failure.topic.clone().unwrap_or_else(stems), serde_json::json!(unmet).to_string())
}

fn is_taught(failure: &Failure, taught: &Taught, language: &Language) -> bool {
    let said = words(&failure.message);
    let stems = said.iter().map(|word| language.stem(word)).collect_vec();
    failure.topic.as_ref().is_some_and(|topic| taught.answers.covers(topic))
        || taught.answers.by_keyword(&said, language).is_some()
        || taught.synonyms.iter().flatten().any(|word| Keyword::from(word.clone()).is_among(&stems, language))
}

pub(in crate::web::console) async fn list(request: ConsoleRequest, view: Query<View>) -> Page {
    let (l, agent, world) = (request.language, request.agent(), request.agent().world());
    let (all, taught) = (agent.sessions.misses(usize::MAX).await?, agent.teaching.taught().await?);
    let (explainer, languages) = (Explainer { language: l, beliefs: &world.beliefs }, agent.languages());
    let groups = all.iter().into_group_map_by(|miss| group_of(&miss.failure, languages)).into_values();
    let groups = groups.sorted_by_key(|same| Reverse((same.len(), same[0].failure.at))).collect_vec();
    let content = html! {
        (heading(l, "/console/misses"))
        .card {
            .row.spread {
                p.soft { (say!(l, "misses-about")) }
                a.button href="/console/misses.csv" { (say!(l, "csv")) }
            }
            @if all.is_empty() { p.empty { (say!(l, "misses-none")) } } @else {
                table {
                    tr {
                        th { (say!(l, "misses-sought")) } th { (say!(l, "misses-latest")) }
                        th.number { (say!(l, "misses-times")) }
                    }
                    @for same in view.rows(&groups) {
                        @let Miss { session, failure } = same[0];
                        @let row = [("session", session.as_str()), ("at", &failure.at.timestamp_micros().to_string())];
                        tr {
                            td {
                                @if let Some(topic) = &failure.topic { (l.term("topic", topic)) } @else { (failure.sought) }
                                small {
                                    (l.term("failure", &failure.kind))
                                    @if !failure.unmet.is_empty() { ": " (explainer.unmet(&failure.unmet)) }
                                }
                                a href=(link("/console/teach", &row)) { (say!(l, "teach")) " …" }
                                @if is_taught(failure, &taught, languages.for_locale(&failure.language)) {
                                    " " span.badge.good { (say!(l, "misses-taught")) }
                                }
                            }
                            td { a href=(session_link(session)) { (failure.message) } small { (time(failure.at)) } }
                            td.number { (same.len()) }
                        }
                    }
                }
            }
            (request.pager(&view, groups.len()))
        }
    };
    Ok(request.page(Section::Sessions, &say!(l, "misses"), content))
}

pub(in crate::web::console) async fn csv(request: ConsoleRequest) -> Page {
    let (world, all) = (request.agent().world(), request.agent().sessions.misses(usize::MAX).await?);
    let explainer = Explainer { language: request.language, beliefs: &world.beliefs };
    let rows = all.into_iter().map(|Miss { failure, .. }| {
        let [sought, message] = [failure.sought, failure.message].map(sheet::text);
        [sheet::time(failure.at), sought, explainer.unmet(&failure.unmet), message, code(&failure.kind), failure.reply]
    });
    sheet::download("searches", request.language, ["at_utc", "sought", "unmet", "message", "kind", "reply"], rows)
}
