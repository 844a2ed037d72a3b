//! Teaching an answer or a synonym, trying it, and taking it into the settings' files.

use actix_web::HttpResponse;
use actix_web::http::header::ContentDisposition;
use actix_web::web::Query;
use faden_actors::Error;
use faden_actors::admin::audit::ActionKind;
use faden_actors::admin::teaching::Taught;
use faden_text::language::Faq;
use faden_text::language::faq::{Entry, Keyword, TOPICS};
use faden_text::language::token::words;
use itertools::Itertools;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::sessions::heading;
use crate::explain::words::say;
use crate::web::console::Page;
use crate::web::console::layout::{Section, product_link, see_other};
use crate::web::console::request::{ConsoleRequest, Submitted};

const MAX_ANSWER_CHARS: usize = 1000;
const MAX_PHRASE_CHARS: usize = 100;
/// Of answers and synonyms together. Each message is held against all keywords.
const MAX_ENTRIES: usize = 1000;

/// All of the page's fields, so that none is lost when one is refused.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::web::console) struct Lesson {
    /// `answer`, `synonym`, or nothing for a mere try.
    save: String,
    message: String,
    language: String,
    topic: String,
    keywords: String,
    answer: String,
    word: String,
    meaning: String,
}

/// A failed turn, named so that none of the shopper's words is in the address.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::web::console) struct Row {
    session: String,
    at: i64,
}

enum Notice {
    Saved,
    Doubtful(String),
    Refused(String),
}

pub(in crate::web::console) async fn show(request: ConsoleRequest, row: Query<Row>) -> Page {
    let conversations = request.agent().sessions.conversations(&[row.session.as_str().into()]).await?;
    let failure =
        conversations.into_iter().flat_map(|it| it.digest.failures).find(|it| it.at.timestamp_micros() == row.at);
    let lesson = failure.map(|failure| Lesson {
        keywords: if failure.topic.is_some() { String::new() } else { failure.unknown().to_owned() },
        word: failure.unknown().to_owned(),
        topic: failure.topic.unwrap_or_default(),
        message: failure.message,
        language: failure.language,
        ..Lesson::default()
    });
    page(
        &request,
        &lesson.unwrap_or(Lesson { language: request.language.code().to_owned(), ..Lesson::default() }),
        None,
    )
    .await
}

pub(in crate::web::console) async fn take(Submitted(request, lesson): Submitted<Lesson>) -> Page {
    let taught = request.agent().teaching.taught().await?;
    let notice = match lesson.save.as_str() {
        "" => None,
        _ if taught.answers.0.len() + taught.synonyms.len() >= MAX_ENTRIES => {
            Some(Notice::Refused(say!(request.language, "teach-full", limit = MAX_ENTRIES)))
        }
        "synonym" => Some(save_synonym(&request, &lesson).await?),
        _ => Some(save_answer(&request, &lesson).await?),
    };
    page(&request, &lesson, notice).await
}

/// `None` where one is too long.
fn phrases(list: &str) -> Option<Vec<String>> {
    let given = list.split([',', ';', '\n']).map(str::trim).filter(|text| text.contains(char::is_alphanumeric));
    given
        .unique_by(|text| words(text))
        .map(|text| (text.chars().count() <= MAX_PHRASE_CHARS).then(|| text.to_owned()))
        .collect()
}

async fn finds_products(request: &ConsoleRequest, phrase: &str, language: &str) -> Result<bool, Error> {
    Ok(!request.agent().inspector.search(phrase.to_owned(), Some(language.to_owned()), 1).await?.is_empty())
}

async fn save_answer(request: &ConsoleRequest, lesson: &Lesson) -> Result<Notice, Error> {
    let (l, agent, text) = (request.language, request.agent(), lesson.answer.trim().replace("\r\n", "\n"));
    if !(1..=MAX_ANSWER_CHARS).contains(&text.chars().count()) {
        return Ok(Notice::Refused(say!(l, "teach-needs-answer", limit = MAX_ANSWER_CHARS)));
    }
    let (keywords, built_in) = (phrases(&lesson.keywords), TOPICS.iter().find(|topic| **topic == lesson.topic));
    let own = keywords.iter().flatten().next().map(|first| words(first).join("_"));
    let Some((topic, keywords)) = built_in.map(ToString::to_string).or(own).zip(keywords) else {
        return Ok(Notice::Refused(say!(l, "teach-needs-keyword", limit = MAX_PHRASE_CHARS)));
    };
    let language = agent.languages().for_locale(&lesson.language).code();
    let entry = Entry {
        keywords: keywords.iter().cloned().map(Keyword::from).collect(),
        answer: [(language.into(), text)].into(),
    };
    let answer = Faq([(topic, entry)].into());
    agent.teaching.change(request.author, ActionKind::Teach, |taught| taught.answers.merge(answer.clone())).await?;
    for keyword in keywords {
        if finds_products(request, &keyword, language).await? {
            return Ok(Notice::Doubtful(say!(l, "teach-shadows", keyword = keyword)));
        }
    }
    Ok(Notice::Saved)
}

async fn save_synonym(request: &ConsoleRequest, lesson: &Lesson) -> Result<Notice, Error> {
    let Some(group) = phrases(&format!("{},{}", lesson.word, lesson.meaning)).filter(|group| group.len() > 1) else {
        return Ok(Notice::Refused(say!(request.language, "teach-needs-words", limit = MAX_PHRASE_CHARS)));
    };
    let add = |taught: &mut Taught| taught.synonyms.extend((!taught.synonyms.contains(&group)).then(|| group.clone()));
    request.agent().teaching.change(request.author, ActionKind::Teach, add).await?;
    Ok(match finds_products(request, &group[0], &lesson.language).await? {
        true => Notice::Saved,
        false => Notice::Doubtful(say!(request.language, "teach-finds-nothing")),
    })
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::web::console) struct Unwanted {
    topic: String,
    synonyms: String,
}

pub(in crate::web::console) async fn remove(Submitted(request, unwanted): Submitted<Unwanted>) -> Page {
    let remove = |taught: &mut Taught| {
        taught.answers.0.remove(&unwanted.topic);
        taught.synonyms.retain(|group| group.join(", ") != unwanted.synonyms);
    };
    request.agent().teaching.change(request.author, ActionKind::Unteach, remove).await?;
    Ok(see_other("/console/teach?notice=untaught"))
}

async fn page(request: &ConsoleRequest, lesson: &Lesson, notice: Option<Notice>) -> Page {
    let (l, agent) = (request.language, request.agent());
    let limit = request.site.settings.limits.message_characters.get();
    let message: String = lesson.message.trim().chars().take(limit).collect();
    let answer = if message.is_empty() { None } else { Some(agent.chat.rehearse(&lesson.language, &message).await?) };
    let taught = agent.teaching.taught().await?;
    let content = html! {
        (heading(l, "/console/teach"))
        @match notice {
            Some(Notice::Saved) => p.notice.good role="status" { (say!(l, "teach-saved")) },
            Some(Notice::Doubtful(text)) => p.notice.warn role="status" { (text) },
            Some(Notice::Refused(text)) => p.notice.bad role="alert" { (text) },
            None => {},
        }
        form.stack method="post" action="/console/teach" {
            (request.form_token())
            section.card {
                .row.fields {
                    label.grows { span.label { (say!(l, "teach-message")) } input name="message" value=(message) maxlength=(limit); }
                    label {
                        span.label { (say!(l, "teach-language")) }
                        select name="language" {
                            @for code in agent.languages().all().iter().map(|language| language.code()) {
                                option selected[code == lesson.language] { (code) }
                            }
                        }
                    }
                    button { (say!(l, "teach-try")) }
                }
                @if let Some(answer) = &answer {
                    p.bubble #reply { (answer.reply.text) }
                    ul.chips { @for card in &answer.reply.products { li { a href=(product_link(&card.id)) { (card.title) } } } }
                }
            }
            .columns { (fields(request, lesson)) }
        }
        (listed(request, &taught))
    };
    Ok(request.page(Section::Sessions, &say!(l, "teach"), content))
}

fn fields(request: &ConsoleRequest, lesson: &Lesson) -> Markup {
    let l = request.language;
    html! {
        section.card {
            h2 { (say!(l, "teach-answer")) }
            label {
                span.label { (say!(l, "teach-topic")) }
                select name="topic" {
                    option value="" { (say!(l, "teach-own-topic")) }
                    @for topic in TOPICS { option value=(topic) selected[topic == lesson.topic] { (l.term("topic", &topic)) } }
                }
            }
            label { span.label { (say!(l, "teach-keywords")) } input name="keywords" value=(lesson.keywords); }
            label { span.label { (say!(l, "teach-text")) } textarea name="answer" rows="3" maxlength=(MAX_ANSWER_CHARS) { (lesson.answer) } }
            .row { button.primary name="save" value="answer" { (say!(l, "teach-save-answer")) } }
        }
        section.card {
            h2 { (say!(l, "teach-synonym")) }
            label { span.label { (say!(l, "teach-word")) } input name="word" value=(lesson.word); }
            label { span.label { (say!(l, "teach-meaning")) } input name="meaning" value=(lesson.meaning); }
            .row { button.primary name="save" value="synonym" { (say!(l, "teach-save-synonym")) } }
        }
    }
}

fn listed(request: &ConsoleRequest, taught: &Taught) -> Markup {
    let l = request.language;
    let remove = |name: &str, value: &str| {
        request.form("/console/unteach", html! { button name=(name) value=(value) { (say!(l, "taught-remove")) } })
    };
    html! {
        section.card {
            h2 { (say!(l, "taught")) }
            @if *taught == Taught::default() { p.empty { (say!(l, "taught-none")) } }
            @for (topic, entry) in &taught.answers.0 {
                @let name = TOPICS.contains(&topic.as_str()).then(|| l.term("topic", topic));
                .row.letter {
                    div {
                        strong { (name.iter().chain(entry.keywords.iter().map(|keyword| &keyword.text)).join(", ")) }
                        @for (language, text) in &entry.answer { p { code.soft { (language) } " " (text) } }
                    }
                    (remove("topic", topic))
                }
            }
            @for group in &taught.synonyms { .row.letter { div { (group.join(" = ")) } (remove("synonyms", &group.join(", "))) } }
            .row {
                a.button href="/console/faq.toml" { "faq.toml" }
                a.button href="/console/synonyms.toml" { "synonyms.toml" }
                small { (say!(l, "taught-files")) }
            }
        }
    }
}

fn download(name: &str, content: &impl Serialize) -> Page {
    let text = toml::to_string(content).map_err(|error| Error::Failed(error.to_string()))?;
    let attachment = ContentDisposition::attachment(name);
    Ok(HttpResponse::Ok().content_type("application/toml; charset=utf-8").insert_header(attachment).body(text))
}

pub(in crate::web::console) async fn faq_file(request: ConsoleRequest) -> Page {
    download("faq.toml", &*request.agent().teaching.faq().await?)
}

pub(in crate::web::console) async fn synonyms_file(request: ConsoleRequest) -> Page {
    let taught = request.agent().teaching.taught().await?.synonyms;
    let synonyms = request.site.settings.search.synonyms.iter().chain(&taught).unique().collect_vec();
    download("synonyms.toml", &json!({"search": {"synonyms": synonyms}}))
}
