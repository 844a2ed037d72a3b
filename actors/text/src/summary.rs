//! Folds turns into a summary whose every list is bounded.

use faden_bdi::act::{Act, Topic};
use faden_bdi::belief::session::{SessionBeliefs, Turn};
use faden_bdi::intention::Status;
use faden_bdi::need::append_new;
use faden_bdi::reconsider::session::Agenda;
use faden_bdi::summary::Summary;
use fluent_bundle::FluentArgs;
use itertools::Itertools;

use crate::language::Language;

const MAX_SOUGHT: usize = 8;
const MAX_DISCUSSED: usize = 12;
const MAX_UNANSWERED: usize = 5;
const MAX_LABEL_CHARS: usize = 80;
const MAX_NOTED_LINES: usize = 20;

/// The summary of all turns but the latest `keep`. Without a new `gist` from a model, the earlier one stays.
pub fn fold(beliefs: &SessionBeliefs, keep: usize, gist: Option<String>) -> Summary {
    let mut summary = beliefs.summary().cloned().unwrap_or_default();
    let turns = beliefs.turns();
    turns[..turns.len().saturating_sub(keep)].iter().for_each(|turn| take_in(&mut summary, turn));
    summary.gist = gist.or(summary.gist.take());
    summary.sizes = beliefs.sizes().cloned().collect();
    summary
}

/// The summary of the whole visit so far, with a note for staff.
pub fn visit_note(beliefs: &SessionBeliefs, agenda: &Agenda, language: &Language, gist: Option<String>) -> Summary {
    let summary = fold(beliefs, 0, gist);
    let purchases = |test: fn(Status) -> bool| {
        let meant = agenda.intentions().iter().filter(|intention| test(intention.status()));
        meant
            .filter(|intention| !intention.is_open() || intention.plan.chosen.is_none())
            .map(|intention| &intention.subject)
            .unique()
            .join(", ")
    };
    let lines = beliefs.cart().lines.iter().take(MAX_NOTED_LINES);
    let parts = [
        ("note-sought", summary.sought.join(", ")),
        ("note-sizes", summary.sizes.join(", ")),
        ("note-cart", lines.map(|line| format!("{} × {}", line.quantity, line.sku)).join(", ")),
        ("note-open", purchases(|status| status.is_open() || status == Status::Expired)),
        ("note-ordered", purchases(|status| status == Status::Achieved)),
        ("note-dropped", purchases(|status| status == Status::Abandoned)),
        ("note-unanswered", summary.unanswered.join(" / ")),
    ];
    let fill =
        |id, list: String| language.text(id, &FluentArgs::from_iter([("list", list), ("region", String::new())]));
    let note = parts.into_iter().filter(|(_, list)| !list.is_empty()).map(|(id, list)| fill(id, list)).join(" ");
    let note = if note.is_empty() { fill("note-empty", note) } else { note };
    // The note names the gist as a model's, since staff must not take it for a belief.
    let as_gist =
        |gist: &String| language.text("note-gist", &FluentArgs::from_iter([("gist", gist.as_str()), ("region", "")]));
    Summary { note: Some([note].into_iter().chain(summary.gist.iter().map(as_gist)).join("\n")), ..summary }
}

fn take_in(summary: &mut Summary, turn: &Turn) {
    summary.through_turn = turn.number;
    for act in &turn.acts {
        match act {
            Act::Seek { need, .. } if need.names_a_kind() => {
                append_new(&mut summary.sought, &[need.label().chars().take(MAX_LABEL_CHARS).collect()], MAX_SOUGHT);
            }
            Act::Service { entry: None }
            | Act::Contact
            | Act::Human
            | Act::Unclear
            | Act::Ask { topic: Topic::Unstated, .. }
                if !turn.text.trim().is_empty() =>
            {
                append_new(&mut summary.unanswered, std::slice::from_ref(&turn.text), MAX_UNANSWERED);
            }
            _ => {}
        }
        let product = act.item().and_then(|item| item.only()).filter(|_| !matches!(act, Act::Dislike { .. }));
        append_new(&mut summary.discussed, product.cloned().as_slice(), MAX_DISCUSSED);
    }
}
