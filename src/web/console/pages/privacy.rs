//! Handing out or erasing what is held on a person.

use actix_web::HttpResponse;
use actix_web::http::header::ContentDisposition;
use actix_web::web::Query;
use faden_actors::admin::privacy::Person;
use maud::{Markup, html};
use serde::Deserialize;

use crate::explain::words::say;
use crate::web::console::Page;
use crate::web::console::layout::Section;
use crate::web::console::request::{ConsoleRequest, Submitted};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::web::console) struct Whom {
    id: String,
    is_sure: Option<String>,
}

impl Whom {
    /// Export and erasure find out by themselves that it is a session's id.
    fn person(&self) -> Person {
        Person::Customer(self.id.trim().into())
    }
}

fn page(request: &ConsoleRequest, whom: &Whom, notice: Markup) -> HttpResponse {
    let (l, retention) = (request.language, &request.site.settings.retention);
    let kept = [
        ("sessions", retention.sessions),
        ("customers", retention.customers),
        ("dead_letters", retention.dead_letters),
        ("journal", retention.journal),
    ];
    let content = html! {
        h1 { (say!(l, "menu-privacy")) }
        (notice)
        .columns {
            form.card method="post" action="/console/export" {
                (request.form_token())
                h2 { (say!(l, "privacy-person")) }
                label { span.label { (say!(l, "privacy-id")) } input name="id" value=(whom.id) maxlength="512" required; }
                .row { button.primary { (say!(l, "privacy-export")) } }
                p.soft { (say!(l, "privacy-erase-about")) }
                label.check { input type="checkbox" name="is_sure"; (say!(l, "privacy-sure")) }
                .row { button.danger formaction="/console/erase" { (say!(l, "privacy-erase")) } }
            }
            section.card {
                h2 { (say!(l, "privacy-kept")) }
                table {
                    @for (kind, kept) in kept {
                        tr { td { (l.term("kept", &kind)) small { code { "retention." (kind) } } } td.number { (l.span(kept)) } }
                    }
                }
            }
        }
    };
    request.page(Section::Privacy, &say!(l, "menu-privacy"), content)
}

pub(in crate::web::console) async fn form(request: ConsoleRequest, whom: Query<Whom>) -> HttpResponse {
    page(&request, &whom, html! {})
}

pub(in crate::web::console) async fn export(Submitted(request, whom): Submitted<Whom>) -> Page {
    let export = request.agent().privacy.export(&whom.person(), request.author).await?;
    if export.is_empty() {
        return Ok(page(
            &request,
            &whom,
            html! { p.notice.warn role="status" { (say!(request.language, "privacy-nothing")) } },
        ));
    }
    let mut response = HttpResponse::Ok();
    response.content_type("application/json").insert_header(ContentDisposition::attachment("faden-export.json"));
    Ok(response.body(format!("{:#}\n", serde_json::json!(export))))
}

pub(in crate::web::console) async fn erase(Submitted(mut request, whom): Submitted<Whom>) -> Page {
    let l = request.language;
    if whom.is_sure.is_none() {
        return Ok(page(&request, &whom, html! { p.notice.warn role="alert" { (say!(l, "privacy-unsure")) } }));
    }
    let erased = request.agent().privacy.erase(&whom.person(), request.author).await?;
    request.open_requests = request.agent().inbox.count().await?;
    let events = erased.queued + erased.dead_letters;
    if erased.customers + erased.sessions + events == 0 {
        return Ok(page(&request, &whom, html! { p.notice.warn role="status" { (say!(l, "privacy-nothing")) } }));
    }
    let text = say!(l, "privacy-erased", customers = erased.customers, sessions = erased.sessions, events = events);
    Ok(page(&request, &Whom::default(), html! { p.notice.good role="status" { (text) } }))
}
