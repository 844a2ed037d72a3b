//! From Shopware's rows to faden's description of a product.

use std::collections::{BTreeMap, BTreeSet};

use faden_bdi::listing::{Limits, Listing, Translation};
use faden_bdi::need::{COLOR, Options, SIZE};
use faden_bdi::percept::{ProductSheet, VariantSheet};
use html2text::render::TrivialDecorator;

use super::channel::Channel;
use super::prices::Rates;
use super::row::{Property, Row};

/// Below this a product is sold by link only.
const VISIBLE_IN_SEARCH: u8 = 20;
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
    fn sellable(&self) -> impl Iterator<Item = &Row> {
        self.head.iter().filter(|head| head.child_count == 0 && self.variants.is_empty()).chain(&self.variants)
    }
}

/// `None` if the channel sells nothing of it.
pub(super) fn describe(family: &Family, channel: &Channel, rates: &Rates) -> Option<ProductSheet> {
    let visibility = |row: &Row| {
        let own = row.visibilities.iter().find(|entry| entry.sales_channel_id == channel.id);
        own.filter(|_| row.active).map(|entry| entry.visibility)
    };
    let head = family.head.as_ref()?;
    let for_sale: Vec<_> = family.sellable().filter(|row| visibility(row).is_some()).collect();
    let widest = for_sale.iter().filter_map(|row| visibility(row)).max()?;
    let Translation { title, description, category } = texts(head);
    let listing = Listing {
        title,
        description,
        category: category.into(),
        brand: head.manufacturer.as_ref().map(|maker| maker.translated.text().to_owned()).unwrap_or_default(),
        attributes: by_group(&head.properties)
            .into_iter()
            .map(|(group, values)| (group.into(), join(values)))
            .collect(),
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
        variants: for_sale.into_iter().map(|row| variant(row, rates)).collect(),
    })
}

fn variant(row: &Row, rates: &Rates) -> VariantSheet {
    let count = |number: i64| u32::try_from(number.max(0)).unwrap_or(u32::MAX);
    let positive = |number: Option<i64>| number.map(count).filter(|number| *number > 0);
    let vat_percent = row.tax.as_ref().map(|tax| tax.tax_rate).unwrap_or_default();
    VariantSheet {
        sku: row.product_number.as_str().into(),
        shop_id: Some(row.id.clone()),
        gtin: row.ean.as_deref().map(str::trim).filter(|ean| !ean.is_empty()).map(String::from),
        mpn: row.manufacturer_number.as_deref().map(str::trim).filter(|mpn| !mpn.is_empty()).map(String::from),
        options: options(row),
        price: rates.gross(row),
        regular_price: rates.list_price(row),
        cost: rates.cost(row),
        vat_percent,
        stock: row.stock.map(count),
        limits: Limits {
            min: positive(row.min_purchase).unwrap_or(1),
            step: positive(row.purchase_steps).unwrap_or(1),
            max: positive(row.max_purchase),
            sells_without_stock: !row.is_closeout,
        },
        other_prices: rates.other_prices(row, vat_percent),
    }
}

fn options(row: &Row) -> Options {
    let mut options = Options::new();
    for (group, values) in by_group(&row.options) {
        let axis = axis(group).filter(|axis| !options.contains_key(*axis));
        options.insert(axis.map_or_else(|| group.to_lowercase(), String::from), join(values));
    }
    // What comes in one colour or size only has it as a property.
    for (group, values) in by_group(&row.properties) {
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

/// Sorted, because Shopware's order varies from read to read.
fn by_group(properties: &[Property]) -> BTreeMap<&str, BTreeSet<&str>> {
    let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
    for property in properties.iter().filter(|property| !property.translated.text().is_empty()) {
        let group = property.group.as_ref().map_or("", |group| group.translated.text());
        groups.entry(group).or_default().insert(property.translated.text());
    }
    groups
}

fn join(values: BTreeSet<&str>) -> String {
    Vec::from_iter(values).join(", ")
}

pub(super) fn texts(row: &Row) -> Translation {
    let name = row.translated.name.as_deref().map(str::trim).filter(|name| !name.is_empty());
    Translation {
        title: name.unwrap_or(&row.product_number).to_owned(),
        description: row.translated.description.as_deref().map(plain).unwrap_or_default(),
        category: category(row),
    }
}

/// Shopware fills a missing translation with the default language's text.
pub(super) fn differs(texts: &Translation, listing: &Listing) -> bool {
    texts.title != listing.title
        || texts.description != listing.description
        || texts.category != listing.category.as_str()
}

/// The deepest of its categories says most about it: "Sale" and "New" lie near the root.
fn category(row: &Row) -> String {
    let paths = row.categories.iter().map(|category| match &category.translated.breadcrumb[..] {
        [] => category.translated.name.iter().collect::<Vec<_>>(),
        [_root, below @ ..] => below.iter().flatten().collect(),
    });
    let deepest = paths.min_by(|one, other| other.len().cmp(&one.len()).then_with(|| one.cmp(other)));
    deepest.unwrap_or_default().iter().map(|level| level.trim().replace('>', "›")).collect::<Vec<_>>().join(" > ")
}

fn plain(html: &str) -> String {
    let reader = html2text::config::with_decorator(TrivialDecorator::new()).raw_mode(true).allow_width_overflow();
    let text = reader.string_from_read(html.as_bytes(), TEXT_WIDTH).unwrap_or_default();
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}
