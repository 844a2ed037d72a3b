//! Reads whole products. Shopware pages by row, and a product's variants can lie anywhere among the rows.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arc_swap::ArcSwapOption;
use chrono::Utc;
use faden_actors::ports::shop::{Page, ShopError};
use faden_bdi::percept::ProductSheet;
use faden_bdi::time::Time;
use futures_util::stream::{self, BoxStream, StreamExt, TryStreamExt};
use itertools::Itertools;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::admin::{Admin, page};
use super::categories::Tree;
use super::channel::Channel;
use super::prices::{Rates, RulePrices};
use super::row::{self, Row};
use super::settings::MAX_LIMIT;
use super::sheet::{self, Family, MAX_KEYWORDS, Surroundings};
use super::webhook::{VIA_ORDER, VIA_PRICE};
use super::{Shopware, advice, is_id, orders};

const IDS_PER_REQUEST: usize = 100;

type Families = BTreeMap<String, Family>;

/// What reads learn of the shop. It is kept from one full read to the next, since no webhook tells of a change.
#[derive(Default)]
pub(super) struct Learned {
    tree: ArcSwapOption<Tree>,
    /// The app is from an earlier faden, which did not ask for that permission.
    lacks_main_categories: AtomicBool,
}

pub(super) fn pages(shop: &Shopware) -> BoxStream<'_, Result<Page, ShopError>> {
    let pages = async move {
        shop.learned.tree.store(None);
        shop.learned.lacks_main_categories.store(false, Ordering::Relaxed);
        let reader = Reader::new(shop, shop.channels.refresh().await?);
        let (page_size, total) = (shop.settings.page_size, count(&shop.admin).await?);
        let walk = Walk { reader, page_size, total, seen: 0, after: 0, reread: HashSet::new() };
        Ok(stream::try_unfold(walk, |mut walk| async { Ok(walk.next().await?.map(|page| (page, walk))) }))
    };
    stream::once(pages).try_flatten().boxed()
}

async fn count(admin: &Admin) -> Result<usize, ShopError> {
    let criteria = json!({"limit": 1, "total-count-mode": 1, "includes": {"product": ["id"]}});
    Ok(admin.search_with::<IgnoredAny>("product", &criteria, &[]).await?.total)
}

/// A full read. Beyond one page it remembers only the ids of products that it had to ask for by name.
struct Walk<'a> {
    reader: Reader<'a>,
    page_size: usize,
    total: usize,
    seen: usize,
    after: u64,
    reread: HashSet<String>,
}

impl Walk<'_> {
    async fn next(&mut self) -> Result<Option<Page>, ShopError> {
        let observed_at = Utc::now();
        let rows = self.reader.rows(page(self.page_size, self.after, None)).await?;
        let Some(last) = advance(&rows, self.after)? else { return self.check_end().await.map(|()| None) };
        (self.after, self.seen) = (last, self.seen + rows.len());

        let mut families = group(rows);
        families.retain(|id, _| !self.reread.contains(id));
        let doubtful: Vec<_> = families.extract_if(.., |_, family| !family.looks_whole()).map(|(id, _)| id).collect();
        families.extend(self.reader.families(&doubtful).await?);
        self.reread.extend(doubtful);
        let page = self.reader.page(families, observed_at).await?;
        Ok(Some(Page { expected: Some(self.total), gone: Vec::new(), ..page }))
    }

    /// An empty page that comes too early would take all the rest off sale.
    async fn check_end(&self) -> Result<(), ShopError> {
        // A count and a read never see a busy shop at the same moment.
        let is_short_of = |total: usize| self.seen < total - total / 100;
        if is_short_of(self.total) && is_short_of(count(self.reader.admin).await?) {
            let (seen, total) = (self.seen, self.total);
            return Err(ShopError::Unavailable(format!("the catalogue ended after {seen} of {total} rows")));
        }
        Ok(())
    }
}

pub(super) async fn reread(shop: &Shopware, keys: &[String]) -> Result<Page, ShopError> {
    let observed_at = Utc::now();
    let mut reader = Reader::new(shop, shop.channels.current().await?);
    let ids = product_ids(&shop.admin, keys).await?;
    let mut families = reader.families(&ids).await?;
    // A variant's id brings that variant alone.
    let parents = families.extract_if(.., |_, family| family.head.is_none()).map(|(id, _)| id).collect::<Vec<_>>();
    families.extend(reader.families(&parents).await?);

    let mut page = reader.page(families, observed_at).await?;
    let variants = page.sheets.iter().flat_map(|sheet| &sheet.variants).map(|variant| &variant.shop_id);
    let for_sale: HashSet<_> = page.sheets.iter().map(|sheet| &sheet.shop_id).chain(variants).flatten().collect();
    let gone: BTreeSet<_> = ids.into_iter().chain(page.gone).filter(|id| !for_sale.contains(id)).collect();
    page.gone = gone.into_iter().collect();
    Ok(page)
}

async fn product_ids(admin: &Admin, keys: &[String]) -> Result<Vec<String>, ShopError> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct PriceRow {
        product_id: String,
    }
    let with =
        |prefix| keys.iter().filter_map(|key| key.strip_prefix(prefix)).filter(|id| is_id(id)).collect::<Vec<_>>();
    let mut ids: BTreeSet<String> = with("").into_iter().map(String::from).collect();
    for rows in with(VIA_PRICE).chunks(IDS_PER_REQUEST) {
        let criteria = json!({"ids": rows, "includes": {"product_price": ["productId"]}});
        ids.extend(admin.search::<PriceRow>("product-price", &criteria).await?.into_iter().map(|row| row.product_id));
    }
    for orders in with(VIA_ORDER).chunks(IDS_PER_REQUEST) {
        ids.extend(orders::products(admin, orders).await?);
    }
    Ok(ids.into_iter().collect())
}

struct Reader<'a> {
    admin: &'a Admin,
    shop: &'a Shopware,
    channel: Arc<Channel>,
    rates: Rates,
    /// Asked once the first rated product turns up.
    shows_ratings: Option<bool>,
}

impl<'a> Reader<'a> {
    fn new(shop: &'a Shopware, channel: Arc<Channel>) -> Self {
        Self { admin: &shop.admin, shop, rates: Rates::new(&channel.currency), channel, shows_ratings: None }
    }

    async fn rows(&self, search: Value) -> Result<Vec<Row>, ShopError> {
        self.rows_in(self.channel.foreign_language(), search).await
    }

    async fn rows_in(&self, language: Option<&str>, search: Value) -> Result<Vec<Row>, ShopError> {
        // Without inheritance, a variant's price, cost, tax and `active` are null.
        let mut headers = vec![("sw-inheritance", "1")];
        headers.extend(language.map(|id| ("sw-language-id", id)));
        let lacks = &self.shop.learned.lacks_main_categories;
        if !lacks.load(Ordering::Relaxed) {
            match self.admin.search_with("product", &row::criteria(search.clone(), true), &headers).await {
                Err(error) if row::lacks_main_categories(&error) => lacks.store(true, Ordering::Relaxed),
                found => return Ok(found?.data),
            }
        }
        Ok(self.admin.search_with("product", &row::criteria(search, false), &headers).await?.data)
    }

    async fn tree(&self, families: &Families) -> Result<Arc<Tree>, ShopError> {
        let named = families.values().flat_map(Family::rows).flat_map(|row| &row.category_ids).unique().collect_vec();
        if let Some(tree) = self.shop.learned.tree.load_full().filter(|tree| named.iter().all(|id| tree.knows(id))) {
            return Ok(tree);
        }
        let tree = Arc::new(Tree::read(self.admin, &self.channel, &named).await?);
        self.shop.learned.tree.store(Some(tree.clone()));
        Ok(tree)
    }

    /// These rows and their variants.
    async fn families(&self, ids: &[String]) -> Result<Families, ShopError> {
        let (mut rows, mut batches) = (Vec::new(), ids.chunks(IDS_PER_REQUEST).collect::<Vec<_>>());
        while let Some(batch) = batches.pop() {
            let found = self.rows(json!({"filter": [family_filter(batch)], "limit": MAX_LIMIT})).await?;
            // A full answer may be cut short.
            match batch.len() {
                _ if found.len() < self.admin.limit() => rows.extend(found),
                1 => rows.extend(self.large_family(batch).await?),
                many => batches.extend(batch.chunks(many.div_ceil(4))),
            }
        }
        Ok(group(rows))
    }

    async fn large_family(&self, id: &[String]) -> Result<Vec<Row>, ShopError> {
        let (mut rows, mut after) = (Vec::new(), 0);
        loop {
            let found = self.rows(page(MAX_LIMIT, after, Some(family_filter(id)))).await?;
            let Some(last) = advance(&found, after)? else { return Ok(rows) };
            after = last;
            rows.extend(found);
        }
    }

    /// `gone` holds the products of which nothing is for sale.
    async fn page(&mut self, families: Families, observed_at: Time) -> Result<Page, ShopError> {
        self.rates.learn(self.admin, families.values().flat_map(Family::rows)).await?;
        let rule_prices = RulePrices::read(&self.shop.store, families.values().flat_map(Family::sellable)).await;
        let tree = self.tree(&families).await?;
        let around =
            Surroundings { channel: self.channel.clone(), tree: tree.clone(), rates: self.rates.clone(), rule_prices };
        let (mut sheets, gone) = off_thread(move || {
            let (mut sheets, mut gone) = (Vec::new(), Vec::new());
            for (id, family) in families {
                match sheet::describe(&family, &around) {
                    Some(sheet) => sheets.push(sheet),
                    None => gone.push(id),
                }
            }
            (sheets, gone)
        })
        .await?;
        self.hide_ratings(&mut sheets).await;
        for batch in sheets.chunks_mut(IDS_PER_REQUEST) {
            self.translate(batch, &tree).await?;
        }
        Ok(Page { sheets, gone, observed_at, expected: None, file_end: None })
    }

    async fn hide_ratings(&mut self, sheets: &mut [ProductSheet]) {
        let mut rated = sheets.iter().filter(|sheet| sheet.listing.rating.is_some() && self.shows_ratings.is_none());
        if let Some(id) = rated.find_map(|sheet| sheet.shop_id.as_deref()) {
            self.shows_ratings = Some(advice::shows_ratings(&self.shop.store, id).await);
        }
        sheets.iter_mut().filter(|_| self.shows_ratings == Some(false)).for_each(|sheet| sheet.listing.rating = None);
    }

    async fn translate(&self, sheets: &mut [ProductSheet], tree: &Tree) -> Result<(), ShopError> {
        let search = json!({"ids": sheets.iter().map(|sheet| &sheet.shop_id).collect::<Vec<_>>()});
        for (code, language) in self.channel.other_languages() {
            let rows = self.rows_in(Some(language), search.clone()).await?;
            let texts = off_thread(|| rows.into_iter().map(|row| (sheet::texts(&row), row)).collect::<Vec<_>>());
            for (mut texts, row) in texts.await? {
                let sheet = sheets.iter_mut().find(|sheet| sheet.shop_id.as_ref() == Some(&row.id));
                let Some(listing) = sheet.map(|sheet| &mut sheet.listing) else { continue };
                let own =
                    tree.listing(&row, &self.channel).first().map(|id| tree.path(id, &self.channel, Some(language)));
                texts.category = own.as_ref().unwrap_or(&listing.category).to_string();
                let new = row
                    .translated
                    .keywords()
                    .filter(|it| listing.keywords.iter().all(|known| known != it))
                    .take(MAX_KEYWORDS);
                listing.keywords.extend(new.map(String::from).collect_vec());
                if sheet::differs(&texts, listing) {
                    listing.translations.insert(code.to_owned(), texts);
                }
            }
        }
        Ok(())
    }
}

/// Turning a page of HTML descriptions into text would hold up the shoppers on this thread.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, ShopError> {
    let outcome = tokio::task::spawn_blocking(work).await;
    outcome.map_err(|error| ShopError::Unavailable(format!("reading the products' texts failed: {error}")))
}

/// Where the next page starts. Only an empty page is the last: a shop may cap its pages below what was asked.
fn advance(rows: &[Row], after: u64) -> Result<Option<u64>, ShopError> {
    match rows.iter().map(|row| row.auto_increment).max() {
        Some(last) if last <= after => Err(ShopError::Refused("the product search ignores its filter".into())),
        last => Ok(last),
    }
}

fn family_filter(ids: &[String]) -> Value {
    let any = |field| json!({"type": "equalsAny", "field": field, "value": ids});
    json!({"type": "multi", "operator": "or", "queries": [any("id"), any("parentId")]})
}

fn group(mut rows: Vec<Row>) -> Families {
    rows.sort_by_key(|row| row.auto_increment);
    rows.dedup_by_key(|row| row.auto_increment);
    let mut families = Families::new();
    for row in rows {
        families.entry(row.family().to_owned()).or_default().add(row);
    }
    families
}
