//! Wishes: starting, narrowing, resuming and giving up a purchase.

use rust_decimal::{Decimal, dec};

use super::turn::Deliberation;
use super::{Awaited, Purchase, Purpose, Question, Search};
use crate::act::{Act, Item, Manner};
use crate::command::{ListKind, Query, Say, SessionCommand, Showing};
use crate::desire::Progress;
use crate::id::{IntentionId, ProductId};
use crate::intention::{Intention, Reason, Status};
use crate::need::{Budget, Need, Options, SIZE, Unmet, Waiver, append_new, fits};
use crate::offer::Offer;
use crate::percept::Findings;

const MAX_SEEN: usize = 40;
const CENT: Decimal = dec!(0.01);

impl Deliberation<'_> {
    pub(super) fn seek(&mut self, stated: Need, mut manner: Manner) {
        let purchase = match stated.names_a_kind() {
            // A kind that the shop has settles what "anything" was to be.
            true => self.find_purchase(|plan| {
                plan.need.shares_kind_with(&stated) || (plan.need.is_any_kind && !stated.kinds.is_empty())
            }),
            false if stated.is_any_kind => self.find_purchase(|plan| plan.need.is_any_kind),
            false => self.current_id(),
        };
        if purchase.is_none() && !stated.kinds.is_empty() && self.has_said(|say| matches!(say, Say::List { .. })) {
            self.say(Say::Later { label: stated.label() });
            self.queue(stated);
            return;
        }
        if matches!(&self.agenda.work.asked, Some(Question::Direction { other }) if other.shares_kind_with(&stated)) {
            manner = Manner::Instead;
        }
        let known = purchase.as_ref().and_then(|id| self.purchase(id)).map(|plan| plan.need.clone());
        let mut need = known.or_else(|| self.agenda.early.take()).unwrap_or_default();
        need.refine(&stated);
        if !need.names_a_kind() && need.with.is_empty() && !need.is_any_kind {
            self.agenda.early = Some(need);
            return self.say(Say::AskWhat);
        }
        self.search(Search { purchase, need, purpose: Purpose::Wish(manner) }, Vec::new());
    }

    pub(super) fn cheaper(&mut self, than: Option<&ProductId>) {
        let named = than.and_then(|product| self.offer(product));
        let purchase = match named {
            Some(offer) => self.find_purchase(|plan| plan.covers(offer)),
            None => self.current_id(),
        };
        let plan = purchase.as_ref().and_then(|id| self.purchase(id));
        let Some(mut need) = plan.map(|plan| plan.need.clone()).or_else(|| named.map(need_like)) else {
            return self.say(Say::AskWhat);
        };
        let prices = match named {
            Some(offer) => Showing::for_need(offer, &need).price.map(|price| price.amount),
            None => self.quoted(purchase.as_ref()).min(),
        };
        need.budget = Budget { min: None, max: prices.map(|price| price - CENT) };
        self.search(Search { purchase, need, purpose: Purpose::Cheaper }, Vec::new());
    }

    pub(super) fn dearer(&mut self) {
        let Some((id, mut need)) = self.current_need() else { return self.say(Say::AskWhat) };
        need.budget = Budget { min: self.quoted(Some(&id)).max().map(|price| price + CENT), max: None };
        self.search(Search { purchase: Some(id), need, purpose: Purpose::Dearer }, Vec::new());
    }

    pub(super) fn more(&mut self) {
        let Some((id, need)) = self.current_need() else { return self.say(Say::AskWhat) };
        let seen = self.purchase(&id).map(|plan| plan.seen.clone()).unwrap_or_default();
        self.search(Search { purchase: Some(id), need, purpose: Purpose::More }, seen);
    }

    /// Looks for something like a product whose variant cannot be had.
    pub(super) fn seek_alternatives(&mut self, offer: &Offer, options: &Options) {
        let purchase = self.find_purchase(|plan| plan.covers(offer));
        let known = purchase.as_ref().and_then(|id| self.purchase(id)).map(|plan| plan.need.clone());
        let mut need = known.unwrap_or_else(|| need_like(offer));
        need.options.extend(options.get_key_value(SIZE).map(|(axis, size)| (axis.clone(), size.clone())));
        self.search(Search { purchase, need, purpose: Purpose::Alternatives }, vec![offer.id.clone()]);
    }

    fn current_need(&self) -> Option<(IntentionId, Need)> {
        let id = self.current_id()?;
        let need = self.purchase(&id)?.need.clone();
        Some((id, need))
    }

    fn quoted(&self, purchase: Option<&IntentionId>) -> impl Iterator<Item = Decimal> {
        let plan = purchase.and_then(|id| self.purchase(id));
        let listed = plan.into_iter().flat_map(|plan| plan.shown.iter().chain(&plan.chosen));
        listed.filter_map(|showing| Some(showing.price?.amount))
    }

    fn search(&mut self, search: Search, mut skip: Vec<ProductId>) {
        let plan = search.purchase.as_ref().and_then(|id| self.purchase(id));
        skip.extend(plan.into_iter().flat_map(|plan| plan.disliked.iter().cloned()));
        let is_new = plan.is_none_or(|plan| plan.progress == Progress::Searching);
        let earlier_sizes = self.inputs.beliefs.sizes().filter(|_| is_new).cloned().collect();
        let asked = plan.map(|plan| plan.asked.clone()).unwrap_or_default();
        let query = Box::new(Query { need: search.need.clone(), earlier_sizes, skip, asked });
        self.order(SessionCommand::Search { query }, Awaited::Findings(Box::new(search)));
    }

    pub(super) fn found(&mut self, mut search: Search, findings: &Findings) {
        let is_exact = findings.unmet.is_empty() && !findings.products.is_empty();
        let manner = match search.purpose {
            Purpose::Wish(manner) => manner,
            _ if is_exact => Manner::Also,
            Purpose::Cheaper => return self.say(Say::NothingCheaper),
            Purpose::Dearer => return self.say(Say::NothingDearer),
            Purpose::More => return self.say(Say::NothingMore),
            Purpose::Alternatives if findings.unmet.iter().all(|unmet| *unmet == Unmet::Budget) => Manner::Also,
            Purpose::Alternatives => return,
        };
        if findings.products.is_empty() {
            return self.found_nothing(search, findings);
        }
        self.account_for(&mut search.need, findings);
        let items = self.arrange(findings, &search.need);
        if search.need.kinds.is_empty() && !search.need.is_any_kind {
            let offers = findings.products.iter().filter_map(|product| self.offer(product));
            search.need.kinds = offers.map(|offer| offer.category.clone()).collect();
        }
        let id = self.commit(&search, manner);
        let split = findings.split.clone().filter(|_| matches!(search.purpose, Purpose::Wish(_)));
        if split.is_none() || !self.asks_first(&id, &search, manner) {
            self.present(&id, items, list_kind(&search, findings), findings.has_more);
            self.offer_usual_size(&search.need);
        }
        if let Some(split) = split.filter(|_| self.agenda.question.is_none()) {
            self.ask_split(&id, split);
        }
    }

    fn found_nothing(&mut self, search: Search, findings: &Findings) {
        if search.purpose == Purpose::Alternatives {
            return;
        }
        if findings.unmet.contains(&Unmet::Kind) {
            return self.aside(Say::NotSold { label: search.need.label() });
        }
        if findings.unmet.is_empty() {
            return self.say(Say::NothingMore);
        }
        self.aside(Say::Unmet { unmet: Unmet::Availability, need: Box::new(search.need) });
        let is_unattainable = |intention: &Intention<Purchase>| {
            Some(&intention.id) == search.purchase.as_ref()
                && intention.commitment.drops_the_unattainable()
                && !intention.plan.is_in_cart()
        };
        self.end_all(is_unattainable, Status::Abandoned, Reason::Unavailable);
    }

    /// Tells which constraints failed, and lets go of those that would fail every later search too.
    fn account_for(&mut self, need: &mut Need, findings: &Findings) {
        if let Some(size) = &findings.kept_size {
            need.options.insert(SIZE.to_owned(), size.clone());
            self.say(Say::KeptSize { size: size.clone() });
        }
        for unmet in &findings.unmet {
            self.say(Say::Unmet { unmet: unmet.clone(), need: Box::new(need.clone()) });
            match unmet {
                Unmet::Word(word) | Unmet::Exclusion(word) => {
                    need.waive(&Waiver::Word(word.clone()));
                    if need.words.len() > 1 {
                        need.words.retain(|known| known != word);
                    }
                }
                Unmet::Record(_) => need.order = None,
                Unmet::Option(axis) if axis != SIZE => need.waive(&Waiver::Option(axis.clone())),
                _ => {}
            }
        }
    }

    /// The list to show. What a `steer` intention protects comes last, unless the shopper asked for an order.
    fn arrange(&self, findings: &Findings, need: &Need) -> Vec<Showing> {
        let offers = findings.products.iter().filter_map(|product| self.offer(product));
        let mut offers: Vec<_> = offers.take(self.inputs.policy.chat.max_products).collect();
        if need.order.is_none() {
            offers.sort_by_cached_key(|offer| offer.is_steered(&offer.applicable(&need.options)));
        }
        let rationale = |offer: &Offer| findings.rationales.get(&offer.id).cloned();
        offers.into_iter().map(|it| Showing { rationale: rationale(it), ..Showing::for_need(it, need) }).collect()
    }

    /// Makes the purchase for this search the active one, and settles what becomes of the one before.
    fn commit(&mut self, search: &Search, manner: Manner) -> IntentionId {
        let known = search.purchase.clone().filter(|id| self.purchase(id).is_some());
        if let Some(active) = self.agenda.active().filter(|active| Some(&active.id) != known.as_ref())
            && !active.plan.is_in_cart()
        {
            let id = active.id.clone();
            match manner {
                Manner::Instead => self.turn(&id, Status::Abandoned, Reason::ChangedMind),
                Manner::Plain if active.commitment.follows_desires() => {
                    self.turn(&id, Status::Abandoned, Reason::DesireShifted);
                }
                _ => {}
            }
        }
        let id = known.unwrap_or_else(|| self.propose(search.need.clone()));
        self.activate(&id);
        if let Some(plan) = self.purchase_mut(&id) {
            plan.need = search.need.clone();
            if search.purpose != Purpose::More {
                plan.seen.clear();
            }
        }
        self.rename(&id);
        id
    }

    fn present(&mut self, id: &IntentionId, items: Vec<Showing>, kind: ListKind, has_more: bool) {
        let products: Vec<_> = items.iter().map(|item| item.product.clone()).collect();
        if let Some(plan) = self.purchase_mut(id) {
            append_new(&mut plan.seen, &products, MAX_SEEN);
            (plan.shown, plan.drift) = (items.clone(), None);
            if plan.progress == Progress::Searching {
                plan.progress = Progress::Choosing;
            }
        }
        self.show_list(items, kind, has_more);
    }

    pub(super) fn show_list(&mut self, items: Vec<Showing>, kind: ListKind, has_more: bool) {
        let products: Vec<_> = items.iter().map(|item| item.product.clone()).collect();
        self.agenda.focus = (products.len() == 1).then(|| Item::of(products[0].clone()));
        self.agenda.compared.clear();
        self.agenda.screen = products;
        self.agenda.work.is_on_topic = true;
        // Positions must mean one thing, so a reply holds one list.
        self.agenda.work.speech.retain(|say| !matches!(say, Say::List { .. } | Say::AskSplit { .. }));
        self.say(Say::List { items, kind, has_more });
    }

    fn offer_usual_size(&mut self, need: &Need) {
        if self.agenda.has_offered_size || need.options.contains_key(SIZE) || self.agenda.question.is_some() {
            return;
        }
        let offers = self.agenda.screen.iter().filter_map(|product| self.offer(product));
        let sizes: Vec<_> = offers.flat_map(|offer| offer.values(SIZE, &Options::new())).collect();
        let usual = self.agenda.work.usual_sizes.iter().find(|usual| sizes.iter().any(|size| fits(size, usual)));
        let Some(size) = usual.cloned() else { return };
        self.agenda.has_offered_size = true;
        let need = Need { options: [(SIZE.to_owned(), size.clone())].into(), ..Need::default() };
        self.ask(Question::Confirm { act: Act::Seek { need, manner: Manner::Plain } }, Say::OfferSize { size });
    }

    pub(super) fn resume(&mut self, stated: &Need) {
        let purchase = match stated.names_a_kind() {
            true => self.find_purchase(|plan| plan.need.shares_kind_with(stated)),
            false => self.active_id(),
        };
        let Some((id, plan)) = purchase.and_then(|id| Some((id.clone(), self.purchase(&id)?))) else {
            return self.seek(stated.clone(), Manner::Also);
        };
        let afresh = |shown: &Showing| {
            Some(Showing {
                rationale: shown.rationale.clone(),
                ..Showing::for_need(self.offer(&shown.product)?, &plan.need)
            })
        };
        let items: Vec<_> = plan.shown.iter().filter_map(afresh).collect();
        if items.is_empty() || items.iter().any(|item| !item.is_buyable) {
            let need = plan.need.clone();
            return self.search(Search { purchase: Some(id), need, purpose: Purpose::Wish(Manner::Also) }, Vec::new());
        }
        self.activate(&id);
        self.present(&id, items, ListKind::Again, false);
    }

    pub(super) fn drop_purchase(&mut self, stated: &Need) {
        let purchase = match stated.names_a_kind() {
            true => self.find_purchase(|plan| plan.need.shares_kind_with(stated)),
            false => self.active_id(),
        };
        let Some((id, plan)) = purchase.and_then(|id| Some((id.clone(), self.purchase(&id)?))) else {
            return self.say(Say::Noted);
        };
        let label = plan.need.label();
        if self.agenda.screen.first().is_some_and(|product| plan.shows(product)) {
            self.clear_screen();
        }
        let is_replaced = self.agenda.work.acts.iter().any(|act| matches!(act, Act::Seek { .. } | Act::Add { .. }));
        self.turn(&id, Status::Abandoned, if is_replaced { Reason::ChangedMind } else { Reason::Withdrawn });
        self.say(Say::Dropped { label });
    }

    pub(super) fn give_up(&mut self) {
        self.end_all(|_| true, Status::Abandoned, Reason::Withdrawn);
        self.clear_screen();
        self.say(Say::Farewell);
    }

    fn clear_screen(&mut self) {
        self.agenda.screen.clear();
        self.agenda.compared.clear();
        (self.agenda.focus, self.agenda.work.asked, self.agenda.early) = (None, None, None);
    }

    pub(super) fn dislike(&mut self, item: &Item) {
        for product in &item.candidates {
            let purchase = self.find_purchase(|plan| plan.shows(product));
            if let Some(plan) = purchase.and_then(|id| self.purchase_mut(&id)) {
                append_new(&mut plan.disliked, std::slice::from_ref(product), MAX_SEEN);
            }
        }
        // "It" is not the product that was just turned down.
        self.agenda.focus = None;
        if self.agenda.work.acts.is_empty() {
            self.say(Say::Noted);
        }
    }
}

fn list_kind(Search { need, purpose, .. }: &Search, findings: &Findings) -> ListKind {
    let is_exact = findings.unmet.iter().all(|unmet| matches!(unmet, Unmet::Record(_)));
    match need.order.as_ref().and_then(|order| order.record) {
        _ if *purpose == Purpose::Alternatives => ListKind::Alternatives,
        _ if !is_exact => ListKind::Nearest,
        Some(record) => ListKind::Record(record),
        None if need.words.is_empty() && !need.purpose.is_empty() => ListKind::Suited,
        None => ListKind::Matches,
    }
}

/// A need for the kind of thing that this product is.
pub(super) fn need_like(offer: &Offer) -> Need {
    let category = &offer.category;
    // Without a category, only the title tells what kind of thing it is.
    let title = offer.title.split_whitespace().filter(|_| category.as_str().is_empty());
    Need { words: title.take(3).map(str::to_owned).collect(), kinds: [category.clone()].into(), ..Need::default() }
}
