//! Cart changes. Each needs a cue, a firm sentence, a target, and no word left over; else it is a guess or nothing.

use faden_bdi::act::{Act, Item};
use faden_bdi::belief::product::Product;
use faden_bdi::id::ProductId;
use faden_bdi::reconsider::session::Question;
use faden_classifier::kind::Kind;

use super::Reader;
use super::bind::{MIN_UNLISTED_SIZE, axis_of};
use super::clause::Clause;
use super::kind::{LIKELY, SEEKING, SURE};
use super::mention::{Article, Mention, Pointer, Role};
use super::refer::{Referent, Scope};
use crate::language::cue::Cue;
use faden_bdi::need::Options;

const SECOND_THOUGHTS: [Cue; 4] = [Cue::Change, Cue::Exchange, Cue::Anyway, Cue::InsteadOf];

impl Referent {
    pub(super) fn firm_item(self, is_firm: bool) -> Item {
        Item { is_guess: self.item.is_guess || self.unexplained > 0 || !is_firm, ..self.item }
    }

    /// It has words, and they lead nowhere.
    fn is_noise(&self) -> bool {
        !self.is_explicit && self.unexplained > 0
    }
}

struct Target<'m> {
    mention: &'m Mention,
    referent: Referent,
}

impl Reader<'_> {
    /// The clause's phrases that can mean a product. Stray words next to one make it a guess.
    fn targets<'m>(&self, clause: &'m Clause, implied: &'m Mention, scope: Scope) -> Vec<Target<'m>> {
        let mentions = clause.mentions.iter().filter(|mention| !mention.is_replaced);
        let all = mentions.map(|mention| Target { mention, referent: self.refer(mention, clause, scope) });
        let (noise, mut targets): (Vec<_>, Vec<_>) = all.partition(|target| {
            target.referent.is_noise() || (!target.referent.is_explicit && target.mention.has_head())
        });
        if targets.is_empty() && noise.is_empty() {
            targets.push(Target { mention: implied, referent: self.refer(implied, clause, scope) });
        }
        let is_spelt_out = clause.has(Cue::Cart) && clause.any(&[Cue::Put, Cue::Remove]);
        for target in &mut targets {
            let is_near_noise = noise.iter().any(|other| other.mention.segment == target.mention.segment);
            target.referent.item.is_guess |= is_near_noise && !(is_spelt_out && target.referent.is_explicit);
        }
        targets
    }

    pub(super) fn remove(&mut self, clause: &Clause) -> Vec<Act> {
        let is_all = |mention: &Mention| mention.pointer == Some(Pointer::All) && mention.terms.is_empty();
        let is_whole = clause.mentions.iter().all(is_all)
            && (!clause.mentions.is_empty()
                || clause.has(Cue::Clear)
                || (clause.has(Cue::Cart) && !clause.has_pronoun && !clause.any(&[Cue::From, Cue::Away])));
        if is_whole && (clause.has(Cue::Cart) || !clause.mentions.is_empty()) {
            return vec![Act::ClearCart];
        }
        if !clause.any(&[Cue::Remove, Cue::Fewer, Cue::Away]) {
            return Vec::new();
        }
        if self.context.beliefs.cart().lines.is_empty() && !clause.has(Cue::Cart) {
            // With nothing in the cart, "drop the boots" is about the purchase.
            self.has_objected = true;
            let acts: Vec<_> = clause.mentions.iter().flat_map(|mention| self.withdraw(mention, clause)).collect();
            if !acts.is_empty() || clause.mentions.is_empty() {
                return acts;
            }
        }
        let (implied, mut acts) = (Mention::default(), Vec::new());
        for Target { mention, referent } in self.targets(clause, &implied, Scope::Cart) {
            let one = (mention.article == Article::Indefinite || clause.has(Cue::Fewer)).then_some(1);
            let by = referent.quantity.or(one);
            if !(referent.is_explicit || clause.any(&[Cue::Remove, Cue::Fewer]) || !referent.item.options.is_empty()) {
                continue;
            }
            let is_firm = !clause.excludes();
            for item in spread(referent.firm_item(is_firm), mention) {
                acts.push(by.map_or_else(
                    || Act::Remove { item: item.clone() },
                    |by| Act::ChangeQuantity { item: item.clone(), by: by.saturating_abs().saturating_neg() },
                ));
            }
        }
        acts
    }

    pub(super) fn order(&mut self, clause: &Clause) -> Vec<Act> {
        let (implied, mut acts) = (Mention::default(), Vec::<Act>::new());
        if let Some(act) = self.exchange(clause) {
            let new = if clause.mentions[1].is_replaced { 0 } else { 1 };
            return with_quantity(act, clause.mentions[new].quantity).collect();
        }
        let mut targets = self.targets(clause, &implied, Scope::View);
        share_later_product(&mut targets);
        // In a shopping list, one sure order makes an order of every name.
        let is_list = targets.iter().any(|target| target.referent.is_explicit && self.is_ordered(target, clause))
            || (self.has_ordered
                && clause.any(&[Cue::And, Cue::Also, Cue::Yet])
                && !clause.any(&[Cue::Seek, Cue::Auxiliary]));
        for mut target in targets {
            // In "two in blue and one in red", the second phrase is about the product of the first.
            if let Some(earlier) = acts.last().and_then(Act::item).filter(|_| !target.referent.is_explicit) {
                target.referent.item.candidates.clone_from(&earlier.candidates);
                let options = earlier.options.clone().into_iter().chain(target.referent.item.options).collect();
                acts.push(Act::Add {
                    item: Item { options, ..target.referent.item },
                    quantity: target.referent.quantity,
                });
                continue;
            }
            let mention = target.mention;
            match self.amend(&target, clause) {
                Some(act) => acts.extend(with_quantity(act, target.referent.quantity)),
                None if self.is_ordered(&target, clause)
                    || (is_list
                        && target.referent.is_explicit
                        && (target.referent.is_proper
                            || (target.referent.item.only().is_some()
                                && mention.terms.iter().any(|it| it.goods >= LIKELY)))) =>
                {
                    let is_told = clause.any(&[Cue::Take, Cue::Put, Cue::Want, Cue::Please])
                        || target.referent.quantity.is_some();
                    let is_qualified = clause.has(Cue::Not)
                        && mention.terms.iter().any(|term| term.role == Role::Without && term.is_plain_word());
                    let is_remark = clause.has(Cue::Approve)
                        && (!(target.referent.is_proper || mention.pointer.is_some())
                            || mention.terms.iter().any(|term| term.is_purpose));
                    // The one product of a kind is named beyond doubt only by a count, a "the" or the cart.
                    let Referent { is_in_view, is_proper, is_explicit, quantity, .. } = target.referent;
                    let is_known = is_in_view
                        || is_proper
                        || !is_explicit
                        || quantity.is_some()
                        || mention.article == Article::Definite
                        || clause.has(Cue::Put)
                        || clause.has(Cue::Cart);
                    let is_further = clause.any(&[Cue::Also, Cue::Yet, Cue::Cart]) && !clause.has(Cue::Approve);
                    let is_firm = (is_told
                        || (!is_remark && (self.is_terse || is_further || self.kinds.share(&[Kind::Order]) >= LIKELY)))
                        && !is_qualified
                        && is_known;
                    acts.extend(
                        spread(target.referent.firm_item(is_firm), mention)
                            .into_iter()
                            .map(|item| Act::Add { item, quantity }),
                    );
                }
                None if !acts.is_empty() => {
                    acts.extend(self.seek(&Clause { mentions: vec![mention.clone()], ..clause.clone() }))
                }
                None => {}
            }
        }
        acts
    }

    fn is_ordered(&self, target: &Target, clause: &Clause) -> bool {
        let Target { mention, referent } = target;
        let is_put = clause.has(Cue::Put) || (clause.has(Cue::Cart) && clause.any(&[Cue::In, Cue::To, Cue::Take]));
        let is_definite = mention.article == Article::Definite
            || mention.pointer.as_ref().is_some_and(|pointer| !matches!(pointer, Pointer::Extreme(_) | Pointer::All));
        let is_counted = referent.quantity.is_some_and(|quantity| {
            quantity != 1 || clause.has(Cue::Piece) && mention.article == Article::None || referent.is_proper
        });
        let is_one = referent.item.only().is_some();
        if clause.any(&[Cue::Seek, Cue::Details]) && !is_put {
            return false;
        }
        if !referent.is_explicit {
            let is_pointed = clause.has_pronoun || is_definite || referent.quantity.is_some();
            let is_wanted = clause.any(&[Cue::Want, Cue::Approve])
                || (clause.has(Cue::Please) && (mention.article == Article::Definite || is_counted));
            let is_refinement = !mention.budget.is_open()
                || (clause.has(Cue::Generic) && !is_pointed && !is_put)
                || clause.excludes()
                || (!is_one && !referent.item.options.is_empty() && !is_put);
            // "Two of those", "once in blue".
            let is_amount = referent.quantity.is_some()
                && referent.unexplained == 0
                && !clause.has(Cue::Auxiliary)
                && (clause.has(Cue::Piece) || clause.has_pronoun || !referent.item.options.is_empty());
            let is_meant = (is_wanted && is_pointed) || is_amount;
            return !is_refinement
                && (is_put || clause.has(Cue::Take) || (is_meant && is_one && !clause.has_reservation));
        }
        // "I'd like to buy a dining table" is a wish, though only one title has the word.
        let is_called =
            referent.is_titled || (referent.is_proper && mention.terms.iter().any(|term| term.name >= SURE));
        let is_wish = mention.article == Article::Indefinite && !is_counted && !is_called && !referent.is_in_view;
        let is_named = referent.is_titled || is_counted || (is_definite && is_one) || mention.pointer.is_some();
        if !is_put && (is_wish || (clause.kinds.share(&SEEKING) >= LIKELY && !is_named)) {
            return false;
        }
        let is_particular = is_definite || referent.item.is_remembered || (referent.is_proper && is_one);
        if is_put {
            return is_particular
                || referent.is_in_view
                || (1..=self.scene.policy.chat.max_products).contains(&referent.item.candidates.len());
        }
        if clause.has(Cue::Take) {
            let is_evident = is_one && (is_counted || (referent.is_in_view && !clause.has(Cue::Want)));
            return is_particular
                || is_evident
                || (referent.is_proper && !clause.has(Cue::Want))
                || mention.pointer == Some(Pointer::All) && referent.is_in_view;
        }
        // "I need a pepper mill" is a wish, though only one title has the word.
        let is_called =
            referent.is_titled || (referent.is_proper && (referent.is_in_view || !referent.item.options.is_empty()));
        let is_called = is_called
            && (mention.article == Article::None || referent.is_titled)
            && (!clause.has(Cue::Need) || mention.article == Article::None);
        let is_chosen = is_one
            && (is_definite || is_called || is_counted)
            && (referent.is_in_view || referent.is_proper || is_counted);
        let is_approved = clause.has(Cue::Approve) && !clause.has_reservation && clause.mentions.len() == 1;
        let is_terse = referent.unexplained == 0 && !clause.has(Cue::Auxiliary);
        let is_requested = clause.any(&[Cue::Want, Cue::Please])
            || (is_terse && clause.has(Cue::Change))
            || (is_terse && clause.any(&[Cue::Also, Cue::Yet, Cue::Another]) && self.has_just_added())
            || (is_terse && is_counted && (referent.is_proper || mention.pointer.is_some()));
        (is_chosen || (matches!(mention.pointer, Some(Pointer::Both | Pointer::Several { .. })) && referent.is_in_view))
            && (is_approved || is_requested)
    }

    /// A change to a line that is in the cart: its quantity, its variant or its product.
    fn amend(&self, target: &Target, clause: &Clause) -> Option<Act> {
        let Target { mention, referent } = target;
        let is_second_thought = clause.any(&SECOND_THOUGHTS) || self.has_objected;
        if matches!(self.context.agenda.question(), Some(Question::Variant { .. } | Question::Which { .. }))
            || clause.has(Cue::Seek)
        {
            return None;
        }
        let carted = self.refer(mention, clause, Scope::Cart);
        let is_about_cart = match referent.is_explicit {
            true => {
                carted.unexplained <= referent.unexplained
                    && carted.item.candidates.iter().all(|product| self.is_in_cart(product))
                    && (mention.pointer.is_none() || carted.item.candidates == referent.item.candidates)
            }
            false => {
                self.is_at_cart()
                    || clause.any(&[Cue::Exchange, Cue::Quantity])
                    || (self.focus.is_none()
                        && clause.any(&[Cue::Set, Cue::Another])
                        && referent.item.options.is_empty())
            }
        };
        if !is_about_cart || carted.item.candidates.is_empty() {
            return self.replace_last(target, clause).filter(|_| is_second_thought);
        }
        let is_one =
            mention.article == Article::Indefinite && clause.any(&[Cue::Only, Cue::Set]) && !clause.has(Cue::Another);
        let (quantity, options) = (carted.quantity.or(is_one.then_some(1)), carted.item.options.clone());
        let mut line = carted.firm_item(!referent.item.is_guess);
        if options.is_empty()
            && let Some((product, sku)) = self.last_line().filter(|_| !referent.is_explicit)
            && line.only() == Some(product.id())
        {
            line.sku = Some(sku.clone());
        }
        if clause.has(Cue::Double) {
            let lines = self.products(line.only()).into_iter().flat_map(|product| product.variants());
            let by: u32 = lines.map(|variant| self.context.beliefs.cart().quantity(variant.sku())).sum();
            return Some(Act::ChangeQuantity { item: line, by: by.into() });
        }
        if let Some(by) = quantity.filter(|_| clause.has(Cue::By) && clause.any(&[Cue::Raise, Cue::Lower])) {
            return Some(Act::ChangeQuantity {
                item: line,
                by: if clause.has(Cue::Lower) { by.saturating_neg() } else { by },
            });
        }
        let is_further = clause.has(Cue::Another)
            && !(clause.has(Cue::Want) && referent.is_explicit && !referent.is_proper && quantity.is_none());
        if is_further
            || (quantity.is_some()
                && clause.any(&[Cue::Put, Cue::Again, Cue::Also])
                && !clause.any(&[Cue::Set, Cue::Quantity])
                && !is_second_thought)
        {
            return Some(Act::ChangeQuantity { item: line, by: quantity.unwrap_or(1) })
                .filter(|_| quantity.is_none_or(|by| by > 0));
        }
        let old = self.old_options(mention, &line).filter(|_| is_second_thought || clause.has(Cue::Set));
        let is_new_variant = !options.is_empty() && (!self.holds(&line) || old.is_some());
        if is_new_variant
            && !clause.any(&[Cue::Also, Cue::Yet])
            && (is_second_thought || !(clause.has(Cue::And) && quantity.is_some()))
            && (is_second_thought || !(referent.is_explicit || clause.any(&[Cue::Take, Cue::Put])))
        {
            let is_correction = self.has_just_added() && clause.any(&[Cue::Size, Cue::Please, Cue::Want]);
            let is_guess = line.is_guess || !(is_second_thought || is_correction || clause.has(Cue::Set));
            return Some(Act::Swap {
                item: self.replaced(clause, Item { options: old.unwrap_or_default(), is_guess, ..line }),
                to: Item { options, ..Item::default() },
            });
        }
        let is_counted = mention.quantity.is_some() || clause.any(&[Cue::Set, Cue::Quantity]);
        let is_cued = is_second_thought
            || clause.any(&[
                Cue::Set,
                Cue::Quantity,
                Cue::Piece,
                Cue::Take,
                Cue::Want,
                Cue::Please,
                Cue::To,
                Cue::Only,
            ])
            || (clause.has_pronoun && !clause.has(Cue::Auxiliary));
        let is_cued = is_cued && (is_counted || quantity < Some(MIN_UNLISTED_SIZE));
        quantity
            .filter(|_| !is_new_variant)
            .map(|quantity| Act::SetQuantity { item: Item { is_guess: line.is_guess || !is_cued, ..line }, quantity })
    }

    /// Of two values on one axis, as in "from 42 to 44", the one that a line has and that is not `wanted`.
    fn old_options(&self, mention: &Mention, wanted: &Item) -> Option<Options> {
        let products = self.products(&wanted.candidates);
        let stated = mention.terms.iter().filter_map(|term| axis_of(term, &products));
        let others = stated.filter(|(axis, value)| wanted.options.get(axis).is_some_and(|new| new != value));
        let mut lines = others.map(|option| Item { options: [option].into(), ..wanted.clone() });
        lines.find(|line| self.holds(line)).map(|line| line.options)
    }

    /// The line that "instead of 43" names, or else the one that was changed last.
    fn replaced(&self, clause: &Clause, mut line: Item) -> Item {
        let old = clause.mentions.iter().find(|mention| mention.is_replaced);
        line.options
            .extend(old.into_iter().flat_map(|mention| self.bind(mention, &self.products(&line.candidates)).options));
        let last = self.last_line().filter(|(product, _)| line.options.is_empty() && line.only() == Some(product.id()));
        Item { sku: last.map(|(_, sku)| sku.clone()), ..line }
    }

    /// "I'd rather have the third": in place of the line of the same kind.
    fn replace_last(&self, target: &Target, clause: &Clause) -> Option<Act> {
        let new = self.products(target.referent.item.only()).pop().filter(|_| target.referent.is_explicit)?;
        let is_particular = target.referent.is_proper
            || target.mention.pointer.is_some()
            || target.mention.article == Article::Definite;
        // Products without a category are of one kind if they were listed together.
        let is_rival = |old: &&Product| {
            old.category() == new.category() && (!new.category().as_str().is_empty() || self.screen.contains(old.id()))
        };
        let mut rivals = self.cart_products().into_iter().filter(|old| old.id() != new.id()).filter(is_rival);
        let old = rivals.next().filter(|_| is_particular && !clause.any(&[Cue::Also, Cue::Yet]))?;
        let is_firm = rivals.next().is_none()
            && target.referent.unexplained == 0
            && (clause.any(&[Cue::Change, Cue::Exchange, Cue::Anyway]) || self.has_just_added());
        let is_guess = target.referent.item.is_guess || !is_firm;
        Some(Act::Swap { item: Item::of(old.id().clone()), to: Item { is_guess, ..target.referent.item.clone() } })
    }

    /// "A instead of B" and "swap B for A".
    fn exchange(&self, clause: &Clause) -> Option<Act> {
        let (old, new) = match clause.mentions.as_slice() {
            [new, old] if old.is_replaced => (old, new),
            [old, new] if old.is_replaced || clause.has(Cue::Exchange) => (old, new),
            _ => return None,
        };
        let line = self.refer(old, clause, Scope::Cart);
        let product = line.item.candidates.first().filter(|product| self.is_in_cart(product))?.clone();
        let wanted = self.refer(new, clause, Scope::View);
        if wanted.is_explicit {
            let is_particular = wanted.item.only().is_some() && wanted.item.only() != Some(&product);
            return (is_particular && line.is_explicit)
                .then(|| Act::Swap { item: line.firm_item(true), to: wanted.firm_item(true) });
        }
        let bound = self.bind(new, &self.products([&product]));
        let item = line.firm_item(!new.has_head());
        match new.quantity.or(bound.count).filter(|_| bound.options.is_empty()) {
            Some(quantity) => Some(Act::SetQuantity { item, quantity }),
            None => (!bound.options.is_empty())
                .then(|| Act::Swap { item, to: Item { options: bound.options, ..Item::default() } }),
        }
    }

    /// Whether the talk is about what went into the cart, not about a newer list or product.
    pub(super) fn is_at_cart(&self) -> bool {
        match &self.focus {
            Some(product) => self.is_in_cart(product),
            None => {
                self.context.agenda.active().is_none_or(|active| active.plan.chosen.is_some())
                    && self.context.agenda.screen().is_empty()
            }
        }
    }

    pub(super) fn holds(&self, item: &Item) -> bool {
        let variants = self.products(&item.candidates).into_iter().flat_map(|product| product.variants());
        let mut fitting = variants.filter(|variant| faden_bdi::need::has_options(variant.options(), &item.options));
        fitting.any(|variant| self.context.beliefs.cart().quantity(variant.sku()) > 0)
    }

    pub(super) fn has_just_added(&self) -> bool {
        self.context.agenda.changes_in(self.context.beliefs.turn_count()).iter().any(|change| change.to > change.from)
    }
}

/// In "five blue and three red folders of 7 cm", the first phrase takes what it lacks from the second.
fn share_later_product(targets: &mut [Target]) {
    if let [Target { referent: first, .. }, Target { referent: second, .. }, ..] = targets
        && !first.is_explicit
        && first.quantity.is_some()
        && !first.item.options.is_empty()
        && second.is_explicit
    {
        let options = second.item.options.clone().into_iter().chain(first.item.options.clone()).collect();
        *first = Referent { item: Item { options, ..second.item.clone() }, quantity: first.quantity, ..*second };
    }
}

/// "Two in 44 instead" swaps the line, then sets it.
fn with_quantity(act: Act, quantity: Option<i64>) -> impl Iterator<Item = Act> {
    let set = match (&act, quantity) {
        (Act::Swap { item, to }, Some(quantity @ 2..)) if !item.is_guess && !to.is_guess => {
            let candidates = if to.candidates.is_empty() { &item.candidates } else { &to.candidates }.clone();
            Some(Act::SetQuantity { item: Item { candidates, ..to.clone() }, quantity })
        }
        _ => None,
    };
    [act].into_iter().chain(set)
}

/// "Both" and "all" mean each of the candidates.
fn spread(item: Item, mention: &Mention) -> Vec<Item> {
    let is_each = matches!(mention.pointer, Some(Pointer::All | Pointer::Several { .. }))
        || (mention.pointer == Some(Pointer::Both) && item.candidates.len() == 2);
    let each = |product: &ProductId| Item { candidates: vec![product.clone()], ..item.clone() };
    if is_each && !item.candidates.is_empty() { item.candidates.iter().map(each).collect() } else { vec![item] }
}
