//! A purchase, and a session's other steps, in words.

use faden_actors::admin::sessions::Moment;
use faden_actors::store::journal::SessionStep;
use faden_bdi::act::Act;
use faden_bdi::advice::{Facet, MAX_QUESTIONS, Rationale};
use faden_bdi::cart::Cart;
use faden_bdi::command::{Say, SessionCommand};
use faden_bdi::id::{IntentionId, SessionId};
use faden_bdi::intention::{Kind, Status, StatusChange};
use faden_bdi::need::{Need, Unmet};
use faden_bdi::percept::SessionEvent;
use faden_bdi::step::session::SessionState;
use itertools::Itertools;

use super::{Explainer, Line, Stage, Step, Why};
use crate::explain::words::{say, utc};

const PRODUCTS_NAMED: usize = 6;

fn status_changes(moment: &Moment) -> impl DoubleEndedIterator<Item = &StatusChange> {
    moment.entry.steps.iter().flat_map(|step| &step.decision.status_changes)
}

impl Explainer<'_> {
    /// Every turn of its life counts, also one that left it as it was.
    pub(super) fn tell_in_session(
        self,
        id: &IntentionId,
        session: SessionId,
        state: &SessionState,
        moments: &[Moment],
    ) -> Option<Why> {
        let kept = state.agenda.intentions().iter().find(|intention| intention.id == *id);
        let request = state.agenda.requests().iter().find(|request| request.id == *id);
        let last = moments.iter().flat_map(status_changes).rfind(|change| change.intention == *id);
        let (subject, status, reason) = kept
            .map(|kept| (&kept.subject, kept.status(), kept.reason()))
            .or(request.map(|request| (&request.subject, request.status(), request.reason())))
            .or(last.map(|change| (&change.subject, change.to, change.reason)))?;
        let has = |moment: &Moment, test: fn(&StatusChange) -> bool| {
            status_changes(moment).any(|change| change.intention == *id && test(change))
        };
        let start = moments.iter().position(|moment| has(moment, |change| change.from.is_none())).unwrap_or(0);
        let end = moments.iter().position(|moment| has(moment, |change| !change.to.is_open()));
        let life = &moments[start..end.map_or(if status.is_open() { moments.len() } else { start }, |end| end + 1)];
        let grounds = kept.map(|kept| &kept.committed_on).map(|grounds| {
            say!(self.language, "why-purchase-grounds", turn = grounds.turn, need = self.need(&grounds.need))
        });
        let grounds =
            grounds.or(request.map(|it| say!(self.language, "why-request-grounds", turn = it.committed_on.turn)));
        let standing = match kept.filter(|_| status == Status::Active) {
            Some(kept) => {
                let progress = self.language.term("progress", &kept.plan.progress);
                say!(self.language, "why-pursued", progress = progress, until = utc(kept.deadline))
            }
            None => match request.filter(|request| request.is_open()) {
                Some(request) => say!(self.language, "why-request-open", until = utc(request.deadline)),
                None => self.ending(status, reason),
            },
        };
        Some(Why {
            id: id.clone(),
            session: Some(session),
            product: None,
            title: self.session_intention(id, subject),
            status,
            reason,
            grounds: grounds.unwrap_or_default(),
            steps: life.iter().map(|moment| Step { at: moment.at, lines: self.moment(moment, id) }).collect(),
            standing,
        })
    }

    pub fn session_intention(self, id: &IntentionId, subject: &str) -> String {
        match Kind::Handover.has(id) {
            true => say!(self.language, "why-request", matter = self.language.term("matter", &subject)),
            false => self.purchase(subject),
        }
    }

    pub fn purchase(self, subject: &str) -> String {
        say!(self.language, "why-purchase", subject = subject)
    }

    fn moment(self, moment: &Moment, id: &IntentionId) -> Vec<Line> {
        let mut lines = Vec::new();
        for (place, step) in moment.entry.steps.iter().enumerate() {
            let stage = if place == 0 { Stage::Percept } else { Stage::Outcome };
            lines.push(stage.says(self.session_event(&step.percept.content)));
            if let SessionEvent::Message { acts, .. } = &step.percept.content {
                lines.push(Stage::Belief.says(say!(self.language, "why-understood", acts = self.acts(acts))));
            }
            if place + 1 == moment.entry.steps.len() && !step.decision.desires.0.is_empty() {
                lines.push(Stage::Desires.says(self.ranking(&step.decision.desires)));
            }
            let latest = step.decision.status_changes.iter().rev().unique_by(|change| &change.intention).collect_vec();
            lines.extend(latest.into_iter().rev().map(|change| Line {
                see: Some(change.intention.clone()).filter(|other| other != id),
                ..Stage::Decision.says(self.status_change(
                    self.session_intention(&change.intention, &change.subject),
                    change.to,
                    change.reason,
                ))
            }));
            if place + 1 == moment.entry.steps.len() && status_changes(moment).all(|change| change.intention != *id) {
                lines.push(Stage::Decision.says(say!(self.language, "why-kept")));
            }
            lines.extend(self.steered(step).map(|(_, text)| Stage::Decision.says(text)));
            lines.extend(self.session_command(step).map(|text| Stage::Command.says(text)));
        }
        let reply = moment.entry.answer.as_ref().map(|answer| &answer.reply.text);
        lines.extend(reply.map(|text| Stage::Command.says(say!(self.language, "why-reply", text = text))));
        lines
            .extend(moment.entry.quarantined.as_ref().map(|_| Stage::Outcome.says(say!(self.language, "quarantined"))));
        lines
    }

    pub fn session_event(self, event: &SessionEvent) -> String {
        let l = self.language;
        match event {
            SessionEvent::Message { text, .. } => say!(l, "heard-message", text = text),
            SessionEvent::Found { findings } if findings.products.is_empty() => say!(l, "heard-nothing"),
            SessionEvent::Found { findings } => {
                let products = findings.products.iter().take(PRODUCTS_NAMED).map(|id| self.title(id)).join(", ");
                match findings.unmet.as_slice() {
                    [] => say!(l, "heard-found", products = products),
                    unmet => say!(l, "heard-nearest", products = products, unmet = self.unmet(unmet)),
                }
            }
            SessionEvent::CartWritten { cart: Some(cart), .. } => say!(l, "heard-cart", cart = self.cart(cart)),
            SessionEvent::Viewed { product } => say!(l, "heard-viewed", product = self.title(product)),
            SessionEvent::Ordered { lines } => {
                let lines = lines.iter().map(|line| format!("{} × {}", line.quantity, self.name(line.sku.as_str())));
                say!(l, "heard-ordered", lines = { lines }.join(", "))
            }
            other => l.term("heard", other),
        }
    }

    pub(super) fn session_command(self, step: &SessionStep) -> Option<String> {
        Some(match step.decision.command.as_ref()? {
            SessionCommand::Search { query } => say!(self.language, "why-search", need = self.need(&query.need)),
            SessionCommand::FindAddOn { product } => say!(self.language, "why-add-on", product = self.title(product)),
            SessionCommand::SetLines { changes } => {
                let mut lines = changes.iter().map(|line| format!("{} × {}", line.to, self.name(line.sku.as_str())));
                say!(self.language, "why-set-lines", lines = lines.join(", "))
            }
            SessionCommand::QuoteDelivery { .. } => say!(self.language, "why-delivery"),
            SessionCommand::ReadOrders { .. } => say!(self.language, "why-orders"),
            SessionCommand::Reply { speech } => speech.iter().find_map(|say| self.advice(say))?,
        })
    }

    pub(super) fn advice(self, said: &Say) -> Option<String> {
        let l = self.language;
        Some(match said {
            Say::AskSplit { split } => {
                let facet = match &split.facet {
                    Facet::Option(name) | Facet::Attribute(name) => l.term("axis", name),
                    other => l.term("facet", other),
                };
                say!(l, "why-split", facet = facet, choices = split.choices.len(), most = MAX_QUESTIONS)
            }
            Say::Pick { item } => {
                let reason = match item.rationale.as_ref()? {
                    Rationale::Words(words) => say!(l, "rationale-words", words = words.join(", ")),
                    other => l.term("rationale", other),
                };
                say!(l, "why-pick", product = self.title(&item.product), reason = reason)
            }
            _ => return None,
        })
    }

    pub fn acts(self, acts: &[Act]) -> String {
        let act = |act: &Act| {
            let about = match act {
                Act::Seek { need, .. } => self.need(need),
                _ => act.products().take(PRODUCTS_NAMED).map(|id| self.title(id)).join(", "),
            };
            let name = self.language.term("act", act);
            if about.is_empty() { name } else { format!("{name} ({about})") }
        };
        acts.iter().map(act).join("; ")
    }

    pub fn need(self, need: &Need) -> String {
        let l = self.language;
        let options = need.options.iter().map(|(axis, value)| format!("{} {value}", l.term("axis", axis)));
        let without = need.without.iter().map(|word| say!(l, "need-without", word = word));
        let purpose = (!need.purpose.is_empty()).then(|| say!(l, "need-for", words = need.purpose.join(" ")));
        let [min, max] =
            [need.budget.min, need.budget.max].map(|bound| bound.map(|bound| bound.round_dp(2).normalize()));
        let budget = match (min, max) {
            (Some(min), Some(max)) => Some(say!(l, "need-between", min = min, max = max)),
            (Some(min), None) => Some(say!(l, "need-from", min = min)),
            (None, max) => max.map(|max| say!(l, "need-up-to", max = max)),
        };
        let layout =
            [need.label()].into_iter().chain(need.with.iter().cloned()).chain(purpose).chain(options).chain(without);
        layout.chain(budget).filter(|part| !part.is_empty()).unique().join(", ")
    }

    pub fn unmet(self, unmet: &[Unmet]) -> String {
        let one = |unmet: &Unmet| match unmet {
            Unmet::Option(axis) => self.language.term("axis", axis),
            Unmet::Word(word) => word.clone(),
            Unmet::Exclusion(word) => say!(self.language, "need-without", word = word),
            Unmet::Record(_) => say!(self.language, "unmet-record"),
            other => self.language.term("unmet", other),
        };
        unmet.iter().map(one).join(", ")
    }

    pub fn cart(self, cart: &Cart) -> String {
        if cart.lines.is_empty() {
            return say!(self.language, "cart-empty");
        }
        cart.lines.iter().map(|line| format!("{} × {}", line.quantity, self.name(line.sku.as_str()))).join(", ")
    }
}
