//! From Shopware's rows to faden's description of a product.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use faden_bdi::listing::{Limits, Listing, Translation};
use faden_bdi::need::{COLOR, Options, SIZE};
use faden_bdi::percept::{ProductSheet, VariantSheet};
use html2text::render::TrivialDecorator;
use itertools::Itertools;

use super::categories::Tree;
use super::channel::Channel;
use super::prices::{Rates, RulePrices};
use super::row::{Property, Row};

/// Below this a product is sold by link only.
const VISIBLE_IN_SEARCH: u8 = 20;
const MAX_CATEGORIES: usize = 200;
pub(super) const MAX_KEYWORDS: usize = 50;
/// Wide enough that no word is broken.
const TEXT_WIDTH: usize = 1_000;
/// How a property group's name ends, as in "Schuhgrösse" or "Main colour".
const AXES: [(&str, &[&str]); 2] = [
    (SIZE, &["grösse", "größe", "groesse", "size", "taille", "pointure", "taglia"]),
    (COLOR, &["farbe", "color", "colour", "couleur", "colore"]),
];

/// A product's rows.
#[derive(Default)]
pub(super) struct Family {
    pub head: Option<Row>,
    variants: Vec<Row>,
}

impl Family {
    pub fn add(&mut self, row: Row) {
        if row.parent_id.is_some() { self.variants.push(row) } else { self.head = Some(row) }
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.head.iter().chain(&self.variants)
    }

    /// A count of zero proves nothing, since the indexer may not have run.
    pub fn looks_whole(&self) -> bool {
        self.head.as_ref().is_some_and(|head| head.child_count > 0 && head.child_count == self.variants.len())
    }

    /// A parent cannot go into a cart.
    pub fn sellable(&self) -> impl Iterator<Item = &Row> {
        self.head.iter().filter(|head| head.child_count == 0 && self.variants.is_empty()).chain(&self.variants)
    }
}

/// What a product's rows leave unsaid.
pub(super) struct Surroundings {
    pub channel: Arc<Channel>,
    pub tree: Arc<Tree>,
    pub rates: Rates,
    pub rule_prices: RulePrices,
}

/// `None` if the channel sells nothing of it.
pub(super) fn describe(family: &Family, around: &Surroundings) -> Option<ProductSheet> {
    let Surroundings { channel, tree, .. } = around;
    let visibility = |row: &Row| {
        let own = row.visibilities.iter().find(|entry| entry.sales_channel_id == channel.id);
        own.filter(|_| row.active).map(|entry| entry.visibility)
    };
    let head = family.head.as_ref()?;
    let for_sale: Vec<_> = family.sellable().filter(|row| visibility(row).is_some()).collect();
    let widest = for_sale.iter().filter_map(|row| visibility(row)).max()?;
    let Translation { title, description, .. } = texts(head);
    let rows = || std::iter::once(head).chain(for_sale.iter().copied());
    let categories = rows().flat_map(|row| tree.listing(row, channel)).unique();
    let mut categories = categories.map(|id| tree.path(id, channel, None)).unique();
    let listing = Listing {
        title,
        description,
        category: categories.next().unwrap_or_default(),
        also_in: categories.take(MAX_CATEGORIES).collect(),
        keywords: rows()
            .flat_map(|row| row.translated.keywords())
            .unique()
            .take(MAX_KEYWORDS)
            .map(String::from)
            .collect(),
        brand: head.manufacturer.as_ref().map(|maker| maker.translated.text().to_owned()).unwrap_or_default(),
        attributes: by_group(shown(head)).into_iter().map(|(group, values)| (group.into(), join(values))).collect(),
        link: channel.home().map(|home| format!("{home}/detail/{}", head.id)),
        image: family
            .rows()
            .find_map(|row| row.cover.as_ref()?.media.as_ref()?.url.clone().filter(|url| !url.is_empty())),
        language: channel.language().map(str::to_owned),
        translations: BTreeMap::new(),
        is_hidden: widest < VISIBLE_IN_SEARCH,
        rating: head.rating_average.filter(|stars| *stars > 0.into()),
        cross_sellings: Vec::new(),
        released_at: head.release_date,
    };
    Some(ProductSheet {
        id: head.product_number.as_str().into(),
        shop_id: Some(head.id.clone()),
        currency: channel.currency.iso_code,
        listing,
        variants: for_sale.into_iter().map(|row| variant(row, around)).collect(),
    })
}

fn variant(row: &Row, Surroundings { rates, rule_prices, .. }: &Surroundings) -> VariantSheet {
    let (price, regular_price) = rule_prices.apply(row, rates);
    let count = |number: i64| u32::try_from(number.max(0)).unwrap_or(u32::MAX);
    let positive = |number: Option<i64>| number.map(count).filter(|number| *number > 0);
    let vat_percent = row.tax.as_ref().map(|tax| tax.tax_rate).unwrap_or_default();
    VariantSheet {
        sku: row.product_number.as_str().into(),
        shop_id: Some(row.id.clone()),
        gtin: row.ean.as_deref().map(str::trim).filter(|ean| !ean.is_empty()).map(String::from),
        mpn: row.manufacturer_number.as_deref().map(str::trim).filter(|mpn| !mpn.is_empty()).map(String::from),
        options: options(row),
        price,
        is_price_unsure: rule_prices.is_unsure(row),
        regular_price,
        cost: rates.cost(row),
        vat_percent,
        stock: row.stock.map(count),
        limits: Limits {
            min: positive(row.min_purchase).unwrap_or(1),
            step: positive(row.purchase_steps).unwrap_or(1),
            max: positive(row.max_purchase),
            sells_without_stock: !row.is_closeout,
        },
        other_prices: rates.other_prices(row, price, vat_percent),
    }
}

fn options(row: &Row) -> Options {
    let mut options = Options::new();
    for (group, values) in by_group(row.options.iter()) {
        let axis = axis(group).filter(|axis| !options.contains_key(*axis));
        options.insert(axis.map_or_else(|| group.to_lowercase(), String::from), join(values));
    }
    // What comes in one colour or size only has it as a property.
    for (group, values) in by_group(shown(row)) {
        if let Some(axis) = axis(group).filter(|_| values.len() == 1) {
            options.entry(axis.into()).or_insert_with(|| join(values));
        }
    }
    options
}

fn axis(group: &str) -> Option<&'static str> {
    let name = group.to_lowercase();
    let fits = |ending: &&str| name.split(|char: char| !char.is_alphabetic()).any(|word| word.ends_with(ending));
    AXES.iter().find(|(_, endings)| endings.iter().any(fits)).map(|(axis, _)| *axis)
}

/// The properties that the product's page shows. Others, such as the supplier, are the merchant's own.
fn shown(row: &Row) -> impl Iterator<Item = &Property> {
    row.properties
        .iter()
        .filter(|it| it.group.as_ref().is_none_or(|it| it.visible_on_product_detail_page != Some(false)))
}

/// Sorted, because Shopware's order varies from read to read.
fn by_group<'r>(properties: impl Iterator<Item = &'r Property>) -> BTreeMap<&'r str, BTreeSet<&'r str>> {
    let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
    for property in properties.filter(|property| !property.translated.text().is_empty()) {
        let group = property.group.as_ref().map_or("", |group| group.translated.text());
        groups.entry(group).or_default().insert(property.translated.text());
    }
    groups
}

fn join(values: BTreeSet<&str>) -> String {
    Vec::from_iter(values).join(", ")
}

/// Without the category, which the row does not name.
pub(super) fn texts(row: &Row) -> Translation {
    let name = row.translated.name.as_deref().map(str::trim).filter(|name| !name.is_empty());
    Translation {
        title: name.unwrap_or(&row.product_number).to_owned(),
        description: row.translated.description.as_deref().map(plain).unwrap_or_default(),
        category: String::new(),
    }
}

/// Shopware fills a missing translation with the default language's text.
pub(super) fn differs(texts: &Translation, listing: &Listing) -> bool {
    texts.title != listing.title
        || texts.description != listing.description
        || texts.category != listing.category.as_str()
}

fn plain(html: &str) -> String {
    let reader = html2text::config::with_decorator(TrivialDecorator::new()).raw_mode(true).allow_width_overflow();
    let text = reader.string_from_read(html.as_bytes(), TEXT_WIDTH).unwrap_or_default();
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}
