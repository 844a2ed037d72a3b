//! Questions about products, comparisons, and answers to our own questions.

use faden_bdi::act::{Act, Item, Topic};
use faden_bdi::belief::product::Product;
use faden_bdi::id::ProductId;
use faden_bdi::need::{append_new, measure};
use faden_bdi::reconsider::session::Question;

use super::Reader;
use super::clause::Clause;
use super::kind::{ASIDE, LIKELY, SEEKING, SURE};
use super::mention::{Article, Mention, Pointer, place};
use super::refer::{Referent, Scope};
use crate::language::cue::Cue;
use crate::language::token::words;
use crate::search::document::figure_of;
use crate::search::purpose::evidence;

const MAX_COMPARED: usize = 4;
const MAX_FACT_WORDS: usize = 12;
const MAX_WORDS_AROUND_ANSWER: usize = 2;

impl Reader<'_> {
    pub(super) fn compare(&mut self, clause: &Clause) -> Vec<Act> {
        // In "which is cheaper, A or B?", the superlative is the question and no third product.
        let is_rival = |it: &&Mention| {
            clause.mentions.len() < 3 || !matches!(it.pointer, Some(Pointer::Extreme(_))) || !it.terms.is_empty()
        };
        let referents: Vec<_> =
            clause.mentions.iter().filter(is_rival).map(|it| self.refer(it, clause, Scope::View)).collect();
        let named: Vec<_> = referents.iter().filter(|referent| referent.is_explicit).collect();
        let is_cued = clause.has(Cue::Compare);
        let is_particular = |referent: &&&Referent| {
            referent.item.only().is_some() && (referent.is_proper || referent.is_in_view || clause.is_question)
        };
        if !is_cued && named.iter().filter(is_particular).count() < 2 {
            return Vec::new();
        }
        let mut products: Vec<ProductId> = Vec::new();
        for product in named.iter().flat_map(|referent| &referent.item.candidates) {
            products.extend((!products.contains(product)).then(|| product.clone()));
        }
        if named.is_empty() && referents.iter().all(|referent| referent.unexplained == 0) {
            let compared = self.context.agenda.compared();
            products = if compared.is_empty() { self.screen.clone() } else { compared.to_vec() };
        } else if let [only] = products.as_slice() {
            let other = self.focus.iter().chain(&self.screen).find(|other| *other != only);
            products.splice(..0, other.cloned().into_iter().collect::<Vec<_>>());
        }
        products.truncate(MAX_COMPARED);
        if products.len() < 2 { Vec::new() } else { vec![Act::Compare { products }] }
    }

    pub(super) fn ask(&mut self, clause: &Clause) -> Vec<Act> {
        let implied = Mention::default();
        let mut subjects: Vec<_> =
            clause.mentions.iter().map(|mention| (mention, self.refer(mention, clause, Scope::View))).collect();
        let has_subject = subjects.first().is_some_and(|(mention, referent)| {
            referent.is_explicit
                && !(clause.has_pronoun && mention.article == Article::Indefinite && !clause.has(Cue::Seek))
        });
        let is_topical =
            clause.is_topical() || (clause.is_question && clause.any(&[Cue::Size, Cue::Color, Cue::Brand]));
        if has_subject {
            let first = subjects[0].0.segment;
            let mut is_first = true;
            subjects.retain(|(mention, referent)| {
                std::mem::take(&mut is_first) || (referent.is_explicit && mention.segment != first)
            });
        } else if let Some(position) = subjects.iter().position(|(mention, referent)| {
            referent.is_proper
                || mention.pointer.is_some()
                || (referent.is_explicit && mention.article == Article::Definite)
        }) {
            subjects = vec![subjects.swap_remove(position)];
        } else {
            let mention = clause.mentions.iter().find(|mention| !mention.has_head()).unwrap_or(&implied);
            let strays = subjects.iter().map(|(_, referent)| referent.unexplained).sum::<usize>();
            let is_pointed = clause.has_pronoun
                || clause
                    .mentions
                    .first()
                    .is_some_and(|mention| mention.article == Article::Definite && clause.is_inverted);
            let is_about_focus =
                self.focus.is_some() && (is_pointed || is_topical || strays == 0) && strays <= usize::from(is_pointed);
            let is_about_list = self.kinds.share(&ASIDE) < LIKELY
                && (is_topical || clause.has(Cue::Remembered))
                && strays == 0
                && mention.terms.is_empty();
            if !mention.budget.is_open()
                || !(is_about_focus || is_about_list)
                || (clause.mentions.is_empty() && !is_topical && !clause.has_pronoun && !clause.has(Cue::Remembered))
            {
                return Vec::new();
            }
            let referent = self.refer(mention, clause, Scope::View);
            // "And in grey?" after a search with one match goes on searching, if that one does not come in grey.
            let is_offered = |product: &&Product| self.has_variant(product, &referent.item.options, Scope::View);
            if !is_pointed && self.screen.len() == 1 && !self.products(&referent.item.candidates).iter().any(is_offered)
            {
                return Vec::new();
            }
            subjects = vec![(mention, referent)];
        }
        subjects.retain(|(mention, referent)| !referent.is_explicit || self.is_asked_about(mention, referent, clause));
        let acts = subjects.into_iter().map(|(mention, referent)| {
            let topic = self.topic(mention, &referent, clause);
            Act::Ask { item: Item { is_guess: false, ..referent.item }, topic }
        });
        acts.collect()
    }

    /// "What does the lamp cost?" asks about a product. "Do you have lamps?" is a wish.
    fn is_asked_about(&self, mention: &Mention, referent: &Referent, clause: &Clause) -> bool {
        let is_busy = self.context.agenda.active().is_some();
        let is_one = referent.item.only().is_some();
        match &mention.pointer {
            _ if referent.item.is_remembered => true,
            Some(Pointer::Extreme(_)) => {
                referent.is_in_view
                    && (mention.article == Article::Definite || clause.any(&[Cue::Which, Cue::Ask]))
                    && !clause.has(Cue::Seek)
            }
            Some(Pointer::All) => referent.is_in_view && !clause.has(Cue::Seek),
            Some(_) => true,
            None if clause.kinds.share(&SEEKING) >= SURE
                && !referent.is_titled
                && !referent.is_in_view
                && mention.article != Article::Definite =>
            {
                false
            }
            None if referent.is_proper => is_busy || is_one && clause.is_question || clause.is_topical(),
            None if clause.has(Cue::Seek) && !clause.any(&[Cue::Price, Cue::Stock, Cue::Details]) => {
                is_one && mention.article == Article::Definite && referent.is_in_view
            }
            None if !mention.budget.is_open()
                || clause.has(Cue::Which)
                    && !clause.any(&[Cue::Size, Cue::Color])
                    && mention.article != Article::Definite =>
            {
                false
            }
            None => mention.article == Article::Definite && (is_one || is_busy) || (is_busy && clause.has(Cue::Price)),
        }
    }

    fn topic(&self, mention: &Mention, referent: &Referent, clause: &Clause) -> Topic {
        let order = match &mention.pointer {
            Some(Pointer::Extreme(order)) => Some(order),
            _ => None,
        };
        let mut told: Vec<String> = clause.meanings.iter().flat_map(|meaning| meaning.fact.iter().cloned()).collect();
        told.extend(order.and_then(|order| order.unit.clone()));
        // In "size M", the letter is no unit.
        let is_option = |unit: &String| referent.item.options.values().any(|value| value.eq_ignore_ascii_case(unit));
        told.extend(clause.meanings.iter().filter_map(|meaning| meaning.unit.clone()).filter(|unit| !is_option(unit)));
        let asks_variant = clause.any(&[Cue::Size, Cue::Color]) || !referent.item.options.is_empty();
        let asks_fact = clause.meanings.iter().any(|meaning| !meaning.fact.is_empty());
        if (clause.has(Cue::Price) && !asks_fact) || order.is_some_and(|order| order.unit.is_none() && told.is_empty())
        {
            return Topic::Price;
        }
        let products = self.products(&referent.item.candidates);
        if let Some(product) = products.first().filter(|it| clause.has(Cue::Brand) && !it.listing().brand.is_empty()) {
            return Topic::Fact(words(&product.listing().brand));
        }
        let asked = self.asked_words(clause, &products);
        if told.is_empty()
            && (clause.has(Cue::Stock)
                || (asks_variant && asked.is_empty())
                || (clause.has(Cue::Seek) && clause.is_question && asked.is_empty() && !clause.has(Cue::Polite)))
        {
            return Topic::Stock;
        }
        if told.is_empty() && (asked.is_empty() || !clause.is_question) {
            return Topic::Details;
        }
        let mut found = Vec::new();
        let spellings: Vec<_> = told.iter().chain(&asked).flat_map(|word| self.matcher.spellings(word)).collect();
        for product in products {
            let listing = product.listing();
            let texts = listing.attributes.iter().flat_map(|(name, value)| [name, value]).chain([&listing.description]);
            let present: Vec<_> = texts
                .flat_map(|text| words(text))
                .filter(|word| spellings.contains(word) || told.contains(word))
                .collect();
            let present = if present.is_empty() { evidence(product, &asked, &self.matcher) } else { present };
            append_new(&mut found, &present, MAX_FACT_WORDS);
            let has_figure = |unit: &&String| {
                measure("1", unit)
                    .is_some_and(|(_, base)| figure_of(product, base, self.matcher.vocabulary().languages()).is_some())
            };
            append_new(&mut found, &told.iter().filter(has_figure).cloned().collect::<Vec<_>>(), MAX_FACT_WORDS);
        }
        if found.is_empty() { Topic::Unstated } else { Topic::Fact(found) }
    }

    /// The clause's words that are not the products' names or kinds.
    fn asked_words(&self, clause: &Clause, products: &[&Product]) -> Vec<String> {
        let terms = clause.terms().filter(|term| term.is_plain_word());
        let documents: Vec<_> =
            products.iter().filter_map(|product| self.matcher.snapshot.document(product.id())).collect();
        let mut concepts = self.matcher.concepts(&terms.map(|term| term.text.clone()).collect::<Vec<_>>());
        concepts.retain(|concept| {
            !documents
                .iter()
                .filter_map(|document| concept.hits.get(*document))
                .any(|hit| hit.level >= crate::search::hits::Level::TitlePart)
        });
        concepts.iter().flat_map(|concept| &concept.words).flat_map(|word| words(word)).collect()
    }

    /// A size, a colour or a product in answer to our question.
    pub(super) fn reply(&mut self, clause: &Clause) -> Vec<Act> {
        let ([mention], Some(question)) = (clause.mentions.as_slice(), self.context.agenda.question()) else {
            return Vec::new();
        };
        let mut referent = self.refer(&self.as_position(mention, question), clause, Scope::View);
        if matches!(question, Question::Direction { .. }) && !referent.is_proper && mention.pointer.is_none() {
            return self.seek(clause);
        }
        // "Size 38, as usual" answers, whatever else it says. A bare number among strange words may be anything.
        let is_stated =
            mention.terms.iter().any(|term| term.lead.any(&[Cue::Size, Cue::In]) || !term.values.is_empty());
        if is_stated && referent.unexplained <= MAX_WORDS_AROUND_ANSWER && matches!(question, Question::Variant { .. })
        {
            referent.unexplained = 0;
        }
        let asked = self.asked_products();
        let is_asked = !referent.item.candidates.is_empty()
            && referent.item.candidates.iter().all(|product| asked.iter().any(|known| known.id() == product));
        let has_options = !referent.item.options.is_empty();
        if !mention.budget.is_open() || clause.any(&[Cue::Seek, Cue::Remove, Cue::Price]) || clause.excludes() {
            return Vec::new();
        }
        let quantity = referent.quantity;
        let is_addition = matches!(question.act(), Some(Act::Add { .. }));
        match question {
            Question::Variant { .. } if is_asked && has_options && is_addition && quantity.is_some() => {
                vec![Act::Add { item: referent.firm_item(true), quantity }]
            }
            Question::Variant { .. } if is_asked && has_options => vec![Act::Point { item: referent.firm_item(true) }],
            Question::Which { act }
                if is_asked
                    && referent.item.only().is_some()
                    && quantity.is_none()
                    && !(matches!(act, Act::Point { .. })
                        && clause.any(&[Cue::Take, Cue::Put, Cue::Want, Cue::Please])) =>
            {
                vec![Act::Point { item: referent.firm_item(true) }]
            }
            Question::Confirm { .. } | Question::AddOn { .. }
                if !referent.is_explicit
                    && (has_options || quantity.is_some())
                    && (self.has_agreed || is_addition && !self.has_objected) =>
            {
                let is_offer = is_addition || matches!(question, Question::AddOn { .. });
                Vec::from_iter(is_offer.then(|| Act::Add { item: referent.firm_item(true), quantity }))
            }
            _ => Vec::new(),
        }
    }

    /// After "which one?", a bare "2" is a position.
    fn as_position(&self, mention: &Mention, question: &Question) -> Mention {
        match (question, place(mention)) {
            (Question::Which { .. }, Some(place)) => {
                Mention { pointer: Some(Pointer::Place(place)), ..Mention::default() }
            }
            _ => mention.clone(),
        }
    }

    /// A product and nothing else: "the second", or its name.
    pub(super) fn point(&mut self, clause: &Clause) -> Vec<Act> {
        let [mention] = clause.mentions.as_slice() else { return Vec::new() };
        let listed = place(mention).filter(|place| *place <= self.screen.len());
        let mention = listed.map_or_else(
            || mention.clone(),
            |place| Mention { pointer: Some(Pointer::Place(place)), ..Mention::default() },
        );
        let referent = self.refer(&mention, clause, Scope::View);
        let is_pointed = mention.pointer.is_some()
            && (referent.is_in_view || referent.is_proper)
            && (mention.article == Article::Definite
                || !matches!(mention.pointer, Some(Pointer::Extreme(_) | Pointer::All)));
        let is_named = referent.is_proper
            && (referent.is_titled || referent.unexplained == 0 || clause.kinds.share(&SEEKING) < SURE)
            && referent.item.only().is_some()
            && (self.context.agenda.active().is_some() || !clause.any(&[Cue::Seek, Cue::Want]));
        if referent.item.is_remembered {
            return vec![Act::Ask { item: referent.item, topic: Topic::Details }];
        }
        let is_described = mention.article == Article::Definite
            && !mention.has_head()
            && referent.is_explicit
            && referent.is_in_view
            && referent.item.only().is_some();
        if !(is_pointed || is_named || is_described) || referent.unexplained > 1 {
            return Vec::new();
        }
        self.is_sure &= referent.unexplained == 0;
        let is_bare = referent.unexplained == 0 && clause.is_firm() && !clause.is_denied;
        vec![if is_bare {
            Act::Point { item: referent.item }
        } else {
            Act::Ask { item: referent.item, topic: Topic::Details }
        }]
    }
}
