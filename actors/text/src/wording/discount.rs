//! A discount, as this shopper will get it.

use faden_bdi::belief::quotes::{Displacement, Subscription};
use faden_bdi::cart::ExtraKind;
use faden_bdi::id::ProductId;
use faden_bdi::policy::Audience;

use super::Writer;

impl Writer<'_> {
    pub(super) fn discount(&mut self, product: &ProductId) {
        let Some((offer, discount)) = self.offer(product).and_then(|offer| Some((offer, offer.discount?))) else {
            return;
        };
        let (cart, eligibility) = (self.setting.beliefs.cart(), discount.eligibility);
        let is_for_all = discount.audience == Audience::Everyone;
        // The shop's own cart shows whether it applies.
        let is_due = (is_for_all || eligibility.subscription == Subscription::Confirmed)
            && cart.total.is_some()
            && offer.variants.iter().any(|variant| cart.quantity(&variant.sku) > 0);
        let has = |kind| cart.discounts().any(|it| it.kind == kind);
        let (percent, until, title) = (discount.percent.to_string(), self.date(discount.until), self.title(product));
        let terms = [("product", title.as_str()), ("percent", &percent), ("until", &until)];
        if is_due && has(ExtraKind::OwnPromotion) {
            return self.tell("discount-applied", &terms);
        }
        if is_due || (has(ExtraKind::Promotion) && !has(ExtraKind::OwnPromotion)) {
            return self.tell("discount-displaced", &terms);
        }
        let id = match eligibility.subscription {
            _ if is_for_all => "discount-for-everyone",
            Subscription::Confirmed => "discount-for-subscriber",
            Subscription::NotLoggedIn => "discount-after-login",
            Subscription::Missing | Subscription::Unknown => "discount",
        };
        self.tell(id, &terms);
        let caveat = self.fill("discount-not-combined", &[]);
        if eligibility.displacement == Displacement::InSome && !self.text.contains(&caveat) {
            self.push(&caveat);
        }
    }
}
