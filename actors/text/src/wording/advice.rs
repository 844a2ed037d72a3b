//! A recommendation, a card's reason, and the question that narrows a search.

use faden_bdi::advice::{Choice, Facet, Rationale, Split};
use faden_bdi::command::Showing;
use faden_bdi::money::Money;
use faden_bdi::need::Budget;
use faden_bdi::offer::Offer;
use itertools::Itertools;

use super::{Writer, passage};
use crate::action::Action;

impl Writer<'_> {
    pub(super) fn pick(&mut self, item: &Showing) {
        let Some((offer, rationale)) = self.offer(&item.product).zip(item.rationale.as_ref()) else { return };
        let (id, facts) = match rationale {
            Rationale::Words(words) => ("pick-text", passage::about(words, offer, self.setting.language)),
            Rationale::Rating => ("pick-rating", self.rating(offer).unwrap_or_default()),
            Rationale::Sales => ("pick-sales", String::new()),
            _ => ("pick-cheapest", String::new()),
        };
        self.tell(id, &[("product", &self.title(&offer.id)), ("price", &self.price(item)), ("facts", &facts)]);
    }

    pub(super) fn rating(&self, offer: &Offer) -> Option<String> {
        let stars = offer.listing.rating?.round_dp(1).normalize().to_string();
        Some(self.fill("rating", &[("stars", &stars.replace('.', &self.fill("number-decimal", &[])))]))
    }

    /// What singles the product out for this wish. Where nothing does, what it is.
    pub(super) fn reason(&self, offer: &Offer, showing: &Showing) -> String {
        let quote = |words: &[String]| passage::phrase(words, offer, self.setting.language);
        let regular = self.shown_variant(showing).and_then(|variant| variant.regular_price);
        let stated = match &showing.rationale {
            Some(Rationale::Words(words)) => quote(words),
            Some(Rationale::Cheapest) => Some(self.fill("reason-cheapest", &[])),
            Some(Rationale::Dearest) => Some(self.fill("reason-dearest", &[])),
            Some(Rationale::Sales) => Some(self.fill("reason-sales", &[])),
            Some(Rationale::Novelty) => Some(self.fill("reason-novelty", &[])),
            Some(Rationale::Rating) | None => None,
        };
        stated
            .or_else(|| regular.map(|regular| self.fill("reason-reduced", &[("regular", &self.money(regular))])))
            .or_else(|| quote(&[]))
            .or_else(|| offer.category.levels().next_back().map(str::to_owned))
            .unwrap_or_else(|| self.fill("reason-title", &[]))
    }

    pub(super) fn ask_split(&mut self, Split { facet, choices }: &Split) {
        let labels = choices.iter().map(|choice| self.label(choice)).collect_vec();
        let (id, axis) = match facet {
            Facet::Kind => ("split-kind", String::new()),
            Facet::Option(axis) | Facet::Attribute(axis) => ("split-option", self.axis(axis)),
            Facet::Brand => ("split-brand", String::new()),
            Facet::Budget => ("split-budget", String::new()),
        };
        self.tell(id, &[("axis", &axis), ("values", &self.enumerate("or", &labels))]);
        if self.suggestions.is_empty() {
            self.suggest("choice-show", Action::More);
        }
        let actions = choices.iter().map(|choice| Action::Narrow { to: choice.clone() });
        self.suggestions.splice(..0, labels.into_iter().zip(actions));
    }

    fn label(&self, choice: &Choice) -> String {
        let Choice::Budget(Budget { min, max }) = choice else { return choice.name().unwrap_or_default().to_owned() };
        let [min, max] = [min, max].map(|bound| bound.map(|bound| self.money(Money::new(bound, self.currency()))));
        let id = match (&min, &max) {
            (Some(_), Some(_)) => "choice-between",
            (Some(_), None) => "choice-from",
            _ => "choice-up-to",
        };
        self.fill(id, &[("min", &min.unwrap_or_default()), ("max", &max.unwrap_or_default())])
    }
}
