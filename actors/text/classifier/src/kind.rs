//! What kind of message it is. Goods and names are masked, so that what is learned holds in every trade.

use std::collections::BTreeMap;

use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::example::Example;
use crate::goods::Label;
use crate::linear::{Features, Model};
use crate::token::{Shape, Token};

/// The share of examples that are also learned unmasked, since a message's goods are not always recognized.
const UNMASKED: f32 = 0.15;
/// This share is learned with a greeting or a call for help before it, which then says nothing about what follows.
const OPENED: f32 = 0.15;
const OPENINGS: [Kind; 3] = [Kind::Greeting, Kind::Help, Kind::Thanks];
const SLIGHT: [Kind; 6] = [Kind::Greeting, Kind::Help, Kind::Thanks, Kind::Yes, Kind::No, Kind::SmallTalk];

/// docs/languages.md says what each kind holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Kind {
    // Finding goods.
    Need,
    Advice,
    Help,
    Refine,
    Others,
    Cheaper,
    Indifferent,
    Question,
    Recommend,
    Discounts,
    Bestsellers,
    Novelties,
    // The cart.
    Order,
    Musing,
    CartEdit,
    CartView,
    Checkout,
    GiveUp,
    // After the sale.
    OrderStatus,
    OrderChange,
    Return,
    Complaint,
    Invoice,
    Account,
    Voucher,
    // The shop.
    Shipping,
    Payment,
    Warranty,
    Hours,
    ShopOther,
    Human,
    // Talk.
    Greeting,
    Thanks,
    Yes,
    No,
    SmallTalk,
    Other,
}

/// The probability of each kind. Where no kind has much of it, the classifier does not know.
#[derive(Clone, Debug, Default)]
pub struct Kinds(Vec<f32>);

impl Kinds {
    /// The probability that it is one of these.
    pub fn share(&self, kinds: &[Kind]) -> f32 {
        kinds.iter().filter_map(|kind| self.0.get(*kind as usize)).sum()
    }

    pub fn likeliest(&self, kinds: &[Kind]) -> Option<Kind> {
        kinds.iter().copied().max_by(|a, b| self.share(&[*a]).total_cmp(&self.share(&[*b])))
    }

    /// A language without examples has no probabilities.
    pub fn is_known(&self) -> bool {
        !self.0.is_empty()
    }

    /// Bayes' rule, for what the state of the conversation makes likelier.
    pub fn weighted(mut self, prior: impl Fn(Kind) -> f32) -> Self {
        self.0.iter_mut().zip(Kind::VARIANTS).for_each(|(probability, kind)| *probability *= prior(*kind));
        let sum: f32 = self.0.iter().sum();
        self.0.iter_mut().for_each(|probability| *probability /= sum);
        self
    }
}

pub(crate) fn train(examples: &[Example]) -> Model {
    let openings: Vec<_> = examples.iter().filter(|example| OPENINGS.contains(&example.kind)).collect();
    Model::train(Kind::VARIANTS.len(), |random| {
        let sample = |example: &Example| {
            let opens = random.f32() < OPENED && !SLIGHT.contains(&example.kind);
            let parts = random.choice(&openings).copied().filter(|_| opens).into_iter().chain([example]);
            let (tokens, mut labels): (Vec<_>, Vec<_>) =
                parts.flat_map(|part| part.tokens.iter().zip(&part.labels)).unzip();
            if random.f32() < UNMASKED {
                labels.clear();
            }
            (features(tokens, &labels), example.kind as usize)
        };
        examples.iter().map(sample).collect()
    })
}

/// One on each line: the words that are commoner in talk about the shop, the cart and the list than in wishes.
pub(crate) fn chat_words(examples: &[Example]) -> String {
    const MIN_COUNT: f32 = 3.0;
    const MIN_RATIO: f32 = 1.5;
    /// A question about the list tells uses too, so only its frequent words count.
    const IN_RECOMMEND: f32 = 0.4;
    let (mut counts, mut totals) = (BTreeMap::<&str, [f32; 2]>::new(), [0.0_f32; 2]);
    for example in examples {
        let (side, weight) = match example.kind {
            Kind::Advice | Kind::Need | Kind::Refine | Kind::Question => (0, 1.0),
            Kind::Complaint | Kind::SmallTalk | Kind::Other => continue,
            Kind::Recommend => (1, IN_RECOMMEND),
            _ => (1, 1.0),
        };
        for (token, _) in example.tokens.iter().zip(&example.labels).filter(|(_, label)| **label == Label::Other) {
            counts.entry(&token.text).or_default()[side] += weight;
            totals[side] += weight;
        }
    }
    counts.retain(|_, [wishes, talk]| *talk >= MIN_COUNT && *talk / totals[1] > MIN_RATIO * *wishes / totals[0]);
    counts.into_keys().map(|word| format!("{word}\n")).collect()
}

pub fn predict(model: &Model, tokens: &[Token], labels: &[Label]) -> Kinds {
    Kinds(model.predict(&features(tokens, labels)))
}

fn features<'a>(tokens: impl IntoIterator<Item = &'a Token>, labels: &[Label]) -> Features {
    let (mut words, mut features) = (vec!["|"], Features::default());
    for (at, token) in tokens.into_iter().enumerate().filter(|(_, token)| token.shape != Shape::Stop) {
        let word = match labels.get(at) {
            Some(Label::Goods) => "GOODS",
            Some(Label::Name) => "NAME",
            _ if token.shape == Shape::Comma => continue,
            _ => {
                features.add_letters(token.form(), 4, 0.4);
                token.form()
            }
        };
        words.extend((words.last() != Some(&word)).then_some(word));
    }
    words[1..].iter().for_each(|word| features.add(&[word], 1.0));
    words.push("|");
    words.windows(2).for_each(|pair| features.add(pair, 0.8));
    words.windows(3).for_each(|three| features.add(&[three[0], "", three[2]], 0.4));
    // Each word of a long message says less about it.
    features.scale(3.0 / (words.len() as f32).sqrt());
    features.add(&["length", &words.len().ilog2().to_string()], 1.0);
    features
}
