//! Wishes: a new need, or a narrower one. The purchase under way explains a phrase unless that asks for other goods.

use faden_bdi::act::{Act, Manner};
use faden_bdi::need::{Need, SIZE, Waiver};
use faden_classifier::kind::Kind;
use itertools::Itertools;

use super::Reader;
use super::clause::Clause;
use super::kind::{ASIDE, LIKELY, POSSIBLE, SEEKING, SURE};
use super::mention::{Article, Mention, Pointer, Role};
use super::noun::{Run, Said};
use crate::language::cue::Cue;
use crate::language::token::words;
use crate::search::Field;
use crate::search::concept::EITHER;
use crate::search::hits::{Concept, Hits, Level, Part};
use crate::search::select::Selection;

/// In a clause with so few words of its own, each is meant.
const MAX_TERSE_WORDS: usize = 2;
/// More words than this are a sentence about something else, not the name of a thing.
const MAX_NAME_WORDS: usize = 4;

impl Reader<'_> {
    /// What one phrase asks for. Words with no kinds are goods that the shop lacks.
    pub(super) fn wish(&mut self, mention: &Mention, clause: &Clause) -> Need {
        let current = self.sought();
        let mut runs = self.runs(mention);
        let noun_phrase = runs
            .iter()
            .find_map(|run| Some(run[..self.noun_in(run)?].iter().map(|said| said.term.folded.clone()).collect_vec()));
        let named = self.named_kind(&mut runs, mention, clause, current.as_ref());
        let (mut need, selection) = named.unwrap_or_default();
        if need.names_a_kind() {
            self.pool = self.best_of(&selection);
        }
        let among = if need.names_a_kind() { Some(&selection.hits) } else { current.as_ref() };
        let is_seeking = clause.kinds.share(&SEEKING) >= POSSIBLE || (clause.has(Cue::Which) && need.names_a_kind());
        let is_terse = clause.terms().filter(|term| term.is_plain_word()).count() <= MAX_TERSE_WORDS
            && (is_seeking || !clause.kinds.is_known());
        for Said { concept, term } in runs.into_iter().flatten() {
            let is_met =
                among.map_or(!concept.hits.is_empty(), |hits| concept.hits.meets(hits)) || !concept.denied.is_empty();
            let is_brand = concept.words.iter().any(|word| self.is_brand(word))
                || (term.name >= SURE && term.text.starts_with(char::is_uppercase));
            let is_stated = match term.role {
                _ if term.is_purpose || term.is_place => {
                    is_met && (is_terse || (term.is_purpose && need.names_a_kind()))
                }
                _ if self.matcher.language.is_collective(&term.folded) => false,
                Role::Head if need.names_a_kind() => {
                    is_brand || is_met || noun_phrase.iter().flatten().contains(&term.folded)
                }
                _ => {
                    is_brand
                        || (is_terse && (is_met || !term.is_apart || clause.words.len() <= 3))
                        || (is_met && term.role == Role::With)
                }
            };
            // With nothing to narrow, a word that only occurs somewhere would start a search.
            let is_stated = is_stated && (among.is_some() || (is_met && clause.kinds.share(&SEEKING) >= LIKELY));
            let list = if is_stated { &mut need.with } else { &mut need.likes };
            list.extend(concept.words.iter().filter(|_| is_stated || is_met).map(|word| word.to_lowercase()));
        }
        need.without = self.words(mention, Role::Without).iter().map(|word| word.to_lowercase()).collect();
        let pool = if self.pool.is_empty() && need.words.is_empty() { self.in_view() } else { self.pool.clone() };
        let bound = self.bind(mention, &pool);
        let is_sized =
            |word: &String| word.starts_with(|c: char| !c.is_alphabetic()) || is_terse || need.names_a_kind();
        need.with.extend(bound.with.into_iter().filter(is_sized).collect_vec());
        need.without.extend(bound.without);
        (need.options, need.without_options, need.budget) = (bound.options, bound.without_options, mention.budget);
        // "43 trail shoes" counts no shoes.
        let size = mention.quantity.map(|number| number.to_string()).filter(|number| number.len() > 1);
        let is_size = |size: &String| {
            pool.iter().flat_map(|product| product.variants()).any(|variant| variant.options().get(SIZE) == Some(size))
        };
        need.options.extend(size.filter(is_size).map(|size| (SIZE.to_owned(), size)));
        if let Some(Pointer::Extreme(order)) = &mention.pointer {
            need.order = Some(order.clone());
        }
        need
    }

    /// The products of the purchase that is under way, or of the wish that an earlier clause has stated.
    fn sought(&self) -> Option<Hits> {
        let need = self.stated.as_ref().or(self.context.agenda.active().map(|active| &active.plan.need))?;
        Some(if need.words.is_empty() {
            crate::search::members(need, &self.matcher)
        } else {
            Selection::of_noun(self.matcher.concepts(&need.words), &self.matcher).hits
        })
    }

    /// Takes the words that name a kind of goods out of the runs, if the phrase asks for that kind.
    fn named_kind(
        &self,
        runs: &mut [Run],
        mention: &Mention,
        clause: &Clause,
        current: Option<&Hits>,
    ) -> Option<(Need, Selection)> {
        let is_about_list = clause.has_pronoun
            || clause.has(Cue::Which)
            || (clause.has(Cue::Generic) && mention.article != Article::Indefinite)
            || (mention.article == Article::Definite && clause.is_question);
        let is_request = (clause.any(&[Cue::Seek, Cue::Want, Cue::Take, Cue::Put, Cue::Back, Cue::Forget])
            && !is_about_list)
            || clause.kinds.share(&[Kind::Need]).min(self.kinds.share(&[Kind::Need]) + LIKELY)
                >= if current.is_some() { SURE } else { LIKELY };
        // In "a pair of socks" and "advice on socks", the first noun is not the thing. In "a leash for dogs" it is.
        let may_lead = |run: &Run| {
            let term = run[0].term;
            term.role == Role::Head
                || (self.kinds.share(&[Kind::Need]) >= SURE && self.stated.is_none() && self.has_just_added())
                || (current.is_none() && !term.is_place)
                || (is_request && !term.is_purpose && (!term.is_place || runs[0][0].term.is_place))
        };
        let nouns = runs.iter().enumerate().filter(|(_, run)| !run.is_empty() && may_lead(run));
        let nouns = nouns.filter_map(|(place, run)| Some((place, self.noun_in(run)?))).collect_vec();
        let is_container = |(place, noun): &&(usize, usize)| {
            let next = runs.get(place + 1).and_then(|run| run.first());
            runs[*place][*noun].term.is_container && next.is_some_and(|next| !next.term.is_purpose)
        };
        let noun = nouns.iter().find(|noun| !is_container(noun)).or(nouns.first()).copied();
        let (place, at) = noun.or_else(|| self.name_in(runs, is_request || clause.words.len() <= MAX_NAME_WORDS))?;
        // In "camping gear", the noun says what things are for.
        let selection = self.select(
            &runs[place][..=at],
            noun.is_some() && runs[place][at + 1..].iter().all(|it| !self.is_collective(it)),
        );
        let head = &runs[place][at];
        let is_own = |hits: &Hits| {
            hits.0.iter().any(|hit| {
                selection.hits.get(hit.document).is_some_and(|it| it.part == Part::Head || it.level == Level::Kind)
            })
        };
        let is_short = clause.words.len() <= 2 * MAX_NAME_WORDS;
        let is_same = noun.is_some() && (is_request || is_short) && current.is_some_and(is_own);
        if let Some(current) = current.filter(|_| !is_same) {
            let is_kind = selection
                .hits
                .0
                .iter()
                .any(|hit| hit.level == Level::Kind || (hit.part == Part::Head && self.is_noun(head)));
            let describes = head.concept.hits.meets(current);
            let is_bare = clause.words.len() <= MAX_NAME_WORDS && self.is_only_clause && head.term.role == Role::Head;
            let is_other = match (noun.is_some(), selection.hits.is_empty()) {
                (true, true) => !describes && (is_request || (is_bare && self.is_noun(head))),
                (true, false) if describes => is_request && is_kind,
                (true, false) => {
                    is_request
                        || (is_kind
                            && (is_bare
                                || clause.any(&[Cue::Also, Cue::Change, Cue::Ask])
                                || clause.kinds.share(&[Kind::Need]) >= 2.0 * POSSIBLE))
                }
                (false, true) => false,
                (false, false) => {
                    !describes
                        && (is_request || is_bare)
                        && head.term.goods + head.term.name >= POSSIBLE
                        && !self.is_brand(&head.term.text)
                }
            };
            if !is_other {
                return None;
            }
        }
        if selection.hits.is_empty() {
            let mut said =
                runs[place].drain(..=at).rev().take(MAX_NAME_WORDS).map(|said| said.concept.words).collect_vec();
            if !self.matcher.language.is_head_first {
                said.reverse();
            }
            return Some((Need { words: said.concat(), ..Need::default() }, selection));
        }
        // The words that only describe it stay in force when the shopper names the kind again.
        let noun = runs[place].remove(at).concept;
        let names = |said: &mut Said| {
            said.concept.hits.top_level() >= Some(Level::TitlePart)
                && said.concept.hits.meets(&selection.hits)
                && !self.is_brand(&said.term.text)
        };
        let mut naming = runs[place].extract_if(..at, names).map(|said| said.concept).chain([noun]).collect_vec();
        if is_same {
            naming = self.with_earlier_words(naming);
        }
        let words = naming.iter().flat_map(|concept| concept.words.clone()).collect();
        let mut selection = Selection::of_noun(naming, &self.matcher);
        let others = runs.iter().flatten().filter(|said| said.concept.hits.top_level() >= Some(Level::CategoryPart));
        others.filter(|said| !said.term.is_place).for_each(|said| selection.require(&said.concept));
        Some((selection.need(words, &self.matcher, self.context.agenda), selection))
    }

    /// With no noun for goods, the word that names a product most directly. One that is unknown may be goods too.
    fn name_in(&self, runs: &[Run], may_be_unknown: bool) -> Option<(usize, usize)> {
        let words = runs
            .iter()
            .enumerate()
            .flat_map(|(place, run)| run.iter().enumerate().map(move |(at, said)| (place, at, said)));
        let heads = words.filter(|(_, _, said)| {
            let is_led = said.term.role == Role::Head || said.term.name >= LIKELY;
            is_led && !said.term.is_place && !self.is_collective(said) && self.may_name(said.term, &said.concept)
        });
        let (place, at, best) = heads.max_by_key(|(place, _, said)| {
            (said.concept.hits.top_level().max(Some(Level::Hint)), std::cmp::Reverse(*place))
        })?;
        let is_goods = best.term.goods + best.term.name >= POSSIBLE || !self.kinds.is_known();
        let is_unknown = best.term.is_strange && may_be_unknown && is_goods;
        (best.concept.hits.top_level() >= Some(Level::TitlePart)
            || (is_goods && !best.concept.hits.subjects().is_empty())
            || is_unknown)
            .then_some((place, at))
    }

    /// After "baby bottles", "glass bottles" are baby bottles. After "red wine", "white wine" is not red.
    fn with_earlier_words(&self, naming: Vec<Concept>) -> Vec<Concept> {
        let earlier = self.context.agenda.active().map(|active| self.matcher.concepts(&active.plan.need.words));
        let mut earlier = earlier.unwrap_or_default();
        let noun = earlier.pop();
        let key = |concept: &Concept| self.matcher.language.key(&words(&concept.words.join(" ")));
        earlier.retain(|old| naming.iter().all(|new| key(new) != key(old)));
        let noun = noun.filter(|old| {
            naming.iter().all(|new| key(new) != key(old))
                && naming.last().is_some_and(|new| new.hits.top_level() < Some(Level::Kind))
        });
        let both = [earlier, naming.clone()].concat();
        let readings = noun.map(|noun| [both.clone(), vec![noun]].concat()).into_iter().chain([both]);
        readings.into_iter().find(|words| Selection::of_noun(words.clone(), &self.matcher).is_met()).unwrap_or(naming)
    }

    pub(super) fn names_kind(&self, words: &[String]) -> bool {
        self.matcher.concepts(words).iter().any(|concept| concept.hits.top_level() == Some(Level::Kind))
    }

    pub(super) fn is_brand(&self, word: &str) -> bool {
        let (word, vocabulary) = (words(word).concat(), self.matcher.vocabulary());
        vocabulary.has(&word, &[Field::Brand]) && !vocabulary.has(&word, &[Field::Category, Field::MixedCategory])
    }

    pub(super) fn seek(&mut self, clause: &Clause) -> Vec<Act> {
        if self.is_preamble && !clause.excludes() {
            return self.preamble(clause);
        }
        let (mut acts, mut wishes) = (Vec::new(), Vec::<Need>::new());
        for mention in &clause.mentions {
            let pool = self.pool.clone();
            let wish = self.wish(mention, clause);
            match wishes.last_mut() {
                _ if mention.is_replaced => {
                    self.pool = pool;
                    acts.extend((!wish.kinds.is_empty()).then_some(Act::Drop { need: wish }));
                }
                // "Adidas, Nike or Puma".
                Some(Need { with, .. })
                    if clause.has(Cue::Or) && !wish.names_a_kind() && wish.with.len() == 1 && !with.is_empty() =>
                {
                    with.last_mut().into_iter().for_each(|last| *last = format!("{last}{EITHER}{}", wish.with[0]));
                }
                Some(last) if wish.kinds.is_empty() && last.names_a_kind() => {
                    self.pool = pool;
                    *last = merged(std::mem::take(last), &Need { words: Vec::new(), ..wish });
                }
                Some(last) if last.kinds.is_empty() || last.shares_kind_with(&wish) => {
                    *last = merged(std::mem::take(last), &wish)
                }
                _ => wishes.push(wish),
            }
        }
        let is_aside = clause.kinds.share(&ASIDE).min(self.kinds.share(&ASIDE) + POSSIBLE) >= LIKELY;
        for mut need in wishes {
            let has_purchase = self.sought().is_some();
            let is_open_to_all = clause.has(Cue::Generic) || self.kinds.share(&[Kind::Advice]) >= LIKELY;
            let has_price = !need.budget.is_open() || need.order.as_ref().is_some_and(|order| order.unit.is_none());
            need.is_any_kind = !need.names_a_kind() && !has_purchase && is_open_to_all && has_price;
            if !need.names_a_kind() && !has_purchase && !need.is_any_kind {
                need.likes.clear();
            }
            let is_bare = !has_purchase && clause.words.len() <= MAX_NAME_WORDS;
            let is_keyword = self.is_terse
                && (is_bare || clause.is_understood())
                && !need.kinds.is_empty()
                && !clause.any(&[Cue::Exchange, Cue::Set]);
            if need == Need::default() || (is_aside && !is_keyword && need.budget.is_open()) {
                continue;
            }
            need.waived.extend(self.rival_brands(&need));
            need.likes.append(&mut self.likes);
            self.is_sure &= need.likes.is_empty() && need.words.is_empty() == need.kinds.is_empty();
            if need.names_a_kind() {
                self.stated = Some(need.clone());
            }
            let manner = if self.rules_out_active(&need) { Manner::Instead } else { self.manner(clause) };
            acts.push(Act::Seek { need, manner });
        }
        acts
    }

    /// The brands that were asked for earlier, and that no product can have besides this need's.
    fn rival_brands(&self, need: &Need) -> Vec<Waiver> {
        let brand = |word: &String| {
            self.is_brand(word).then(|| self.matcher.concepts(std::slice::from_ref(word)).pop()).flatten()
        };
        let stated: Vec<_> = need.with.iter().filter_map(brand).collect();
        let is_rival =
            |old: Concept| stated.iter().any(|new| new.hits.0.iter().all(|hit| old.hits.get(hit.document).is_none()));
        let earlier = self.context.agenda.open().flat_map(|intention| &intention.plan.need.with);
        earlier
            .filter(|word| !stated.is_empty() && brand(word).is_some_and(is_rival))
            .cloned()
            .map(Waiver::Word)
            .collect()
    }

    /// Its sizes and budget hold for the wish that follows, and its words order the matches.
    fn preamble(&mut self, clause: &Clause) -> Vec<Act> {
        let mut early = Need::default();
        for mention in clause.mentions.iter().filter(|mention| !mention.is_replaced) {
            let Need { options, without_options, budget, order, .. } = self.wish(mention, clause);
            early = merged(early, &Need { options, without_options, budget, order, ..Need::default() });
            self.pool.clear();
            let known = self.runs(mention).into_iter().flatten().filter(|said| !said.concept.hits.is_empty());
            self.likes.extend(known.flat_map(|said| said.concept.words).map(|word| word.to_lowercase()));
        }
        vec![if early == Need::default() { Act::Wait } else { Act::Seek { need: early, manner: Manner::Plain } }]
    }

    /// "Not a notebook, paper."
    fn rules_out_active(&self, need: &Need) -> bool {
        let other =
            self.context.agenda.active().map(|active| &active.plan.need).filter(|it| !it.shares_kind_with(need));
        let excluded = || Selection::of(self.matcher.concepts(&need.without)).kinds(&self.matcher);
        !need.kinds.is_empty()
            && self.names_kind(&need.without)
            && other.is_some_and(|it| it.kinds.is_subset(&excluded()))
    }

    fn manner(&self, clause: &Clause) -> Manner {
        let is_second_thought = clause.any(&[Cue::Change, Cue::Exchange, Cue::InsteadOf])
            || (clause.has(Cue::Anyway) && clause.has(Cue::Want));
        if clause.any(&[Cue::Also, Cue::Yet, Cue::Another]) {
            Manner::Also
        } else if is_second_thought || self.has_objected {
            Manner::Instead
        } else {
            Manner::Plain
        }
    }
}

/// `more` said in the same breath as `need`.
pub(super) fn merged(mut need: Need, more: &Need) -> Need {
    let (budget, order, waived) = (need.budget, need.order.clone(), need.waived.clone());
    need.refine(more);
    (need.budget.min, need.budget.max) = (need.budget.min.or(budget.min), need.budget.max.or(budget.max));
    need.order = need.order.or(order);
    need.waived = waived.into_iter().chain(more.waived.iter().cloned()).collect();
    need
}
