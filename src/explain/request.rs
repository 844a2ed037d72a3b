//! A shopper's request as staff read it: in the inbox, a mail or a webhook.

use faden_actors::Agent;
use faden_actors::admin::inbox::Held;
use faden_bdi::id::{CustomerId, IntentionId, SessionId};
use faden_bdi::intention::{Reason, Status};
use faden_bdi::request::{Attachment, Matter};
use faden_bdi::time::Time;
use faden_text::summary::visit_note;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::words::{Language, say, utc};
use crate::terminal::printable;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = InboxItem)]
pub(crate) struct Item {
    #[schema(value_type = String)]
    pub id: IntentionId,
    /// Always `handover`.
    pub kind: String,
    #[schema(value_type = String)]
    pub session: SessionId,
    #[schema(value_type = Option<String>)]
    pub customer: Option<CustomerId>,
    pub locale: String,
    /// `question`, `order_change`, `return` or `complaint`.
    #[schema(value_type = String)]
    pub matter: Matter,
    #[schema(value_type = String)]
    pub status: Status,
    #[schema(value_type = String)]
    pub reason: Reason,
    /// Rises with all that the shopper adds.
    pub revision: u32,
    /// As the shopper wrote it. Nobody has checked that it is hers.
    pub contact: Option<String>,
    /// The shopper's own words.
    pub messages: Vec<String>,
    pub order: Option<String>,
    /// The shop vouches that the order is this customer's.
    pub is_order_verified: bool,
    /// The order's goods and state, or what is in doubt about it.
    pub order_note: Option<String>,
    /// What else happened in the conversation.
    pub visit_note: String,
    /// The messages and both notes as one text.
    pub note: String,
    #[schema(value_type = String, format = DateTime)]
    pub opened_at: Time,
    #[schema(value_type = String, format = DateTime)]
    pub deadline: Time,
}

fn order_note(attachment: &Attachment, l: Language) -> String {
    let order = match attachment {
        Attachment::Own(order) | Attachment::Assumed(order) => order,
        Attachment::Unverified(number) => return say!(l, "request-order-unverified", number = number),
    };
    let goods = order.goods.iter().map(|(name, quantity)| format!("{quantity} × {name}")).join(", ");
    let (date, total, state) = (order.placed_at.date_naive(), order.total, &order.state);
    let told =
        say!(l, "request-order", number = order.number, date = date, goods = goods, total = total, state = state);
    let doubt = matches!(attachment, Attachment::Assumed(_)).then(|| say!(l, "request-order-assumed"));
    [told].into_iter().chain(doubt).join(" ")
}

impl Item {
    pub fn of(Held { id, session, request }: &Held, agent: &Agent, l: Language) -> Self {
        let (plan, state) = (&request.plan, &session.state);
        let order_note = plan.order.as_ref().map(|order| order_note(order, l));
        let visit = visit_note(&state.beliefs, &state.agenda, agent.languages().for_locale(l.code()), None);
        let visit_note = visit.note.unwrap_or_default();
        let note = plan.messages.iter().chain(&order_note).chain([&visit_note]).join("\n");
        Self {
            id: request.id.clone(),
            kind: "handover".to_owned(),
            session: id.clone(),
            customer: session.owner().cloned(),
            locale: session.reply_locale(),
            matter: plan.matter,
            status: request.status(),
            reason: request.reason(),
            revision: plan.revision,
            contact: plan.contact.clone(),
            messages: plan.messages.clone(),
            order: plan.order.as_ref().map(|order| order.number().to_owned()),
            is_order_verified: matches!(plan.order, Some(Attachment::Own(_) | Attachment::Assumed(_))),
            note,
            order_note,
            visit_note,
            opened_at: request.transitions().first().map_or(request.deadline, |first| first.at),
            deadline: request.deadline,
        }
    }

    /// It has none of the shopper's words.
    pub fn headline(&self, l: Language) -> String {
        let news = match self.status {
            Status::Expired => "expired",
            Status::Abandoned => "withdrawn",
            _ if self.revision > 1 => "changed",
            _ => "new",
        };
        format!("{}: {} [{}]", l.term("handover", &news), l.term("matter", &self.matter), self.id)
    }

    /// Every line that a shopper can influence is quoted, so that none can pass for faden's own.
    pub fn letter(&self, l: Language) -> String {
        let quoted = |text: &str| {
            printable(text).split(['\n', '\u{2028}', '\u{2029}']).map(|line| format!("> {line}")).join("\n")
        };
        let contact = self.contact.as_deref().map_or_else(|| say!(l, "request-no-contact"), quoted);
        let who = self
            .customer
            .as_ref()
            .map_or_else(|| say!(l, "guest"), |id| format!("{} {}", say!(l, "customer"), printable(id.as_str())));
        let parts = [
            Some(format!("{}\n{who}, {}, {}", self.headline(l), self.locale, utc(self.opened_at))),
            Some(format!("{}:\n{contact}", say!(l, "request-contact"))),
            (!self.messages.is_empty())
                .then(|| format!("{}:\n{}", say!(l, "request-words"), quoted(&self.messages.join("\n\n")))),
            self.order_note.clone(),
            Some(format!("{}:\n{}", say!(l, "request-visit"), quoted(&self.visit_note))),
        ];
        parts.into_iter().flatten().join("\n\n")
    }
}
