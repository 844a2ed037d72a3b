//! Picks something that goes with a product.

use faden_bdi::belief::product::Product;
use faden_bdi::cart::Cart;
use faden_bdi::id::ProductId;
use faden_bdi::need::Need;
use faden_bdi::percept::Findings;
use itertools::Itertools;
use rust_decimal::Decimal;

use super::concept::Matcher;
use super::filter::prices;
use super::hits::{Hits, Part};
use super::purpose::of_kind;
use super::{Scene, subject};
use crate::language::token::words;

const MAX_CANDIDATES: usize = 50;
const MIN_NOUN: usize = 4;
/// A first part this long says what a thing is for, as "trail" does in "trailrunning".
const PURPOSE_LETTERS: usize = 5;

/// An add-on can be bought, and is of a kind that the cart lacks. The merchant's `cross_sellings` come first, by
/// product or SKU, and where there are any, nothing else is offered.
pub fn find_add_on(product: &ProductId, cross_sellings: &[String], cart: &Cart, scene: &Scene) -> Findings {
    let (beliefs, any) = (scene.catalogue.beliefs, Need::default());
    let Some(product) = beliefs.product(product.as_str()) else { return Findings::default() };
    let in_cart =
        cart.lines.iter().filter_map(|line| beliefs.product_of(line.sku.as_str())).chain([product]).collect_vec();
    let price = |product: &Product| prices(product, &any, scene).flatten().min();
    let is_further = |other: &&Product| {
        let is_alike = |known: &Product| known.category() == other.category() && !other.category().as_str().is_empty();
        price(other).is_some() && in_cart.iter().all(|known| known.id() != other.id() && !is_alike(known))
    };
    let mut chosen = cross_sellings.iter().chain(&product.listing().cross_sellings).peekable();
    let found = if chosen.peek().is_some() {
        chosen
            .filter_map(|subject| Some(beliefs.resolve(subject)?.0.as_ref()))
            .find(is_further)
            .map(|it| it.id().clone())
    } else {
        let snapshot = scene.index.snapshot();
        let matcher = Matcher { snapshot: &*snapshot, language: snapshot.vocabulary().language() };
        let is_small = |other: &&Product| price(other).zip(price(product)).is_some_and(|(a, b)| a * Decimal::TWO <= b);
        evident(product, &matcher).into_iter().filter(is_further).find(is_small).map(|other| other.id().clone())
    };
    Findings { products: found.into_iter().collect(), ..Findings::default() }
}

/// What says that it is for this product or its kind, then what `uses.txt` lists as a companion of its kind.
fn evident<'a>(product: &Product, matcher: &Matcher<'a>) -> Vec<&'a Product> {
    let (language, nouns) = (matcher.language, nouns(product, matcher));
    let entries =
        |hits: Hits| hits.best(MAX_CANDIDATES).into_iter().map(|hit| &*matcher.snapshot.entry(hit.document).product);
    let (title, stems) = (words(&product.listing().title), nouns.iter().map(|noun| language.stem(noun)).collect_vec());
    let is_for_it = |other: &&Product| {
        let text = words(&format!("{} {}", other.listing().title, other.listing().description));
        let names_kind = |at: usize| {
            let object = text[at + 1..].iter().find(|word| !language.stop_words.contains(*word));
            object.is_some_and(|word| stems.contains(&language.stem(word)))
        };
        (title.len() > 1 && text.windows(title.len()).any(|window| window == title))
            || text.iter().positions(|word| language.purpose_markers.contains(word)).any(names_kind)
    };
    let named = nouns.iter().chain(title.first()).flat_map(|word| matcher.concepts(std::slice::from_ref(word)));
    let declared = entries(named.map(|concept| concept.hits).fold(Hits::default(), Hits::or)).filter(is_for_it);

    // The last part of a compound says what it is. The longest that is listed is the most exact.
    let parts = |noun: &String| {
        let last = if language.compounds.is_some() { noun.len().saturating_sub(MIN_NOUN) } else { 0 };
        (0..=last).filter_map(|at| Some(language.stem(noun.get(at..)?))).collect_vec()
    };
    let keys = [language.key(&nouns)].into_iter().chain(nouns.iter().flat_map(parts));
    let listed = keys.map(|key| language.uses.companions.get(&key).flatten().collect_vec()).find(|it| !it.is_empty());
    let own = starts(product);
    let companions = listed.into_iter().flatten().flat_map(|name| entries(of_kind(&vec![name.clone()], matcher)));
    let likest = companions
        .sorted_by_cached_key(|other| std::cmp::Reverse(starts(other).iter().filter(|it| own.contains(it)).count()));
    declared.chain(likest).collect()
}

/// The word for what the product is, from its category or else its title.
fn nouns(product: &Product, matcher: &Matcher) -> Vec<String> {
    let (language, listing) = (matcher.language, product.listing());
    let parts =
        subject::parts(listing.category.levels().next_back().unwrap_or(&listing.title), std::slice::from_ref(language));
    let heads = parts.into_iter().filter(|(word, part)| *part == Part::Head && word.len() > 2);
    let heads = heads.map(|(word, _)| word).filter(|word| !language.stop_words.contains(word));
    heads.filter(|word| !listing.category.as_str().is_empty() || language.is_noun(word)).collect()
}

/// How the words of its title and kind start.
fn starts(product: &Product) -> Vec<String> {
    let listing = product.listing();
    let named = words(&format!("{} {}", listing.title, listing.category.levels().next_back().unwrap_or_default()));
    named.iter().filter_map(|word| word.get(..PURPOSE_LETTERS)).map(str::to_owned).unique().collect()
}
