//! The template for each thing that the Planner can say.

use faden_bdi::advice::Choice;
use faden_bdi::command::Say;
use faden_bdi::id::ProductId;
use itertools::Itertools;

use super::Writer;
use crate::action::Action;
use crate::sizes;

impl Writer<'_> {
    pub(super) fn say(&mut self, say: &Say) {
        match say {
            Say::List { items, kind, has_more } => self.list(items, *kind, *has_more),
            Say::Comparison { items } => self.comparison(items),
            Say::Pick { item } => self.pick(item),
            Say::NoPick => self.tell("no-pick", &[]),
            Say::AskSplit { split } => self.ask_split(split),
            Say::Delivery { shipment, deliveries } => self.delivery(shipment, deliveries),
            Say::LineShort { sku, shortage, is_corrected } => self.line_short(sku, *shortage, *is_corrected),
            Say::AskFitCart => self.ask_yes_or_no("ask-fit-cart", &[]),
            Say::Outdated => self.tell("outdated", &[]),
            Say::NotSold { label } => self.tell("not-sold", &[("label", label)]),
            Say::Unmet { unmet, need } => self.unmet(unmet, need),
            Say::NothingMore => self.tell("nothing-more", &[]),
            Say::NothingCheaper => self.tell("nothing-cheaper", &[]),
            Say::NothingDearer => self.tell("nothing-dearer", &[]),
            Say::Later { label } => self.tell("later", &[("label", label)]),
            Say::KeptSize { size } => self.tell("kept-size", &[("size", size)]),
            Say::OfferSize { size } => self.offer_size(size),
            Say::Answer { item, topic, is_remembered } => self.answer(item, topic, *is_remembered),
            Say::NotRemembered => self.tell("not-remembered", &[]),
            Say::NotListed { name } => self.tell("not-listed", &[("name", name)]),
            Say::Discount { product } => self.discount(product),
            Say::DiscountGone { label } => self.tell("discount-gone", &[("name", label)]),
            Say::ReducedElsewhere { items } => self.reduced_elsewhere(items),
            Say::NoBargain => self.tell("no-bargain", &[]),
            Say::Confidential => self.tell("confidential", &[]),
            Say::PriceMoved { product, from, to } => {
                let (product, from, to) = (self.title(product), self.money(*from), self.money(*to));
                self.tell("price-moved", &[("product", &product), ("from", &from), ("to", &to)]);
            }
            Say::SoldOut { product, options } => self.tell("sold-out", &[("product", &self.name(product, options))]),
            Say::NoSuchVariant { product, options } => self.no_such_variant(product, options),
            Say::OtherVariants { product, options } => self.answers = self.other_variants(product, options),
            Say::NotForSale { product } => self.tell("not-for-sale", &[("product", &self.title(product))]),
            Say::OnlyLeft { sku, units, .. } => {
                self.tell("only-left", &[("product", &self.variant_name(sku)), ("units", &units.to_string())]);
            }
            Say::BadQuantity { min, max, step } => {
                let id = if *step > 1 { "bad-quantity-step" } else { "bad-quantity" };
                self.tell(id, &[("min", &min.to_string()), ("max", &max.to_string()), ("step", &step.to_string())]);
            }
            Say::LineSet { change } => self.line_set(change),
            Say::AlreadyInCart { sku, quantity, .. } => self.tell_line("already-in-cart", sku, *quantity),
            Say::LineCorrected { change, actual } => self.line_corrected(change, *actual),
            Say::NotInCart => self.tell("not-in-cart", &[]),
            Say::NothingToUndo => self.tell("nothing-to-undo", &[]),
            Say::Cart => self.cart(),
            Say::Total => self.total(),
            Say::Checkout => {
                self.tell("checkout", &[]);
                self.suggestions.clear();
                self.wants_checkout = true;
            }
            Say::CartUnavailable => self.tell("cart-unavailable", &[]),
            Say::AskOption { product, axis, values } => self.ask_option(product, axis, values.clone()),
            Say::AskWhich { items } => self.ask_which(items),
            Say::AskWhat => self.tell("ask-what", &[]),
            Say::AskAdd { item } | Say::OfferAddOn { item } => {
                let id = if matches!(say, Say::AskAdd { .. }) { "ask-add" } else { "offer-add-on" };
                let (product, price) = (self.name(&item.product, &item.options), self.price_for(item));
                self.ask_yes_or_no(id, &[("product", &product), ("price", &price)]);
            }
            Say::AskRemove { product } => self.ask_yes_or_no("ask-remove", &[("product", &self.title(product))]),
            Say::AskQuantity { product, quantity } => {
                let (product, quantity) = (self.title(product), quantity.to_string());
                self.ask_yes_or_no("ask-quantity", &[("product", &product), ("quantity", &quantity)]);
            }
            Say::AskSwap { product, to } => {
                let variants = self.offer(product).into_iter().flat_map(|offer| &offer.variants);
                let line =
                    variants.filter(|variant| self.setting.beliefs.cart().quantity(&variant.sku) > 0).exactly_one();
                let product = line.map_or_else(|_| self.title(product), |line| self.variant_name(&line.sku));
                let other = self.name(&to.product, &to.options);
                self.ask_yes_or_no("ask-swap", &[("product", &product), ("other", &other)]);
            }
            Say::AskUndo => self.ask_yes_or_no("ask-undo", &[]),
            Say::AskClear => self.ask_yes_or_no("ask-clear", &[]),
            Say::AskDirection { current, other } => {
                self.ask_yes_or_no("ask-direction", &[("current", current), ("other", other)]);
            }
            Say::LeadBackToCart { product } => {
                self.tell("lead-back-cart", &[("product", &self.title(product))]);
                self.suggest("choice-checkout", Action::Checkout);
            }
            Say::LeadBackToList { label, products } => self.lead_back(label, products),
            Say::Dropped { label } => self.tell("dropped", &[("label", label)]),
            Say::Farewell => self.tell("farewell", &[]),
            Say::Noted => self.tell("noted", &[]),
            Say::Greeting => self.tell("greeting", &[]),
            Say::Welcome => self.tell("welcome", &[]),
            Say::Help { departments } => self.help(departments),
            Say::Service { entry } => self.service(entry.as_deref()),
            Say::AfterSale { news } => self.after_sale(news),
            Say::HandOver => self.contact(),
            Say::Contact if self.setting.contact.trim().is_empty() => self.offer_person(),
            Say::Contact => self.refer_to_staff(),
            Say::Languages => self.tell("languages", &[]),
            Say::Unclear => {
                self.tell("unclear", &[]);
                self.contact();
            }
            Say::OfferHelp => {
                self.tell("offer-help", &[]);
                self.offer_person();
            }
        }
    }

    fn ask_option(&mut self, product: &ProductId, axis: &str, mut values: Vec<String>) {
        sizes::sort(&mut values);
        let (title, listed) = (self.title(product), self.enumerate("or", &values));
        self.tell("ask-option", &[("product", &title), ("axis", &self.axis(axis)), ("values", &listed)]);
        self.answers.extend(values.into_iter().map(|value| {
            (value.clone(), Action::Choose { product: product.clone(), options: [(axis.to_owned(), value)].into() })
        }));
    }

    /// After a question about the size, the other sizes stay on offer.
    fn offer_size(&mut self, size: &str) {
        let sizes = std::mem::take(&mut self.answers);
        self.ask_yes_or_no("offer-size", &[("size", size)]);
        self.answers.extend(sizes);
    }

    fn lead_back(&mut self, label: &str, products: &[ProductId]) {
        let titles: Vec<_> = products.iter().map(|product| self.title(product)).collect();
        let id = if titles.is_empty() { "lead-back-search" } else { "lead-back-list" };
        self.tell(id, &[("label", label), ("products", &self.enumerate("or", &titles))]);
        self.suggestions.extend(titles.into_iter().zip(products.iter().map(Action::choose)));
        if products.is_empty() {
            self.suggest("choice-show", Action::More);
        }
    }

    fn help(&mut self, departments: &[String]) {
        self.tell("help", &[]);
        if !departments.is_empty() {
            self.tell("help-departments", &[("departments", &self.enumerate("and", departments))]);
            let narrow = |name: &String| (name.clone(), Action::Narrow { to: Choice::Kind(name.as_str().into()) });
            self.suggestions.extend(departments.iter().map(narrow));
        }
    }

    fn service(&mut self, entry: Option<&str>) {
        match entry.and_then(|topic| self.setting.faq.answer(topic, self.setting.language)) {
            Some(answer) => self.push(answer),
            None => {
                self.tell("service-unknown", &[]);
                self.refer_to_staff();
            }
        }
    }

    pub(super) fn refer_to_staff(&mut self) {
        self.contact();
        self.offer_person();
    }

    fn contact(&mut self) {
        if std::mem::replace(&mut self.has_told_contact, true) {
            return;
        }
        match self.setting.contact.trim() {
            "" => self.tell("no-contact", &[]),
            // The line ends with it, so that no full stop gets into an address.
            contact => self.line("contact", &[("contact", contact)]),
        }
    }
}
