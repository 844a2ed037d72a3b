//! The chat widget: one script, put together from the files beside this one.

mod demo;

use std::sync::LazyLock;

use actix_web::http::header::{self, EntityTag, IfNoneMatch};
use actix_web::web::{Data, ServiceConfig};
use actix_web::{HttpMessage, HttpRequest, HttpResponse};
use faden_actors::digest_hex;
use faden_text::language::Address;
use itertools::Itertools;
use serde_json::json;

pub(crate) use self::demo::routes as demo_routes;
use crate::web::problem::resource;
use crate::web::site::Site;

const PARTS: [&str; 11] = [
    include_str!("script/storefront.js"),
    include_str!("script/daemon.js"),
    include_str!("script/render.js"),
    include_str!("script/listed.js"),
    include_str!("script/notice.js"),
    include_str!("script/cards.js"),
    include_str!("script/cart.js"),
    include_str!("script/placement.js"),
    include_str!("script/panel.js"),
    include_str!("script/unsettled.js"),
    include_str!("script/chat.js"),
];

static CODE: LazyLock<String> = LazyLock::new(|| {
    let style = json!(unindented(include_str!("widget.css")));
    let (texts, code) = (unindented(include_str!("texts.json")), unindented(&PARTS.concat()));
    format!("const STYLE = {style};\nconst TEXTS = {texts};\n{code}")
});

/// Without indentation and without the lines that are only a comment.
fn unindented(source: &str) -> String {
    let is_comment = |line: &str| ["//", "/*", "* ", "*/"].iter().any(|start| line.starts_with(start));
    source.lines().map(str::trim).filter(|line| !line.is_empty() && !is_comment(line)).join("\n")
}

pub(crate) fn routes(config: &mut ServiceConfig) {
    config.service(resource("/widget.js").get(script));
}

async fn script(site: Data<Site>, request: HttpRequest) -> HttpResponse {
    let elsewhere = json!(site.shopware.as_ref().map(|shop| shop.other_storefronts()).unwrap_or_default());
    let (settings, is_informal) = (json!(site.settings.widget), site.settings.shop.address == Address::Informal);
    let channel = json!(site.shopware.as_ref().and_then(|shop| shop.channel_id()));
    let given = format!(
        "const CHANNEL = {channel}, ELSEWHERE = {elsewhere}, SETTINGS = {settings}, IS_INFORMAL = {is_informal};"
    );
    // The function keeps every name out of the page's global scope.
    let script = format!("(() => {{\n\"use strict\";\n{given}\n{}\n}})();\n", *CODE);
    let tag = EntityTag::new_strong(digest_hex(&script, 12));
    let is_known =
        matches!(request.get_header(), Some(IfNoneMatch::Items(tags)) if tags.iter().any(|known| known.weak_eq(&tag)));
    let mut response = if is_known { HttpResponse::NotModified() } else { HttpResponse::Ok() };
    response.insert_header(header::ETag(tag));
    // Short, since the address stays the same across upgrades.
    let is_provisional = site.shopware.is_some() && channel.is_null();
    response.insert_header((header::CACHE_CONTROL, if is_provisional { "no-cache" } else { "public, max-age=300" }));
    response.insert_header(("cross-origin-resource-policy", "cross-origin"));
    if is_known { response.finish() } else { response.content_type("text/javascript; charset=utf-8").body(script) }
}
