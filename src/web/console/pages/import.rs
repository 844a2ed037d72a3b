//! Uploading a competitor price file. Each result has an address of its own, so Back and reload import nothing.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::time::Duration;

use actix_web::http::{StatusCode, header};
use actix_web::web::{Bytes, Payload, Query};
use actix_web::{FromRequest, HttpResponse};
use clap::ValueEnum;
use faden_actors::ports::store::{Guard, Transaction, Write};
use faden_actors::store::keys;
use faden_actors::store::record::{decode_some, encode};
use faden_actors::{Error, random_hex};
use faden_bdi::policy::Mode;
use futures_util::stream;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::import_report::{columns, result};
use crate::explain::words::{name_of, say};
use crate::import::intake::{self, Refusal, Report, Request};
use crate::import::prices::{Options, Role, Unit};
use crate::web::body::Upload;
use crate::web::console::Page;
use crate::web::console::layout::{Section, View, link, see_other};
use crate::web::console::request::{ConsoleRequest, Submitted};
use crate::web::problem::Problem;

const KEPT_FOR: Duration = Duration::from_secs(60 * 60);
const PATIENCE: Duration = Duration::from_secs(10);
const FILE: &str = "file";

/// One reading of a file.
#[derive(Serialize, Deserialize)]
struct Reading {
    options: Options,
    report: Result<Report, String>,
}

/// A login keeps the file that it has last checked, with that reading's id as its version.
fn file_key(request: &ConsoleRequest) -> String {
    format!("{}:price-file", request.login.key)
}

async fn load(request: &ConsoleRequest, id: &str) -> Result<Option<Reading>, Error> {
    decode_some(request.agent().store().field(&keys::import(id), keys::RECORD).await?)
}

pub(in crate::web::console) async fn show(request: ConsoleRequest, view: Query<View>) -> Page {
    let l = request.language;
    let Some(Reading { options, report }) = load(&request, &view.id).await? else {
        let gone = html! { @if !view.id.is_empty() { p.notice { (say!(l, "import-gone")) } } };
        return Ok(page(&request, &Options::default(), gone));
    };
    let report = match report {
        Ok(report) => report,
        Err(cause) => {
            let notice = html! { p.notice.bad role="alert" { (say!(l, "import-unreadable")) " " (cause) } };
            let mut response = page(&request, &options, notice);
            *response.status_mut() = StatusCode::UNPROCESSABLE_ENTITY;
            return Ok(response);
        }
    };
    let kept = request.agent().store().field(&file_key(&request), keys::VERSION).await?;
    let has_file = kept.as_deref() == Some(view.id.as_bytes());
    let next = html! {
        @if has_file && report.taken + report.withdrawn > 0 {
            button.primary name="then" value="import" { (say!(l, "import-these")) }
        } @else if report.dry_run && !has_file {
            span.soft { (say!(l, "import-past")) }
        } @else if report.last_entry.is_some_and(|entry| request.agent().world().head.queue < entry) {
            span.soft { (say!(l, "import-queued")) }
        } @else if !report.dry_run && !report.discounts.is_empty() {
            @let is_auto = request.agent().policy().strategy.mode == Mode::Auto;
            a.button href=(if is_auto { "/console/intentions" } else { "/console/proposals" }) { (say!(l, "import-see")) }
        }
    };
    let columns = html! {
        (columns(&request, &report, has_file))
        @if has_file { .row { button name="then" value="check" { (say!(l, "import-check-again")) } } }
    };
    let content = html! {
        form method="post" action=(link("/console/import/checked", &[("id", &view.id)])) {
            (request.form_token())
            (result(&request, &report, next, columns))
        }
    };
    Ok(page(&request, &options, content))
}

fn page(request: &ConsoleRequest, options: &Options, result: Markup) -> HttpResponse {
    let (l, polled) = (request.language, &request.site.settings.prices);
    let content = html! {
        h1 { (say!(l, "import")) }
        (result)
        form.card method="post" action="/console/import" enctype="multipart/form-data" {
            (request.form_token())
            p.lead { (say!(l, "import-about")) }
            label { span.label { (say!(l, "import-file")) } input type="file" name="file" required; }
            .columns {
                label {
                    span.label { (say!(l, "import-competitor")) }
                    input name="competitor" maxlength="100" value=[&options.competitor];
                }
                label {
                    span.label { (say!(l, "import-unit")) }
                    select name="unit" {
                        @for unit in Unit::value_variants() {
                            option value=(name_of(unit)) selected[*unit == options.unit] { (l.term("unit", unit)) }
                        }
                    }
                }
            }
            .row {
                button.primary name="dry_run" value="true" { (say!(l, "import-check")) }
                button name="dry_run" value="false" { (say!(l, "import-now")) }
            }
            @if polled.url.is_some() {
                small { (say!(l, "import-polled", every = humantime::format_duration(polled.every))) }
            }
        }
    };
    request.page(Section::Import, &say!(l, "import"), content)
}

async fn fields(request: &ConsoleRequest, body: Bytes) -> multer::Result<HashMap<String, Bytes>> {
    let kind = request.http.headers().get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    let boundary = multer::parse_boundary(kind.unwrap_or_default())?;
    let (mut layout, mut fields) =
        (multer::Multipart::new(stream::iter([Ok::<_, Infallible>(body)]), boundary), HashMap::new());
    while let Some(field) = layout.next_field().await? {
        fields.insert(field.name().unwrap_or_default().to_owned(), field.bytes().await?);
    }
    Ok(fields)
}

/// The body is read only once the login is known.
pub(in crate::web::console) async fn take(request: ConsoleRequest, body: Payload) -> Page {
    let upload = Upload::from_request(&request.http, &mut body.into_inner()).await?;
    let fields = fields(&request, upload.bytes.clone()).await.map_err(Problem::bad_request)?;
    let text =
        |name: &str| fields.get(name).map(|value| String::from_utf8_lossy(value).into_owned()).unwrap_or_default();
    request.check_form(&text("form_token"))?;
    let competitor = Some(text("competitor")).filter(|name| !name.trim().is_empty());
    let options =
        Options { competitor, unit: Unit::from_str(&text("unit"), true).unwrap_or_default(), columns: Vec::new() };
    let (id, bytes) = (random_hex(8), fields.get(FILE).cloned().unwrap_or_default());
    read(&request, id, bytes, options, text("dry_run") != "false").await
}

/// Imports the file that was checked, or checks it again. With corrected columns, it is only checked.
pub(in crate::web::console) async fn take_checked(
    Submitted(request, fields): Submitted<BTreeMap<String, String>>,
    view: Query<View>,
) -> Page {
    let (store, key) = (request.agent().store(), file_key(&request));
    let (reading, file) = (load(&request, &view.id).await?, store.field(&key, FILE).await.map_err(Error::from)?);
    let Some((Reading { mut options, report: Ok(report) }, file)) = reading.zip(file) else {
        return Ok(see_other(&link("/console/import", &[("id", &view.id)])));
    };
    let chosen = |place: usize| Role::from_str(fields.get(&place.to_string())?, true).ok();
    let mut dry_run = fields.get("then").is_none_or(|then| then != "import");
    for (place, column) in report.columns.into_iter().enumerate() {
        if let Some(role) = chosen(place).filter(|role| *role != column.role) {
            options
                .columns
                .retain(|(label, other)| *label != column.label && (*other != role || role == Role::Ignored));
            options.columns.push((column.label, role));
            dry_run = true;
        }
    }
    // Of two clicks, one takes the file.
    let guards = vec![Guard::holds(&key, keys::VERSION, Some(view.id.as_bytes()))];
    let id = random_hex(8);
    let claim = Transaction { guards, writes: vec![Write::set(&key, keys::VERSION, id.as_str())] };
    if !store.commit(claim).await.map_err(Error::from)?.is_done() {
        return Ok(see_other(&link("/console/import", &[("id", &view.id)])));
    }
    let answer = read(&request, id.clone(), file.into(), options, dry_run).await;
    if answer.is_err() {
        let guards = vec![Guard::holds(&key, keys::VERSION, Some(id.as_bytes()))];
        _ = store.commit(Transaction { guards, writes: vec![Write::set(&key, keys::VERSION, view.id.as_str())] }).await;
    }
    answer
}

async fn read(request: &ConsoleRequest, id: String, bytes: Bytes, options: Options, dry_run: bool) -> Page {
    let (agent, page) = (request.agent(), Some(request.language));
    let asked = Request { bytes: bytes.clone(), options: options.clone(), dry_run, by: request.author, page };
    let report = match intake::import(agent, &request.site.settings.prices.rates, asked).await {
        Err(refusal @ Refusal::Unreadable(_)) => Err(refusal.to_string()),
        report => Ok(report?),
    };
    if let Some(entry) = report.as_ref().ok().and_then(|report| report.last_entry) {
        agent.settled(entry, PATIENCE).await;
    }
    let (key, file_key) = (keys::import(&id), file_key(request));
    let mut writes = vec![Write::Delete { key: file_key.clone() }];
    if dry_run && report.is_ok() {
        writes.extend([Write::set(&file_key, keys::VERSION, id.as_str()), Write::set(&file_key, FILE, bytes.to_vec())]);
        writes.push(Write::expire(&file_key, KEPT_FOR));
    }
    writes
        .extend([Write::set(&key, keys::RECORD, encode(&Reading { options, report })), Write::expire(&key, KEPT_FOR)]);
    agent.store().commit(writes.into()).await.map_err(Error::from)?;
    Ok(see_other(&link("/console/import", &[("id", &id)])))
}
