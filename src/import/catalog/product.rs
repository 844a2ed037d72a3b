//! The rows of one item group as a product: what they share, and what tells them apart.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use faden_bdi::id::Category;
use faden_bdi::listing::Listing;
use faden_bdi::need::COLOR;
use faden_bdi::percept::ProductSheet;
use html2text::render::TrivialDecorator;
use itertools::Itertools;

use super::item::{Item, Layout};
use crate::import::cell::{clean, stated};

/// The axis for variants that only their titles or ids tell apart.
const VARIANT: &str = "variant";
/// Left dangling in a title once the option that follows them is gone.
const OPTION_LEADS: [&str; 9] = ["gr", "grösse", "größe", "size", "farbe", "color", "colour", "in", ""];
/// The last word, or the end of a compound, in a colour's name.
const COLORS: &str = "black white grey gray red blue green yellow orange pink purple brown beige navy silver gold schwarz \
    weiss weiß grau rot blau grün gelb rosa lila violett braun silber türkis anthrazit oliv noir blanc gris rouge bleu \
    vert jaune nero bianco grigio rosso blu verde giallo";
const MAX_CATEGORIES: usize = 16;
const MAX_ATTRIBUTE_VALUES: usize = 12;
const MAX_CROSS_SELLINGS: usize = 20;

pub(super) fn sheet(mut items: Vec<Item>, layout: &Layout) -> ProductSheet {
    let id = items[0].product.clone();
    let parent = items.iter().position(|item| is_parent(item, &items, layout)).map(|place| items.remove(place));
    let title =
        parent.as_ref().map_or_else(|| shared_title(&items, layout), |parent| parent.row.get(layout.title).into());
    add_distinguishing_options(&mut items, layout, &title);
    let all = parent.iter().chain(&items).collect_vec();
    let usual = |column: Option<usize>| {
        let own = parent.as_ref().and_then(|parent| stated(parent.row.get(column)));
        own.or_else(|| most_common(all.iter().filter_map(|item| stated(item.row.get(column)))))
    };
    // Google's own categories may be given as numbers, which say nothing to a shopper.
    let mut paths = layout.categories.iter().filter_map(|column| usual(Some(*column)));
    let paths = paths.find(|path| path.parse::<u32>().is_err()).map(split_paths).unwrap_or_default();
    let further = usual(layout.further_categories).into_iter().flat_map(|paths| paths.split('|'));
    let mut categories = paths.into_iter().chain(further).map(category).unique().take(MAX_CATEGORIES);
    let cross_sellings = usual(layout.cross_sellings).unwrap_or_default().split([',', ';', '|']).map(str::trim);
    let cross_sellings = cross_sellings.filter(|id| !id.is_empty());
    let listing = Listing {
        title,
        brand: usual(layout.brand).unwrap_or_default().to_owned(),
        category: categories.next().unwrap_or_default(),
        also_in: categories.collect(),
        description: usual(layout.description).map(without_markup).unwrap_or_default(),
        attributes: attributes(&all, layout),
        link: all.iter().find_map(|item| item.link).map(str::to_owned),
        image: all.iter().find_map(|item| item.image).map(str::to_owned),
        rating: all.iter().find_map(|item| item.rating),
        cross_sellings: cross_sellings.map(str::to_owned).take(MAX_CROSS_SELLINGS).collect(),
        ..Listing::default()
    };
    let variants = items.into_iter().map(|item| item.variant).collect();
    ProductSheet { id, shop_id: None, currency: layout.currency, listing, variants }
}

/// Of equally common values, the first.
fn most_common<'a>(values: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    if let Ok(only) = values.clone().all_equal_value() {
        return Some(only);
    }
    let counts = values.clone().counts();
    values.min_by_key(|value| std::cmp::Reverse(counts[value]))
}

/// Some exports put a row for the product itself beside those of its variants. Others name the first variant.
fn is_parent(item: &Item, all: &[Item], layout: &Layout) -> bool {
    if all.len() == 1 || item.variant.sku.as_str() != item.product.as_str() || !item.variant.options.is_empty() {
        return false;
    }
    let words = |item: &Item| item.row.get(layout.title).split(' ').map(bare).collect::<BTreeSet<_>>();
    let adds_nothing = || all.iter().all(|other| words(item).is_subset(&words(other)));
    item.variant.price.is_none()
        || all.iter().any(|other| !other.variant.options.is_empty())
        || (!item.names_group && adds_nothing())
}

/// A comma parts two paths, and is otherwise part of a name, as in `Food, Beverages & Tobacco > Tea`.
fn split_paths(mut text: &str) -> Vec<&str> {
    let mut paths = Vec::new();
    while let Some(start) = text.find('>') {
        let mut inner = text[start..].match_indices('>').tuple_windows().map(|((from, _), (to, _))| (from, to));
        let comma = inner.find_map(|(from, to)| Some(start + from + text[start + from..start + to].rfind([',', ';'])?));
        let Some(comma) = comma else { break };
        paths.push(&text[..comma]);
        text = &text[comma + 1..];
    }
    paths.push(text);
    paths
}

fn category(path: &str) -> Category {
    Category::from(path).levels().join(" > ").into()
}

fn without_markup(text: &str) -> String {
    if !["</", "<br", "<BR", "<p>", "<li>", "&amp;", "&nbsp;", "uml;"].iter().any(|markup| text.contains(markup)) {
        return text.to_owned();
    }
    let config = html2text::config::with_decorator(TrivialDecorator::new()).raw_mode(true).no_table_borders();
    let plain = config.string_from_read(text.as_bytes(), text.len().max(80));
    clean(plain.as_deref().unwrap_or(text)).into_owned()
}

fn bare(word: &str) -> String {
    word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()
}

/// Google asks for titles that name the variant, as in `Rain jacket, red, size M`. The product's is what they share.
fn shared_title(items: &[Item], layout: &Layout) -> String {
    let titles = items.iter().map(|item| item.row.get(layout.title));
    let usual = most_common(titles.clone()).unwrap_or_default();
    if titles.clone().all_equal() {
        return usual.to_owned();
    }
    let counts: HashMap<_, _> = titles.flat_map(|title| title.split([' ', '/']).map(bare).unique()).counts();
    let values = items.iter().flat_map(|item| item.variant.options.values());
    let option_words = values.flat_map(|value| value.split([' ', '/']).map(bare)).counts();
    // The unit goes with its number: `100 g` and `250 g` share no word that names the product.
    let mut follows_own_number = false;
    let is_shared = |word: &&str| {
        let is_unit = follows_own_number && word.len() <= 2;
        let is_shared = word.split('/').map(bare).all(|part| {
            let count = counts.get(&part).copied().unwrap_or_default();
            count == items.len() || (count * 2 > items.len() && !option_words.contains_key(&part))
        });
        follows_own_number = !is_shared && word.ends_with(|c: char| c.is_ascii_digit());
        is_shared && !is_unit
    };
    let mut words = usual.split(' ').filter(is_shared).collect_vec();
    if words.len() == usual.split(' ').count() {
        return usual.to_owned();
    }
    while words.pop_if(|word| OPTION_LEADS.contains(&bare(word).as_str())).is_some() {}
    let title = words.join(" ");
    if title.is_empty() { usual } else { title.trim_end_matches([',', ':', ';']) }.to_owned()
}

fn add_distinguishing_options(items: &mut [Item], layout: &Layout, title: &str) {
    for extra in layout.extras.iter().sorted_by_key(|extra| extra.is_last_resort) {
        add_if_it_distinguishes(items, &extra.name, |item| stated(item.row.get(extra.column)).map(str::to_owned));
    }
    let shared = title.split(' ').map(bare).chain([String::new()]).collect_vec();
    let own_words = |item: &Item| {
        let words = item.row.get(layout.title).split(' ').filter(|word| !shared.contains(&bare(word))).join(" ");
        Some(words.trim_matches(['(', ')', ',']).to_owned()).filter(|words| !words.is_empty())
    };
    let is_color = |words: String| COLORS.split(' ').any(|color| words.to_lowercase().ends_with(color));
    let has_colors = items.iter().any(|item| item.variant.options.contains_key(COLOR));
    let are_colors = !has_colors && items.iter().all(|item| own_words(item).is_some_and(is_color));
    add_if_it_distinguishes(items, if are_colors { COLOR } else { VARIANT }, own_words);
    // A shopper who is asked to choose needs a name for every variant, if only its id.
    let counts = items.iter().map(|item| item.variant.options.clone()).counts();
    for item in items.iter_mut().filter(|item| counts[&item.variant.options] > 1) {
        item.variant.options.insert(VARIANT.to_owned(), item.variant.sku.to_string());
    }
}

fn add_if_it_distinguishes(items: &mut [Item], axis: &str, value: impl Fn(&Item) -> Option<String>) {
    let distinct = items.iter().map(|item| &item.variant.options).unique().count();
    if distinct == items.len()
        || items.iter().map(|item| (&item.variant.options, value(item))).unique().count() == distinct
    {
        return;
    }
    for item in items {
        if let Some(value) = value(item) {
            item.variant.options.insert(axis.to_owned(), value);
        }
    }
}

fn attributes(items: &[&Item], layout: &Layout) -> BTreeMap<String, String> {
    let is_option = |name: &str| items.iter().any(|item| item.variant.options.contains_key(name));
    let descriptive = layout.extras.iter().filter(|extra| !extra.is_last_resort && !is_option(&extra.name));
    let attributes = descriptive.map(|extra| {
        let values = items.iter().filter_map(|item| stated(item.row.get(extra.column))).unique();
        (extra.name.clone(), values.take(MAX_ATTRIBUTE_VALUES).join(", "))
    });
    attributes.filter(|(_, values)| !values.is_empty()).collect()
}
