//! Uploading a competitor price file.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::Duration;

use actix_web::http::{StatusCode, header};
use actix_web::web::{Bytes, Payload};
use actix_web::{FromRequest, HttpResponse};
use clap::ValueEnum;
use faden_actors::actions::Channel;
use faden_bdi::policy::Mode;
use futures_util::stream;
use maud::{Markup, html};

use crate::console::Page;
use crate::console::parts::{Section, badge, product_link};
use crate::console::visit::Visit;
use crate::console::why::Teller;
use crate::console::words::{name_of, percent, say};
use crate::files::prices::{Options, Unit};
use crate::http::{Problem, Upload};
use crate::prices::{self, Refusal, Report, Request};

/// A checked file up to this size travels back in the page, so that it need not be chosen again.
const CARRIED_BYTES: usize = 1 << 20;
const PATIENCE: Duration = Duration::from_secs(10);
const ROWS_SHOWN: usize = 200;

pub(in crate::console) async fn form(visit: Visit) -> HttpResponse {
    page(&visit, &Options::default(), html! {})
}

fn page(visit: &Visit, options: &Options, result: Markup) -> HttpResponse {
    let (l, polled) = (visit.language, &visit.site.settings.prices);
    let content = html! {
        h1 { (say!(l, "import")) }
        (result)
        form.card method="post" action="/console/import" enctype="multipart/form-data" {
            (visit.form_token())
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
    visit.page(Section::Import, &say!(l, "import"), content)
}

async fn fields(visit: &Visit, body: Bytes) -> multer::Result<HashMap<String, Bytes>> {
    let kind = visit.request.headers().get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    let boundary = multer::parse_boundary(kind.unwrap_or_default())?;
    let (mut parts, mut fields) =
        (multer::Multipart::new(stream::iter([Ok::<_, Infallible>(body)]), boundary), HashMap::new());
    while let Some(field) = parts.next_field().await? {
        fields.insert(field.name().unwrap_or_default().to_owned(), field.bytes().await?);
    }
    Ok(fields)
}

/// The body is read only once the login is known.
pub(in crate::console) async fn take(visit: Visit, body: Payload) -> Page {
    let upload = Upload::from_request(&visit.request, &mut body.into_inner()).await?;
    let fields = fields(&visit, upload.bytes.clone()).await.map_err(Problem::bad_request)?;
    let text =
        |name: &str| fields.get(name).map(|value| String::from_utf8_lossy(value).into_owned()).unwrap_or_default();
    visit.check_form(&text("form_token"))?;
    let bytes = match fields.get("file") {
        Some(file) => file.clone(),
        None => hex::decode(text("checked")).map_err(Problem::bad_request)?.into(),
    };
    let competitor = Some(text("competitor")).filter(|name| !name.trim().is_empty());
    let options = Options { competitor, unit: Unit::from_str(&text("unit"), true).unwrap_or_default() };
    let dry_run = text("dry_run") != "false";
    let carried = (dry_run && bytes.len() <= CARRIED_BYTES).then(|| hex::encode(&bytes));
    let report = match prices::import(
        visit.agent(),
        Request { bytes, options: options.clone(), dry_run, via: Channel::Console },
    )
    .await
    {
        Ok(report) => report,
        Err(refusal @ Refusal::Unreadable(_)) => {
            let notice = html! { p.notice.bad role="alert" { (say!(visit.language, "import-unreadable")) " " span lang="en" { (refusal) } } };
            let mut response = page(&visit, &options, notice);
            *response.status_mut() = StatusCode::UNPROCESSABLE_ENTITY;
            return Ok(response);
        }
        Err(refusal) => return Err(refusal.into()),
    };
    let is_waiting = match report.last_entry {
        Some(entry) => !visit.agent().settled(entry, PATIENCE).await,
        None => false,
    };
    let l = visit.language;
    let next = html! {
        @if let Some(carried) = carried.filter(|_| report.taken > 0) {
            form method="post" action="/console/import" enctype="multipart/form-data" {
                (visit.form_token())
                input type="hidden" name="checked" value=(carried);
                input type="hidden" name="competitor" value=[&options.competitor];
                input type="hidden" name="unit" value=(name_of(&options.unit));
                button.primary name="dry_run" value="false" { (say!(l, "import-these")) }
            }
        } @else if is_waiting {
            span.soft { (say!(l, "import-queued")) }
        } @else if !dry_run && !report.discounts.is_empty() {
            @let is_auto = visit.agent().policy().strategy.mode == Mode::Auto;
            a.button href=(if is_auto { "/console/intentions" } else { "/console/proposals" }) { (say!(l, "import-see")) }
        }
    };
    Ok(page(&visit, &options, result(&visit, &report, next)))
}

fn result(visit: &Visit, report: &Report, next: Markup) -> Markup {
    let (l, world) = (visit.language, visit.agent().world());
    let teller = Teller { language: l, beliefs: &world.beliefs };
    let held = report.verdicts.get("held").copied().unwrap_or_default();
    let more = |count: usize| html! { @if count > ROWS_SHOWN { small { (say!(l, "import-more", count = count - ROWS_SHOWN)) } } };
    html! {
        section.card {
            .row.spread { h2 { @if report.dry_run { (say!(l, "import-checked")) } @else { (say!(l, "import-done")) } } (next) }
            dl.facts {
                div { dt { (say!(l, "import-taken")) } dd.figure { (report.taken) } }
                div { dt { (say!(l, "import-held")) } dd.figure.warn[held > 0] { (held) } }
                div { dt { (say!(l, "import-left-out")) } dd.figure.bad[report.left_out > 0] { (report.left_out) } }
                div { dt { (say!(l, "import-discounts")) } dd.figure { (report.new_discounts) } }
            }
            @if !report.discounts.is_empty() {
                ul.chips { @for new in report.discounts.iter().take(ROWS_SHOWN) { li { a href=(product_link(&new.product)) {
                    (say!(l, "why-discount", percent = percent(new.percent), product = teller.title(&new.product)))
                } } } }
            }
            @if report.left_out > 0 {
                .notice.bad {
                    @for problem in report.problems.iter().take(ROWS_SHOWN) {
                        p { strong { (say!(l, "import-line", line = problem.line)) } " " span lang="en" { (problem.message) } }
                    }
                    (more(report.left_out))
                }
            }
            @if report.taken > 0 {
                .scroll { table {
                    tr {
                        th { (say!(l, "product")) } th.number { (say!(l, "competitor")) }
                        th.number.wide { (say!(l, "our-price")) } th.number { (say!(l, "verdict")) }
                    }
                    @for price in report.prices.iter().take(ROWS_SHOWN) {
                        tr {
                            td { (teller.name(&price.subject)) small { (price.subject) " · " (price.competitor) } }
                            td.number { (price.currency) " " (price.price) }
                            td.number.wide { (price.currency) " " (price.our_price) }
                            td.number title=(teller.verdict(price.revision)) { (badge(l, "verdict", &price.revision.parts().0)) }
                        }
                    }
                } }
                (more(report.taken))
            }
        }
    }
}
