//! One proposal's figures. All of them come from its terms, so an approval holds for just what is shown.

use faden_actors::world::World;
use faden_bdi::belief::product::{Product, Variant};
use faden_bdi::intention::Intention;
use faden_bdi::reconsider::strategy::{Blocked, Discount, Terms};
use itertools::Itertools;
use maud::{Markup, html};
use rust_decimal::Decimal;

use crate::explain::Explainer;
use crate::explain::forecast::signed;
use crate::explain::words::{percent, say};
use crate::web::console::layout::{product_link, time, variant_name, why_link};
use crate::web::console::request::ConsoleRequest;

const VARIANTS_SHOWN: usize = 24;

/// All that there is to know before deciding.
pub(super) fn details(
    request: &ConsoleRequest,
    world: &World,
    (proposal, terms): (&Intention<Discount>, &Terms),
    blocked: &[Blocked],
) -> Markup {
    let (l, plan) = (request.language, &proposal.plan);
    let explainer = Explainer { language: l, beliefs: &world.beliefs };
    let involved = [&plan.answers, &plan.product];
    let products = involved.into_iter().dedup().filter_map(|id| world.beliefs.product(id.as_str()));
    let running = world.strategy.discount_on(&plan.product).filter(|running| running.is_active());
    html! {
        p.soft.lead { (explainer.market(proposal, &terms.threat, terms.room_percent)) }
        (figures(request, world, proposal, terms))
        @for text in explainer.expectation(plan) { p.soft.lead { (text) } }
        @if plan.forecast.is_none() && request.agent().policy().seeks_profit() { p.soft.lead { (say!(l, "forecast-none")) } }
        .columns { @for product in products { (stock(request, world, product)) } }
        @for line in blocked.iter().filter(|blocked| involved.contains(&&blocked.discount_on)).map(|it| explainer.blocked(it)) {
            p.notice {
                strong { (say!(l, "proposal-blocked")) } " " (line.text)
                @if let Some(id) = &line.see { " " a href=(why_link(id, None)) { (say!(l, "why")) } }
            }
        }
        @if let Some(running) = running {
            p.notice { (say!(l, "proposal-replaces", percent = percent(running.plan.percent))) }
        }
        small { (say!(l, "proposal-until")) " " (time(proposal.deadline)) }
    }
}

pub(super) fn figures(
    request: &ConsoleRequest,
    world: &World,
    discount: &Intention<Discount>,
    terms: &Terms,
) -> Markup {
    let (l, plan, threat) = (request.language, &discount.plan, &terms.threat);
    let explainer = Explainer { language: l, beliefs: &world.beliefs };
    let margin = |margin: Option<Decimal>| margin.map_or_else(|| say!(l, "unknown"), percent);
    let (reduced, lowest) = (margin(terms.reduced_margin_percent), margin(terms.lowest_margin_percent));
    let product = world.beliefs.product(plan.product.as_str());
    let differs =
        |product: &&Product| product.variants().iter().map(|it| it.price().map(|it| it.value())).dedup().count() > 1;
    let variant = product.map(AsRef::as_ref).filter(|it| differs(it) || reduced != lowest);
    let variant = variant.and_then(|it| Some(variant_name(it, it.variant(terms.sku.as_str())?)));
    let days = request.agent().policy().strategy.discount_duration.as_secs().div_ceil(24 * 60 * 60);
    html! {
        dl.facts {
            div {
                dt { (say!(l, "proposal-price")) @if let Some(variant) = &variant { " (" (variant) ")" } }
                dd.figure { (terms.reduced_price) }
                dd { small { (say!(l, "proposal-before", value = terms.price)) } }
            }
            div {
                dt { (threat.competitor) }
                dd.figure { (threat.theirs.value()) }
                dd { small { (time(threat.theirs.observed_at())) } }
            }
            div {
                dt { (say!(l, "proposal-margin")) @if let Some(variant) = &variant { " (" (variant) ")" } }
                dd.figure { (reduced) }
                dd { small {
                    (say!(l, "proposal-before", value = margin(terms.margin_percent))) ", "
                    @if lowest != reduced { (say!(l, "proposal-lowest", margin = lowest)) ", " }
                    (say!(l, "proposal-floor", floor = percent(terms.floor_percent)))
                } }
            }
            @if let Some(forecast) = &plan.forecast {
                div {
                    dt { (say!(l, "proposal-gain")) }
                    dd.figure { (signed(forecast.gain, terms.price.currency)) }
                    dd { small { (explainer.range(forecast)) } }
                }
            }
            div {
                dt { (say!(l, "proposal-runs")) }
                dd.figure { (say!(l, "days", count = days)) }
                dd { small { (l.term("audience", &plan.audience)) ", " (say!(l, "proposal-unless")) } }
            }
        }
    }
}

fn stock(request: &ConsoleRequest, world: &World, product: &Product) -> Markup {
    let is_scarce = |sku| world.strategy.steers(product.id(), sku);
    let is_shown = |(place, variant): &(usize, &Variant)| {
        *place < VARIANTS_SHOWN || world.strategy.steers(product.id(), variant.sku())
    };
    let shown = product.variants().iter().map(AsRef::as_ref).enumerate().filter(is_shown).collect_vec();
    html! {
        .stack.tight {
            h3 { (say!(request.language, "proposal-stock", product = product.listing().title)) }
            ul.chips {
                @for (_, variant) in &shown {
                    li.bad[is_scarce(variant.sku())] {
                        small { (variant_name(product, variant)) }
                        strong { @if let Some(stock) = variant.stock() { (stock.value()) } @else { "–" } }
                    }
                }
                @if shown.len() < product.variants().len() { li { a href=(product_link(product.id())) { "…" } } }
            }
        }
    }
}
