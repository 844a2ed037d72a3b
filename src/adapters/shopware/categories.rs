//! The categories that list a product in this channel, and the one that the storefront calls its own.

use std::collections::{HashMap, HashSet};

use faden_actors::ports::shop::ShopError;
use faden_bdi::id::Category;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::admin::{Admin, page};
use super::channel::Channel;
use super::row::{Name, Row, or_default};
use super::settings::MAX_LIMIT;

/// Deeper than any menu, so that a loop among the parents ends.
const MAX_DEPTH: usize = 32;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: String,
    auto_increment: u64,
    parent_id: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    active: bool,
    #[serde(default, deserialize_with = "or_default")]
    visible: bool,
    product_assignment_type: Option<String>,
    product_stream_id: Option<String>,
    translated: Name,
}

/// All of the shop's categories.
#[derive(Default)]
pub(super) struct Tree {
    nodes: HashMap<String, Node>,
    /// The categories that a dynamic product group fills, by that group.
    by_stream: HashMap<String, Vec<String>>,
    /// By the id of a further language, and then of a category.
    names: HashMap<String, HashMap<String, Name>>,
    /// Ids that products name and the shop did not have, so that they cause no further read.
    missing: HashSet<String>,
}

async fn read_nodes(admin: &Admin, language: Option<&str>) -> Result<Vec<Node>, ShopError> {
    let (mut nodes, headers) = (Vec::<Node>::new(), Vec::from_iter(language.map(|id| ("sw-language-id", id))));
    loop {
        let after = nodes.last().map_or(0, |last| last.auto_increment);
        let mut criteria = page(MAX_LIMIT, after, None);
        criteria["includes"] = json!({"category": [
            "id", "autoIncrement", "parentId", "active", "visible", "type", "productAssignmentType", "productStreamId",
            "translated",
        ]});
        let found: Vec<Node> = admin.search_with("category", &criteria, &headers).await?.data;
        let is_last = found.len() < admin.limit() || found.last().is_none_or(|last| last.auto_increment <= after);
        nodes.extend(found);
        if is_last {
            return Ok(nodes);
        }
    }
}

impl Tree {
    /// `named` are the ids that the products at hand name.
    pub async fn read(admin: &Admin, channel: &Channel, named: &[&String]) -> Result<Self, ShopError> {
        let mut tree = Self::default();
        for node in read_nodes(admin, channel.foreign_language()).await? {
            let is_dynamic = node.product_assignment_type.as_deref() == Some("product_stream");
            if let Some(stream) = node.product_stream_id.clone().filter(|_| is_dynamic) {
                tree.by_stream.entry(stream).or_default().push(node.id.clone());
            }
            tree.nodes.insert(node.id.clone(), node);
        }
        for (_, language) in channel.other_languages() {
            let names = read_nodes(admin, Some(language)).await?.into_iter().map(|node| (node.id, node.translated));
            tree.names.insert(language.to_owned(), names.collect());
        }
        tree.missing = named.iter().copied().filter(|id| !tree.nodes.contains_key(*id)).cloned().collect();
        Ok(tree)
    }

    pub fn knows(&self, id: &str) -> bool {
        self.nodes.contains_key(id) || self.missing.contains(id)
    }

    /// From under the channel's root down to it. `None` if it is inactive, a root, or in another tree.
    fn trail(&self, id: &str, channel: &Channel) -> Option<Vec<&Node>> {
        let own = self.nodes.get(id).filter(|node| node.active);
        let upwards = std::iter::successors(own, |node| self.nodes.get(node.parent_id.as_ref()?));
        let mut trail = upwards.take(MAX_DEPTH).collect_vec();
        trail.truncate(trail.iter().position(|node| channel.has_root(&node.id)).filter(|depth| *depth > 0)?);
        trail.reverse();
        Some(trail)
    }

    /// The ids of those that list the row, the storefront's own first.
    pub fn listing<'t>(&'t self, row: &'t Row, channel: &Channel) -> Vec<&'t str> {
        let main = row.main_categories.iter().find(|main| main.sales_channel_id == channel.id);
        let dynamic = row.stream_ids.iter().filter_map(|stream| self.by_stream.get(stream)).flatten();
        let all = row.category_ids.iter().map(|id| (id, false)).chain(dynamic.map(|id| (id, true)));
        let ranked = all.filter_map(|(id, is_dynamic)| {
            let trail = self.trail(id, channel)?;
            let (is_other, is_hidden) = (main.is_none_or(|main| main.category_id != *id), !trail.last()?.visible);
            let names = trail.iter().map(|node| node.translated.text()).collect_vec();
            Some((is_other, is_hidden, is_dynamic, std::cmp::Reverse(trail.len()), names, id.as_str()))
        });
        ranked.sorted().map(|(.., id)| id).collect()
    }

    /// In the channel's own language, unless the id of another is given.
    pub fn path(&self, id: &str, channel: &Channel, language: Option<&str>) -> Category {
        let names = language.and_then(|language| self.names.get(language));
        let name = |node: &Node| {
            names.and_then(|names| names.get(&node.id)).unwrap_or(&node.translated).text().replace('>', "›")
        };
        self.trail(id, channel).into_iter().flatten().map(name).join(" > ").into()
    }
}
