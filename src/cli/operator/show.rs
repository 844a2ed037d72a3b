//! The daemon's answers as text for people.

use comfy_table::{CellAlignment, ContentArrangement, Table, presets};
use faden_actors::admin::privacy::Erased;
use faden_actors::code;
use faden_actors::store::history::Seen;
use faden_bdi::time::Time;
use itertools::Itertools;

use crate::explain::Why;
use crate::explain::forecast::Standing;
use crate::explain::words::{Language, utc};
use crate::import::intake::Report;
use crate::terminal::printable;
use crate::web::api::operator::beliefs::Beliefs;
use crate::web::api::operator::inbox::Inbox;
use crate::web::api::operator::intentions::{Intentions, Outcome, Switch};
use crate::web::api::operator::proposals::Proposals;
use crate::web::api::operator::records::DeadLetters;
use crate::web::api::operator::status::{Kpi, Status};

const STORY_WIDTH: u16 = 100;
const PRICES_SHOWN: usize = 20;
const EVENT_CHARS: usize = 60;

/// `row![a, b]`, of anything that can be displayed.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}

fn one_line(text: &str) -> String {
    printable(text).replace('\n', " ")
}

fn grid(rows: impl IntoIterator<Item = Vec<String>>) -> Table {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.add_rows(rows.into_iter().map(|row| row.iter().map(|cell| one_line(cell)).collect_vec()));
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table
}

/// A heading that starts with `>` has its column aligned to the right.
fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let header = headings.iter().map(|heading| heading.trim_start_matches('>').to_owned()).collect();
    let mut table = grid([header].into_iter().chain(rows));
    for (column, _) in table.column_iter_mut().zip(headings).filter(|(_, heading)| heading.starts_with('>')) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    table.trim_fmt()
}

fn wrapped(rows: Vec<Vec<String>>) -> String {
    grid(rows).set_width(STORY_WIDTH).set_content_arrangement(ContentArrangement::Dynamic).trim_fmt()
}

fn second(time: Time) -> String {
    time.format("%Y-%m-%d %H:%M:%S").to_string()
}

pub(super) fn status(status: Status) -> String {
    let Status { version, proposals, discounts, steers, queue, .. } = &status;
    let role = if status.leading { "holds the lease" } else { "follows another replica" };
    let mode = if status.paused { "paused".to_owned() } else { code(&status.mode) };
    let facts = grid([
        row!["faden", format!("{version}, {role}")],
        row!["Products", status.products],
        row!["Strategy", mode],
        row!["Discounts", format!("{discounts} active, {proposals} waiting for approval")],
        row!["Steers", steers],
        row!["Open commands", status.open_commands],
        row!["Queue", format!("{} waiting, {:.1} s behind", queue.length, queue.lag_seconds)],
        row!["Dead letters", status.dead_letters],
        row!["Open requests", status.open_requests],
    ]);
    let actors = status.actors.iter().map(|it| {
        let p99 = format!("{:.1}", it.latency_p99_ms);
        row![it.actor.name(), code(&it.state), it.waiting, it.handled, it.failed, it.restarts, p99]
    });
    let actors = table(&["ACTOR", "STATE", ">WAITING", ">HANDLED", ">FAILED", ">RESTARTS", ">P99 MS"], actors);
    let troubles = status.troubles().map(|trouble| one_line(&trouble));
    [facts.trim_fmt(), actors].into_iter().chain(troubles).join("\n\n")
}

pub(super) fn intentions(Intentions { intentions }: Intentions) -> String {
    if intentions.is_empty() {
        return "There is no intention.".to_owned();
    }
    let rows = intentions.iter().map(|it| {
        let percent = it.percent.map(|percent| format!("{percent} %")).unwrap_or_default();
        let since = it.transitions.last().map(|last| second(last.at)).unwrap_or_default();
        row![it.id, it.subject, percent, code(&it.status), code(&it.reason), since]
    });
    table(&["ID", "SUBJECT", ">OFF", "STATUS", "REASON", "SINCE (UTC)"], rows)
}

pub(super) fn proposals(Proposals { proposals }: Proposals) -> String {
    if proposals.is_empty() {
        return "No proposal waits.".to_owned();
    }
    let rows = proposals.iter().map(|it| {
        let margin = it.margin_percent.map(|margin| format!("{margin} %")).unwrap_or_default();
        let forecast = it.forecast.as_ref().map(|it| (it.gain.to_string(), format!("{} to {}", it.low, it.high)));
        let ((gain, range), trial) = (forecast.unwrap_or_default(), if it.is_trial { "trial" } else { "" });
        let (id, off) = (format!("{}:{}", it.id, it.terms), format!("{} %", it.percent));
        row![id, it.title, off, it.price, margin, it.competitor, it.competitor_price, gain, range, trial]
    });
    table(&["ID:TERMS", "PRODUCT", ">OFF", ">PRICE", ">MARGIN", "COMPETITOR", ">THEIRS", ">GAIN", "RANGE", ""], rows)
}

pub(super) fn standing(Standing { discount, lines, .. }: Standing) -> String {
    let rows = lines.into_iter().chain(discount.map(|id| format!("[{id}]"))).map(|line| row![line]);
    wrapped(rows.collect())
}

pub(super) fn why(why: &Why, language: Language) -> String {
    let title = format!("{} ({})", why.title, language.term("status", &why.status));
    let steps = why.steps.iter().map(|step| {
        let lines = step.lines.iter().map(|line| {
            let see = line.see.as_ref().map(|id| format!(" [{id}]")).unwrap_or_default();
            row![format!("  {:<11}", language.term("stage", &line.stage)), format!("{}{see}", line.text)]
        });
        format!("{}\n{}", utc(step.at), wrapped(lines.collect()))
    });
    let head = wrapped(vec![row![title], row![why.grounds]]);
    [head].into_iter().chain(steps).chain([wrapped(vec![row![why.standing]])]).join("\n\n")
}

pub(super) fn beliefs(beliefs: Beliefs) -> String {
    let line = |name: &str, seen: &Seen| row![name, seen.value, seen.source, second(seen.observed_at)];
    let stock = beliefs.stock.map(|it| row!["stock", it.value, it.source, second(it.observed_at)]);
    let own = [beliefs.price.map(|it| line("price", &it)), beliefs.cost.map(|it| line("cost, net", &it)), stock];
    let rivals = beliefs.competitors.iter().map(|(name, seen)| line(&format!("competitor {name}"), seen));
    let title = beliefs.listing.map(|listing| format!(", {}", listing.title)).unwrap_or_default();
    let rows = table(&["BELIEF", ">VALUE", "SOURCE", "OBSERVED (UTC)"], own.into_iter().flatten().chain(rivals));
    format!("{}\n\n{rows}", one_line(&format!("{} of {}{title}", beliefs.sku, beliefs.product)))
}

pub(super) fn outcome(Outcome { id, status, reason }: Outcome) -> String {
    one_line(&format!("{id} is {status}: {}.", Language::En.term("reason", &reason)))
}

pub(super) fn switch(Switch { paused, open_commands }: Switch) -> String {
    match (paused, open_commands) {
        (false, _) => "The strategy runs.".to_owned(),
        (true, 0) => "The strategy is paused, and its promotions have ended.".to_owned(),
        (true, open) => format!("The strategy is paused. Promotions whose end the shop has yet to confirm: {open}."),
    }
}

pub(super) fn kpi(kpi: Kpi) -> String {
    let line = |name: &str, count: u64| {
        row![name, count, format!("{:.1}", count as f64 * 1000.0 / kpi.sessions.max(1) as f64)]
    };
    let reasons = kpi.abandoned_by_reason.iter().sorted_by_key(|(_, count)| std::cmp::Reverse(**count));
    let rows = [line("achieved", kpi.achieved), line("expired", kpi.expired), line("abandoned", kpi.abandoned)];
    let rows = rows.into_iter().chain(reasons.map(|(reason, count)| line(&format!("  {reason}"), *count)));
    let since = kpi.since.map(|day| format!(" since {day}")).unwrap_or_default();
    let purchases = table(&["PURCHASES", ">COUNT", ">PER 1,000 SESSIONS"], rows);
    let revenue = kpi.currency.iter().map(ToString::to_string).chain([kpi.assisted_revenue.to_string()]).join(" ");
    let funnel = grid([
        row!["Conversations", kpi.conversations],
        row!["Led to a cart", kpi.assisted_carts],
        row!["Assisted orders", kpi.assisted_orders],
        row!["Assisted revenue", format!("{revenue}, by attribution")],
    ]);
    format!("Sessions{since}: {}\n\n{purchases}\n\n{}", kpi.sessions, funnel.trim_fmt())
}

pub(super) fn inbox(Inbox { items }: Inbox) -> String {
    if items.is_empty() {
        return "There is no open request.".to_owned();
    }
    items.iter().map(|item| item.letter(Language::En)).join("\n\n\n")
}

pub(super) fn dead_letters(DeadLetters { dead_letters }: DeadLetters) -> String {
    if dead_letters.is_empty() {
        return "There is no dead letter.".to_owned();
    }
    let rows = dead_letters.iter().map(|letter| {
        let cut = if letter.event.chars().nth(EVENT_CHARS).is_some() { "…" } else { "" };
        row![letter.id, second(letter.at), letter.cause, format!("{:.EVENT_CHARS$}{cut}", letter.event)]
    });
    table(&["ID", "AT (UTC)", "CAUSE", "EVENT"], rows)
}

pub(super) fn erased(Erased { customers, sessions, queued, dead_letters }: Erased) -> String {
    if customers + sessions + queued + dead_letters == 0 {
        return "Nothing was held under this id.".to_owned();
    }
    let counts = [("customer records", customers), ("sessions", sessions), ("queued events", queued)];
    let counts = counts.into_iter().chain([("dead letters", dead_letters)]);
    table(&["ERASED", ">COUNT"], counts.map(|(name, count)| row![name, count]))
}

pub(super) fn import(report: Report) -> String {
    let more = |shown: usize, of: usize| (of > shown).then(|| format!("… and {} more", of - shown));
    let prices = report.prices.iter().take(PRICES_SHOWN).map(|it| {
        let (verdict, why) = it.revision.parts();
        let verdict = format!("{verdict} ({})", code(&why));
        row![it.subject, it.competitor, it.price, it.our_price, it.currency, verdict]
    });
    let prices = table(&["SUBJECT", "COMPETITOR", ">PRICE", ">OURS", "", "VERDICT"], prices);
    let prices = (report.taken > 0).then_some(prices).into_iter().chain(more(PRICES_SHOWN, report.taken));
    let problems = report.problems.iter().map(|problem| one_line(&problem.to_string()));
    let problems = problems.chain(more(report.problems.len(), report.left_out));
    let discounts = report.discounts.iter().take(PRICES_SHOWN);
    let discounts = discounts.map(|new| one_line(&format!("New discount: {} % on {}", new.percent, new.product)));
    let discounts = discounts.chain(more(PRICES_SHOWN, report.new_discounts));
    let verdicts = report.verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}")).join(", ");
    let summary = [
        Some(format!("Prices {}: {}", if report.dry_run { "read" } else { "imported" }, report.taken)),
        (report.taken > 0).then(|| format!(" ({verdicts})")),
        Some(format!(". Rows left out: {}.", report.left_out)),
        (report.withdrawn > 0).then(|| format!(" Offers that are sold out: {}.", report.withdrawn)),
        (report.superseded > 0).then(|| format!(" Rows that repeat an offer: {}.", report.superseded)),
        report.dry_run.then(|| " This was a dry run: nothing is imported.".to_owned()),
    ];
    let columns = report.columns.iter().map(|column| format!("{} ({})", column.label, code(&column.role))).join(", ");
    let parts = [
        one_line(&format!("Columns: {columns}")),
        { prices }.join("\n"),
        { problems }.join("\n"),
        { discounts }.join("\n"),
        summary.into_iter().flatten().join(""),
    ];
    parts.iter().filter(|part| !part.is_empty()).join("\n\n")
}
