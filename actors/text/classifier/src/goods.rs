//! Which words of a message name goods, told from the words themselves and from their neighbours.

use std::collections::{BTreeMap, BTreeSet};

use strum::VariantArray;

use crate::example::Example;
use crate::linear::{Features, Model};
use crate::token::Token;

/// No examples can name all goods. So this share of them is learned from their neighbours and endings alone.
const HIDDEN: f32 = 0.6;
const HIDDEN_OTHER: f32 = 0.15;
/// A word that no example marks may be goods all the same, as "game" is. Its neighbours alone get this much of a say.
const BY_NEIGHBOURS: f32 = 0.2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, VariantArray)]
pub enum Label {
    #[default]
    Other,
    /// A kind of goods: "kettle".
    Goods,
    /// A brand, or a product's own name.
    Name,
}

pub(crate) fn train(examples: &[Example]) -> Model {
    Model::train(Label::VARIANTS.len(), |random| {
        let mut samples = Vec::new();
        for Example { text, tokens, labels, .. } in examples {
            let hides = random.f32() < HIDDEN;
            for at in (0..tokens.len()).filter(|at| tokens[*at].is_text()) {
                // Else every word that is hidden would be goods, whatever its neighbours.
                let hides_other = tokens[at].text.len() > 3 && random.f32() < HIDDEN_OTHER;
                let is_hidden = |it: usize| if labels[it] == Label::Other { hides_other && it == at } else { hides };
                samples.push((features(text, tokens, at, is_hidden), labels[at] as usize));
            }
        }
        samples
    })
}

/// For each token, the probability that it is goods and that it is a name.
pub fn predict(model: &Model, text: &str, tokens: &[Token]) -> Vec<(f32, f32)> {
    let of = |at: usize| {
        let [known, hidden] =
            [false, true].map(|hides| model.predict(&features(text, tokens, at, |it| hides && it == at)));
        let share = |label| (1.0 - BY_NEIGHBOURS) * known[label as usize] + BY_NEIGHBOURS * hidden[label as usize];
        (share(Label::Goods), share(Label::Name))
    };
    (0..tokens.len()).map(|at| if tokens[at].is_text() { of(at) } else { (0.0, 0.0) }).collect()
}

/// The example with its goods marked as they would be in a message.
pub(crate) fn marked(mut example: Example, model: &Model) -> Example {
    let scores = predict(model, &example.text, &example.tokens).into_iter();
    example.labels = scores.map(|(goods, _)| if goods >= 0.5 { Label::Goods } else { Label::Other }).collect();
    example
}

pub(crate) fn named(examples: &[Example]) -> String {
    let mut named = BTreeSet::new();
    for Example { tokens, labels, .. } in examples {
        let labelled: Vec<_> = tokens.iter().zip(labels).collect();
        for run in labelled.split(|(_, label)| **label != Label::Goods).filter(|run| !run.is_empty()) {
            named.insert(run.iter().map(|(token, _)| token.text.as_str()).collect::<Vec<_>>().join(" ") + "\n");
        }
    }
    named.into_iter().collect()
}

/// The words that are marked less often than not.
pub(crate) fn everyday(examples: &[Example]) -> String {
    let mut balances: BTreeMap<&str, i32> = BTreeMap::new();
    for (token, label) in examples.iter().flat_map(|example| example.tokens.iter().zip(&example.labels)) {
        *balances.entry(&token.text).or_default() += if *label == Label::Other { 1 } else { -1 };
    }
    balances.into_iter().filter(|(_, balance)| *balance > 0).map(|(word, _)| format!("{word}\n")).collect()
}

fn features(text: &str, tokens: &[Token], at: usize, is_hidden: impl Fn(usize) -> bool) -> Features {
    let word = |offset: isize| match at.checked_add_signed(offset).filter(|at| *at < tokens.len()) {
        None => Some("|"),
        Some(at) if is_hidden(at) => None,
        Some(at) => Some(tokens[at].form()),
    };
    let mut features = Features::default();
    features.add(&["bias"], 1.0);
    let windows: [(&str, &[isize]); 10] = [
        ("0", &[0]),
        ("-1", &[-1]),
        ("1", &[1]),
        ("-2", &[-2]),
        ("2", &[2]),
        ("-3", &[-3]),
        ("-2 -1", &[-2, -1]),
        ("-3 -2", &[-3, -2]),
        ("1 2", &[1, 2]),
        ("-1 1", &[-1, 1]),
    ];
    for (name, offsets) in windows {
        let parts: Option<Vec<_>> =
            [Some(name)].into_iter().chain(offsets.iter().map(|offset| word(*offset))).collect();
        parts.into_iter().for_each(|parts| features.add(&parts, if name == "0" { 3.0 } else { 1.0 }));
    }
    let form = tokens[at].form();
    let is_capital = text[tokens[at].span.clone()].starts_with(char::is_uppercase);
    features.add(&["case", if is_capital { "A" } else { "a" }, if word(-1) == Some("|") { "first" } else { "" }], 1.0);
    for length in [1, 2, 3] {
        features.add(&["end", form.get(form.len().saturating_sub(length)..).unwrap_or_default()], 0.5);
    }
    if !is_hidden(at) {
        features.add_letters(form, 5, 0.5);
    }
    features
}
