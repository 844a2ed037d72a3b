//! A journal's steps as short labelled lines, for the demo.

use faden_actors::store::journal::{SessionStep, ShopStep};
use faden_bdi::belief::Change;
use faden_bdi::command::{Say, SessionCommand};
use faden_bdi::desire::Ranking;
use faden_bdi::intention::{Kind, StatusChange};
use faden_bdi::percept::{SessionEvent, ShopEvent};
use faden_bdi::reconsider::session::Agenda;
use itertools::Itertools;

use super::Explainer;
use crate::explain::words::say;

pub(crate) type Line = (&'static str, String);

impl Explainer<'_> {
    pub fn narrate_shop(self, ShopStep { percept, revision, decision, .. }: &ShopStep) -> Vec<Line> {
        let mut lines = vec![("percept", self.shop_event(&percept.source, &percept.content))];
        match percept.content {
            ShopEvent::Price { .. } | ShopEvent::Stock { .. } | ShopEvent::CompetitorPrice { .. } => {}
            ShopEvent::Done { .. } | ShopEvent::Sold { .. } => return lines,
            _ => return Vec::new(),
        }
        lines.push(("belief", self.changes(&revision.changes).chain([self.verdict(revision.verdict)]).join(" ")));
        let ranked = decision.desires.iter().filter(|(_, Ranking(ranked))| !ranked.is_empty());
        lines.extend(ranked.map(|(product, ranking)| {
            (
                "desires",
                say!(self.language, "why-desires", product = self.title(product), ranking = self.ranking(ranking)),
            )
        }));
        lines.extend(decision.blocked.iter().map(|blocked| ("blocked", self.blocked(blocked).text)));
        lines.extend(self.status_changes(&decision.status_changes));
        lines.extend(decision.status_changes.is_empty().then(|| ("intention", say!(self.language, "why-no-change"))));
        lines.extend(decision.commands.iter().map(|command| ("command", self.command(command))));
        lines
    }

    pub fn narrate_session(self, step: &SessionStep) -> Vec<Line> {
        let percept = match &step.percept.content {
            SessionEvent::Message { acts, .. } => say!(self.language, "why-understood", acts = self.acts(acts)),
            SessionEvent::Summarized { .. } | SessionEvent::Due => return Vec::new(),
            event => self.session_event(event),
        };
        let (mut lines, desires) = (vec![("percept", percept)], &step.decision.desires);
        lines.extend((!desires.0.is_empty()).then(|| ("desires", self.ranking(desires))));
        lines.extend(self.status_changes(&step.decision.status_changes));
        lines.extend(self.steered(step));
        let is_search = matches!(step.decision.command, Some(SessionCommand::Search { .. }));
        lines.extend(self.session_command(step).filter(|_| !is_search).map(|text| ("command", text)));
        lines
    }

    pub fn narrate_kept(self, agenda: &Agenda) -> Option<Line> {
        let what = self.purchase(&agenda.active()?.subject);
        Some(("intention", say!(self.language, "why-stays", what = what)))
    }

    /// What a list shows last because it is scarce.
    pub(super) fn steered(self, step: &SessionStep) -> Option<Line> {
        let Some(SessionCommand::Reply { speech }) = &step.decision.command else { return None };
        let list = speech.iter().find(|say| matches!(say, Say::List { .. }))?.showings();
        let last = list.last().filter(|_| list.len() > 1)?;
        let is_steered = step.offers.offer(&last.product)?.is_steered(&last.options);
        is_steered.then(|| ("intention", say!(self.language, "why-steered", product = self.title(&last.product))))
    }

    /// Variants that changed alike share a phrase.
    fn changes(self, changes: &[Change]) -> impl Iterator<Item = String> {
        let alike =
            changes.chunk_by(|one, other| (&one.belief, &one.from, &one.to) == (&other.belief, &other.from, &other.to));
        alike.map(move |alike| match self.beliefs.product_of(&alike[0].subject).filter(|_| alike.len() > 1) {
            Some(product) => self.change(&Change { subject: product.id().to_string(), ..alike[0].clone() }),
            None => self.change(&alike[0]),
        })
    }

    fn status_changes(self, changes: &[StatusChange]) -> impl Iterator<Item = Line> {
        let latest = changes.chunk_by(|one, other| one.intention == other.intention).filter_map(|path| path.last());
        latest.map(move |change| {
            let what = match change.kind {
                Kind::Purchase | Kind::Handover => self.session_intention(&change.intention, &change.subject),
                Kind::Steer => say!(self.language, "why-steer", product = self.name(&change.subject)),
                Kind::Discount => say!(self.language, "why-a-discount", product = self.name(&change.subject)),
            };
            ("intention", self.status_change(what, change.to, change.reason))
        })
    }
}
