//! Products as Shopware stores them, a variant holding only what it does not inherit, and the merchant's edits.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::World;
use crate::recorded::{self, id, list, text};

const INHERITED: &str = "active price purchasePrices isCloseout minPurchase maxPurchase purchaseSteps tax manufacturer \
                         manufacturerNumber translated prices categories properties visibilities categoryIds streamIds \
                         mainCategories";
const LISTS: [&str; 5] = ["prices", "categories", "properties", "visibilities", "options"];

#[derive(Default)]
pub struct Catalogue {
    /// By `autoIncrement`.
    rows: BTreeMap<u64, Value>,
    positions: HashMap<String, u64>,
    children: HashMap<String, Vec<u64>>,
    pub categories: Vec<Value>,
    /// Product names by id.
    pub english: HashMap<String, String>,
    /// The product of each advanced price.
    pub price_rows: HashMap<String, String>,
}

/// A price in the shop's default currency, at its usual tax rate.
pub fn price(gross: f64) -> Value {
    json!([{"currencyId": recorded::FRANCS, "net": gross / 1.081, "gross": gross, "apiAlias": "price"}])
}

impl Catalogue {
    pub fn as_recorded(url: &str) -> Self {
        let mut catalogue = Self::default();
        for page in
            recorded::lines("2-catalogue").iter().filter(|line| line["note"] == "the whole catalogue, page by page")
        {
            let rows = page["response"]["body"]["data"].to_string().replace(recorded::SHOP_URL, url);
            for mut row in serde_json::from_str::<Vec<Value>>(&rows).unwrap() {
                row["categoryIds"] = list(&row["categories"]).iter().map(|it| it["id"].clone()).collect();
                if let Some(parent) = catalogue.stored(text(&row["parentId"])) {
                    row.as_object_mut().unwrap().retain(|name, value| !inherits(name) || parent[name] != *value);
                }
                catalogue.insert(row);
            }
        }
        // The shop was set up anew for the later recordings, with another id for its root.
        let [root, first_root] =
            [(recorded::DETAILS, "the roots"), ("2-catalogue", "the storefront channels")].map(|(file, note)| {
                recorded::noted(file, note)["response"]["body"]["data"][0]["navigationCategoryId"].take()
            });
        let categories = recorded::noted(recorded::DETAILS, "all categories")["response"]["body"]["data"].to_string();
        catalogue.categories = serde_json::from_str(&categories.replace(text(&root), text(&first_root))).unwrap();
        catalogue.english.insert(id("GRAT"), "Ridge Runner 2026".into());
        catalogue.price_rows.insert("3e450c2d36225442b0d58e20656db23e".into(), id("FLASCHE"));
        catalogue
    }

    /// Gives the products the irregularities of the later recordings.
    pub fn add_details(&mut self) {
        let recorded = recorded::noted(recorded::DETAILS, "products with every");
        let channel = recorded["response"]["body"]["data"][0]["visibilities"][0]["salesChannelId"].clone();
        let rows = recorded["response"]["body"]["data"].to_string().replace(text(&channel), recorded::CHANNEL);
        for mut row in
            serde_json::from_str::<Vec<Value>>(&rows).unwrap().into_iter().filter(|it| it["parentId"].is_null())
        {
            match self.positions.get(text(&row["id"])) {
                Some(&at) => {
                    row["autoIncrement"] = at.into();
                    self.rows.insert(at, row);
                }
                None => self.insert(row),
            }
        }
    }

    pub fn category(&mut self, name: &str) -> &mut Value {
        self.categories.iter_mut().find(|it| it["translated"]["name"] == name).unwrap()
    }

    pub fn show_all_in(&mut self, channel: &str) {
        for rows in self.rows.values_mut().filter_map(|row| row.get_mut("visibilities")?.as_array_mut()) {
            rows.extend(rows.first().map(|it| json!({"salesChannelId": channel, "visibility": it["visibility"]})));
        }
    }

    fn insert(&mut self, mut row: Value) {
        let position = self.rows.last_key_value().map_or(1, |(last, _)| last + 1);
        row["autoIncrement"] = position.into();
        self.positions.insert(text(&row["id"]).into(), position);
        if let Some(parent) = row["parentId"].as_str() {
            self.children.entry(parent.into()).or_default().push(position);
        }
        self.rows.insert(position, row);
    }

    fn stored(&self, id: &str) -> Option<&Value> {
        self.rows.get(self.positions.get(id)?)
    }

    /// A product's own fields. Changing them here sends no webhook.
    pub fn own(&mut self, id: &str) -> &mut Value {
        self.rows.get_mut(&self.positions[id]).unwrap()
    }

    pub fn number(&self, id: &str) -> String {
        self.stored(id).map(|row| text(&row["productNumber"]).into()).unwrap_or_default()
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn ids_after(&self, position: u64) -> impl Iterator<Item = &str> {
        self.rows.range(position + 1..).map(|(_, row)| text(&row["id"]))
    }

    /// These products and their variants past `position`, in order.
    pub fn families(&self, ids: &[Value], position: u64) -> Vec<&str> {
        let own = ids.iter().filter_map(|id| self.positions.get(text(id)));
        let variants = ids.iter().filter_map(|id| self.children.get(text(id))).flatten();
        let found: std::collections::BTreeSet<_> = own.chain(variants).filter(|at| **at > position).collect();
        found.into_iter().filter_map(|at| self.rows.get(at)).map(|row| text(&row["id"])).collect()
    }

    /// A product as the API shows it. A cover and stock are never inherited.
    pub fn show(&self, id: &str, with_inheritance: bool, language: Option<&str>) -> Option<Value> {
        let mut row = self.stored(id)?.clone();
        let parent = self.stored(text(&row["parentId"]));
        for name in INHERITED.split(' ').filter(|name| row.get(name).is_none()).collect::<Vec<_>>() {
            row[name] = match parent {
                Some(parent) if with_inheritance => parent[name].clone(),
                Some(parent) if name == "translated" => untranslated(&parent[name]),
                _ if LISTS.contains(&name) => json!([]),
                _ => Value::Null,
            };
        }
        let english = self.english.get(id).or_else(|| self.english.get(text(&row["parentId"])));
        if let Some(name) = english.filter(|_| language == Some(recorded::ENGLISH)) {
            row["translated"]["name"] = name.as_str().into();
        }
        Some(row)
    }

    /// The product as the sales channel sells it, if it does.
    pub fn on_sale(&self, id: &str, language: Option<&str>) -> Option<Value> {
        let is_visible =
            |row: &Value| list(&row["visibilities"]).iter().any(|row| row["salesChannelId"] == recorded::CHANNEL);
        self.show(id, true, language).filter(|row| row["active"] == true && is_visible(row))
    }

    /// Adds a product that is like `model` but for its number and name. The indexer has not counted its variants.
    pub fn add_product(&mut self, number: &str, model: &str) {
        let mut row = self.stored(&id(model)).unwrap().clone();
        (row["id"], row["productNumber"], row["childCount"]) = (id(number).into(), number.into(), 0.into());
        (row["translated"]["name"], row["ean"]) = (format!("Modell {number}").into(), Value::Null);
        self.insert(row);
    }

    pub fn add_variant(&mut self, parent: &str, size: &str, stock: i64) {
        let number = format!("{parent}-{size}");
        let group = json!({"translated": {"name": "Grösse"}, "apiAlias": "property_group"});
        self.insert(json!({
            "id": id(&number), "parentId": id(parent), "productNumber": number, "stock": stock, "childCount": 0,
            "options": [{"translated": {"name": size}, "group": group, "apiAlias": "property_group_option"}],
            "ean": null, "cover": null, "createdAt": "2026-12-25T23:14:06.709+00:00", "updatedAt": null,
            "apiAlias": "product",
        }));
    }

    pub fn run_indexer(&mut self) {
        for (parent, variants) in self.children.clone() {
            let count = variants.iter().filter(|at| self.rows.contains_key(at)).count();
            if self.stored(&parent).is_some() {
                self.own(&parent)["childCount"] = count.into();
            }
        }
    }
}

fn inherits(field: &str) -> bool {
    INHERITED.split(' ').any(|name| name == field)
}

fn untranslated(texts: &Value) -> Value {
    let blank = |value: &Value| if value.is_object() { json!({}) } else { Value::Null };
    texts.as_object().unwrap().iter().map(|(name, value)| (name.clone(), blank(value))).collect()
}

impl World {
    /// Saves one field. The webhook names this product alone, even if variants inherit the field.
    pub fn edit(&mut self, number: &str, field: &str, value: Value) {
        self.catalogue.own(&id(number))[field] = value;
        self.announce("product.written", [id(number)]);
    }

    /// Deletes a product with its variants.
    pub fn delete(&mut self, number: &str) {
        let ids: Vec<String> = self.catalogue.families(&[id(number).into()], 0).into_iter().map(Into::into).collect();
        for id in &ids {
            let position = self.catalogue.positions.remove(id).unwrap();
            self.catalogue.rows.remove(&position);
        }
        self.announce("product.deleted", ids);
    }

    /// Queues the webhook of an entity event, in the recorded form.
    pub fn announce(&mut self, event: &'static str, ids: impl IntoIterator<Item = String>) {
        let recorded = recorded::noted("3-webhooks", "a variant's stock");
        let body: Value = serde_json::from_str(text(&recorded["request"]["raw_body"])).unwrap();
        let (entity, verb) = event.split_once('.').unwrap();
        let entries = ids.into_iter().map(|id| {
            let mut entry = body["data"]["payload"][0].clone();
            (entry["entity"], entry["primaryKey"]) = (entity.into(), id.into());
            if verb == "deleted" {
                entry["operation"] = "delete".into();
                entry.as_object_mut().unwrap().remove("updatedFields");
            }
            entry
        });
        self.outbox.push((event, entries.collect()));
    }
}
