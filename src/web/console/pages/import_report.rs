//! What a price file has done, or would do.

use clap::ValueEnum;
use maud::{Markup, html};

use crate::explain::Explainer;
use crate::explain::words::{name_of, percent, say};
use crate::import::intake::Report;
use crate::import::prices::Role;
use crate::web::console::layout::{badge, product_link};
use crate::web::console::request::ConsoleRequest;

const ROWS_SHOWN: usize = 200;

/// What each column was taken for. The fields are named by the columns' places.
pub(super) fn columns(request: &ConsoleRequest, report: &Report, can_change: bool) -> Markup {
    html! {
        h3 { (say!(request.language, "import-columns")) }
        .facts {
            @for (place, column) in report.columns.iter().enumerate().take(ROWS_SHOWN) {
                label {
                    span.label { (column.label) }
                    select name=(place) disabled[!can_change] {
                        @for role in Role::value_variants() {
                            option value=(name_of(role)) selected[*role == column.role] { (request.language.term("role", role)) }
                        }
                    }
                }
            }
        }
    }
}

pub(super) fn result(request: &ConsoleRequest, report: &Report, next: Markup, columns: Markup) -> Markup {
    let (l, world) = (request.language, request.agent().world());
    let explainer = Explainer { language: l, beliefs: &world.beliefs };
    let [held, rejected] =
        ["held", "rejected"].map(|verdict| report.verdicts.get(verdict).copied().unwrap_or_default());
    let more = |count: usize| html! { @if count > ROWS_SHOWN { small { (say!(l, "import-more", count = count - ROWS_SHOWN)) } } };
    html! {
        section.card {
            .row.spread { h2 { @if report.dry_run { (say!(l, "import-checked")) } @else { (say!(l, "import-done")) } } (next) }
            dl.facts {
                div { dt { (say!(l, "import-taken")) } dd.figure { (report.taken) } }
                div { dt { (say!(l, "import-held")) } dd.figure.warn[held > 0] { (held) } }
                @if rejected > 0 { div { dt { (say!(l, "import-rejected")) } dd.figure.bad { (rejected) } } }
                @if report.withdrawn > 0 { div { dt { (say!(l, "import-withdrawn")) } dd.figure { (report.withdrawn) } } }
                div { dt { (say!(l, "import-left-out")) } dd.figure.bad[report.left_out > 0] { (report.left_out) } }
                div { dt { (say!(l, "import-discounts")) } dd.figure { (report.new_discounts) } }
            }
            (columns)
            @if !report.discounts.is_empty() {
                ul.chips { @for new in report.discounts.iter().take(ROWS_SHOWN) { li { a href=(product_link(&new.product)) {
                    (say!(l, "why-discount", percent = percent(new.percent), product = explainer.title(&new.product)))
                } } } }
            }
            @if report.left_out > 0 {
                .notice.bad {
                    @for problem in report.problems.iter().take(ROWS_SHOWN) {
                        p { strong { (say!(l, "import-line", line = problem.line)) } " " (problem.message) }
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
                            td { (explainer.name(&price.subject)) small { (price.subject) " · " (price.competitor) } }
                            td.number { (price.currency) " " (price.price) }
                            td.number.wide { (price.currency) " " (price.our_price) }
                            td.number title=(explainer.verdict(price.revision)) { (badge(l, "verdict", &price.revision.parts().0)) }
                        }
                    }
                } }
                (more(report.taken))
            }
        }
    }
}
