//! The pages that a browser sees, under a theme whose CSS is as intrusive as any.

use serde_json::json;

use super::world::random_id;
use super::{Answer, Call, World, cart};
use crate::recorded::{self, text};

const PAGE: &str = include_str!("storefront.html");

pub fn answer(world: &mut World, call: &Call) -> Answer {
    let cookies = call.header("cookie").unwrap_or_default().split("; ");
    let token = cookies.filter_map(|cookie| cookie.strip_prefix("session-=")).next().map_or_else(random_id, Into::into);
    let under = |prefix| Some((prefix, call.path.strip_prefix(prefix)?.strip_prefix('/')?));
    let (prefix, path) = ["/en", "/fr", "/it"].into_iter().find_map(under).unwrap_or(("", &call.path[1..]));
    let to = |location: &str| Answer::empty(302).with("location", location);
    let (answer, token) = match path.split('/').collect::<Vec<_>>()[..] {
        _ if world.is_in_maintenance() && path != "maintenance" => {
            (Answer::empty(307).with("location", "/maintenance"), token)
        }
        ["maintenance"] => (Answer::page(503, "<h1>Wartung</h1>".into()), token),
        ["checkout", "cart.json"] => (Answer::json(200, &cart::calculate(world, &token, None, None)), token),
        ["account", "login"] if call.query.is_empty() => (page(world, prefix, path, &token), token),
        ["account", "login"] => (to("/"), world.log_in(&token, &call.query)),
        ["account", "logout"] => (to("/account/login"), world.log_out(&token)),
        ["checkout", "order"] => (to(&format!("/?orderId={}", world.order(&token))), token),
        ["detail", id] => {
            (Answer::empty(301).with("location", format!("{prefix}/p/{}", world.catalogue.number(id))), token)
        }
        ["p", _] => (page(world, prefix, path, &token), token),
        [""] | ["checkout", "cart" | "confirm" | "register"] => (page(world, prefix, path, &token), token),
        ["admin"] => (administration(world, &call.query), token),
        ["media", ..] => (picture(), token),
        _ => return Answer::empty(404),
    };
    answer.with("set-cookie", format!("session-={token}; path=/; HttpOnly"))
}

/// The module in its frame, for the user with this id.
fn administration(world: &World, user: &str) -> Answer {
    let link = world.app.module_link(&world.url, user, "").replace('&', "&amp;");
    let script = "addEventListener('message', ({data}) => document.title = data)";
    Answer::page(
        200,
        format!(r#"<!doctype html><script>{script}</script><iframe src="{link}" width="1100" height="720"></iframe>"#),
    )
}

fn picture() -> Answer {
    let svg = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 4"><path d="M0 4 1.5 1l1 1.8L3 2l1 2z" fill="#789"/></svg>"##;
    Answer::body(200, "image/svg+xml", svg.into())
}

/// Renders the app's template, of which it knows the expressions that the recorded app uses.
fn page(world: &mut World, prefix: &str, path: &str, token: &str) -> Answer {
    let (number, visitor) = (path.strip_prefix("p/").unwrap_or_default(), world.visitor(token).clone());
    let (locale, language, currency) = match prefix {
        "" => ("de-DE", recorded::GERMAN, recorded::FRANCS),
        // The recorded shop has no product texts in these two.
        "/fr" => ("fr-CH", recorded::GERMAN, recorded::FRANCS),
        "/it" => ("it-CH", recorded::GERMAN, recorded::FRANCS),
        _ => ("en-GB", recorded::ENGLISH, recorded::EUROS),
    };
    let channel = world.channels.iter().find(|it| it["domains"][0]["url"] == format!("{}{prefix}", world.url));
    let blocks =
        world.apps().filter_map(|app| app.template.split_once("{{ parent() }}")?.1.split_once("{% endblock %}"));
    let script = blocks
        .map(|(script, _)| script)
        .collect::<String>()
        .replace("{{ context.salesChannel.id }}", text(&channel.unwrap_or(&world.channels[0])["id"]))
        .replace("{{ context.customer ? 1 : 0 }}", if visitor.customer.is_some() { "1" } else { "0" })
        .replace("{{ path('frontend.checkout.cart.json') }}", &format!("{prefix}/checkout/cart.json"))
        .replace("{{ app.request.locale }}", locale)
        .replace("{{ context.context.languageId }}", language)
        .replace("{{ context.currency.id }}", currency)
        .replace("{{ page.product.productNumber|default('') }}", number);
    if script.contains('{') {
        return world.refuse(script);
    }
    let product = world.catalogue.on_sale(&recorded::id(number), Some(language));
    let title = product.map_or(json!("Alpine"), |product| product["translated"]["name"].clone());
    let lines: Vec<_> = world.cart(token).into_iter().map(|(sku, _)| sku).collect();
    let page = PAGE.replace("%LINES%", &lines.join(" ")).replace("%ROUTE%", &path.replace('/', "."));
    Answer::page(200, page.replace("%LOCALE%", locale).replace("%TITLE%", text(&title)).replace("%APP%", &script))
}
