//! The catalogue as believed, and one product over time.

use std::sync::Arc;

use actix_web::web::Query;
use chrono::{TimeDelta, Utc};
use faden_actors::Error;
use faden_actors::admin::inspect::{Course, Points};
use faden_actors::store::history::{Doubted, Figure};
use faden_bdi::belief::product::{Product, Variant};
use faden_bdi::id::Sku;
use faden_bdi::intention::{Status, Transition};
use faden_bdi::market::{Threat, gap_percent, margin_percent, room_percent};
use faden_bdi::percept::ShopEvent;
use faden_bdi::reconsider::strategy::StrategyIntention;
use faden_bdi::time::{Time, before};
use itertools::Itertools;
use maud::{Markup, html};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::intentions;
use crate::explain::Explainer;
use crate::explain::strategy::products_of;
use crate::explain::words::{percent, say};
use crate::web::console::Page;
use crate::web::console::chart::{Band, Chart, Kind, Series};
use crate::web::console::layout::{ROWS_A_PAGE, Section, View, product_link, search, time, variant_name, why_link};
use crate::web::console::request::ConsoleRequest;

/// The style sheet has this many colours.
const LINES: usize = 8;
const OWN_PRICE_LINES: usize = 3;
const NAMES_A_LINE: usize = 6;
const MAX_FOUND: usize = 200;
const MAX_QUERY_CHARS: usize = 200;
const ENDED_SEARCHED: usize = 5000;

pub(in crate::web::console) async fn list(request: ConsoleRequest, view: Query<View>) -> Page {
    let (l, world, now) = (request.language, request.agent().world(), Utc::now());
    let (sought, exact) =
        (view.q.to_lowercase(), world.beliefs.resolve(view.q.trim()).map(|(product, _)| product.id()));
    let found = match view.q.trim() {
        "" => Vec::new(),
        words => {
            request.agent().inspector.search(words.chars().take(MAX_QUERY_CHARS).collect(), None, MAX_FOUND).await?
        }
    };
    let rank = |product: &Product| exact.into_iter().chain(&found).position(|id| id == product.id());
    // The chat's search leaves out what is hidden, and takes no part of a word.
    let matches = |product: &&Arc<Product>| {
        let text = || format!("{} {} {}", product.id(), product.listing().title, product.category()).to_lowercase();
        rank(product).is_some() || sought.split_whitespace().all(|word| text().contains(word))
    };
    let threats =
        world.beliefs.products().filter(matches).map(|it| (it, Threat::to(it, now, request.agent().policy())));
    let all = threats.sorted_by_cached_key(|(product, threat)| {
        (rank(product).unwrap_or(usize::MAX), std::cmp::Reverse(threat.as_ref().map(Threat::undercut_percent)))
    });
    let all = all.collect_vec();
    let content = html! {
        .row.spread {
            h1 { (say!(l, "menu-products")) }
            (search(l, &view, &say!(l, "products-hint"), html! {}))
        }
        .card {
            @if all.is_empty() { p.empty { (say!(l, "products-none")) } } @else {
                table {
                    tr {
                        th { (say!(l, "product")) } th.number { (say!(l, "price")) } th.number { (say!(l, "competitor")) }
                        th.number.wide { (say!(l, "margin")) } th.number.wide { (say!(l, "stock")) }
                    }
                    @for (product, threat) in view.rows(&all) {
                        tr {
                            td {
                                a href=(product_link(product.id())) { (product.listing().title) } " "
                                @if let Some(discount) = world.strategy.discount_on(product.id()) {
                                    span.badge.active[discount.is_active()].proposed[!discount.is_active()] {
                                        "−" (percent(discount.plan.percent))
                                    } " "
                                }
                                @if !world.strategy.steers_on(product.id()).is_empty() { span.badge.steer { (say!(l, "scarce")) } }
                                small { (product.id()) span.wide { " · " (product.category()) } }
                            }
                            td.number { (or_dash(product.price_of(None))) }
                            td.number {
                                (or_dash(threat.as_ref().map(|threat| threat.theirs.value())))
                                @if let Some(threat) = threat { small { (signed(-threat.undercut_percent())) } }
                            }
                            td.number.wide { (or_dash(margin_percent(product, 0).map(percent))) }
                            td.number.wide { (or_dash(units(product))) }
                        }
                    }
                }
            }
            (request.pager(&view, all.len()))
        }
    };
    Ok(request.page(Section::Products, &say!(l, "menu-products"), content))
}

fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or("–".to_owned(), |value| value.to_string())
}

fn signed(value: Decimal) -> String {
    format!("{}{}", if value.is_sign_negative() { '−' } else { '+' }, percent(value.abs()))
}

fn units(product: &Product) -> Option<u64> {
    product.variants().iter().filter_map(|variant| variant.stock()).map(|stock| u64::from(*stock.value())).sum1()
}

pub(in crate::web::console) async fn show(request: ConsoleRequest, view: Query<View>) -> Page {
    let (l, world, policy, now) = (request.language, request.agent().world(), request.agent().policy(), Utc::now());
    let product = world.beliefs.product(&view.id).ok_or(Error::NotFound("product"))?;
    let explainer = Explainer { language: l, beliefs: &world.beliefs };
    let course = request.agent().inspector.course(product, now - TimeDelta::days(view.days().into())).await?;
    let mut intentions = request.agent().inspector.strategy_intentions(ENDED_SEARCHED).await?;
    intentions.retain(|intention| products_of(intention).contains(&product.id()));
    let doubt = |doubted: &Doubted| {
        format!("{} {}", explainer.shop_event(&doubted.source, &doubted.event), explainer.verdict(doubted.verdict))
    };
    let standing = explainer.standing(product, &world, now, policy);
    let chart = |kind, label, (series, left_out): (Vec<Series>, usize)| {
        let is_here = |event: &ShopEvent| matches!(event, ShopEvent::Stock { .. }) == (kind == Kind::Units);
        let marks =
            course.doubted.iter().filter(|(_, it)| is_here(&it.event)).map(|(at, it)| (*at, doubt(it))).collect();
        let shown = intentions.iter().filter(|it| matches!(it, StrategyIntention::Steer(_)) == (kind == Kind::Units));
        let bands = shown.flat_map(|intention| bands(explainer, product, intention, course.since, now)).collect();
        html! {
            (Chart { label, from: course.since, to: now, kind, series, bands, marks }.draw())
            @if left_out > 0 { small { (say!(l, "chart-left-out", count = left_out)) } }
        }
    };
    let content = html! {
        .row.spread {
            .stack.tight { h1 { (product.listing().title) } p.soft { (product.id()) " · " (product.category()) } }
            (request.periods(&view))
        }
        section.card {
            dl.facts {
                div { dt { (say!(l, "price")) } dd.figure { (or_dash(product.price_of(None))) } }
                div { dt { (say!(l, "margin")) } dd.figure { (or_dash(margin_percent(product, 0).map(percent))) } }
                div { dt { (say!(l, "room")) } dd.figure { (percent(room_percent(product, &policy.strategy))) } }
                div { dt { (say!(l, "stock")) } dd.figure { (or_dash(units(product))) } }
            }
            @for line in &standing.lines { p.soft.lead { (line) } }
            @if let Some(id) = &standing.discount { a href=(why_link(id, None)) { (say!(l, "why")) } }
        }
        section.card {
            h2 { (say!(l, "product-prices", currency = product.currency())) }
            (chart(Kind::Price, say!(l, "price"), prices(&request, product, &course)))
            @if units(product).is_some() {
                h2 { (say!(l, "stock")) }
                (chart(Kind::Units, say!(l, "stock"), coloured(by_variant(product, &course, Figure::Stock))))
            }
            p.legend {
                span { i.band.proposed {} (say!(l, "band-proposed")) }
                span { i.band.active {} (say!(l, "band-discount")) }
                span { i.band.neighbour {} (say!(l, "band-neighbour")) }
                span { i.band.steer {} (say!(l, "band-steer")) }
                span { b { "×" } (say!(l, "product-doubted")) }
            }
        }
        @if !intentions.is_empty() {
            section.card {
                h2 { (say!(l, "menu-intentions")) }
                (intentions::table(&request, &intentions[..intentions.len().min(ROWS_A_PAGE)]))
            }
        }
        .columns { (variants(&request, product)) (rivals(&request, product)) }
        @if !course.doubted.is_empty() {
            section.card {
                h2 { (say!(l, "product-doubted")) }
                table { @for (at, doubted) in &course.doubted { tr { td { (doubt(doubted)) small { (time(*at)) } } } } }
            }
        }
    };
    Ok(request.page(Section::Products, &product.listing().title, content))
}

fn bands(explainer: Explainer, product: &Product, intention: &StrategyIntention, since: Time, now: Time) -> Vec<Band> {
    let transitions = intention.transitions();
    let ends = transitions.iter().skip(1).map(|next| next.at).chain([now]);
    let band = |(start, to): (&Transition, Time)| {
        let class = match (intention, start.status) {
            _ if to <= start.at.max(since) => return None,
            (StrategyIntention::Steer(_), Status::Active) => "steer",
            (_, Status::Active) if intention.product() != product.id() => "neighbour",
            (_, Status::Active) => "active",
            (_, Status::Proposed) => "proposed",
            _ => return None,
        };
        Some(Band {
            from: start.at,
            to,
            class,
            label: explainer.intention(intention),
            href: why_link(intention.id(), None),
        })
    };
    transitions.iter().zip(ends).filter_map(band).collect()
}

fn lowest_last(points: &Points) -> Decimal {
    points.last().and_then(|(_, value)| *value).unwrap_or(Decimal::MAX)
}

/// Variants with the same course share a line. The lowest comes first.
fn by_variant<'a>(product: &Product, course: &'a Course, figure: fn(Sku) -> Figure) -> Vec<(String, &'a Points)> {
    let lines = product
        .variants()
        .iter()
        .map(AsRef::<Variant>::as_ref)
        .filter_map(|it| Some((course.figures.get(&figure(it.sku().clone()))?, it)));
    let name = |variants: Vec<&Variant>| {
        let names = variants.iter().take(NAMES_A_LINE).map(|variant| variant_name(product, variant));
        names.chain((variants.len() > NAMES_A_LINE).then(|| "…".to_owned())).join(" · ")
    };
    let lines = lines.into_group_map().into_iter().map(|(points, variants)| (name(variants), points));
    lines.sorted_by_key(|(name, points)| (lowest_last(points), name.clone())).collect()
}

fn prices(request: &ConsoleRequest, product: &Product, course: &Course) -> (Vec<Series>, usize) {
    let (own, ours) = (by_variant(product, course, Figure::Price), say!(request.language, "our-price"));
    let name = |variants| if own.len() == 1 { ours.clone() } else { format!("{ours} ({variants})") };
    let own_left_out = own.len().saturating_sub(OWN_PRICE_LINES);
    let own = own.iter().take(OWN_PRICE_LINES).map(|(variants, points)| (name(variants), *points));
    let rivals = course.figures.iter().filter_map(|(figure, points)| match figure {
        Figure::Rival(name, None) => Some((name.clone(), points)),
        Figure::Rival(name, Some(sku)) => Some((format!("{name} ({sku})"), points)),
        _ => None,
    });
    let (series, left_out) = coloured(own.chain(rivals.sorted_by_key(|(_, points)| lowest_last(points))).collect());
    (series, left_out + own_left_out)
}

/// With the number of lines that are left out.
fn coloured(lines: Vec<(String, &Points)>) -> (Vec<Series>, usize) {
    let left_out = lines.len().saturating_sub(LINES);
    let series = (0..LINES).zip(lines).map(|(number, (name, points))| {
        let points = points.iter().map(|(at, value)| (*at, value.and_then(|value| value.to_f64())));
        Series { name, colour: format!("c{number}"), points: points.collect() }
    });
    (series.collect(), left_out)
}

fn variants(request: &ConsoleRequest, product: &Product) -> Markup {
    let l = request.language;
    html! {
        section.card {
            h2 { (say!(l, "variants")) }
            .scroll { table {
                tr {
                    th { "SKU" } th.number { (say!(l, "price")) } th.number.wide { (say!(l, "cost")) }
                    th.number { (say!(l, "stock")) }
                }
                @for variant in product.variants() {
                    tr {
                        td { (variant.sku()) }
                        td.number title=[variant.price().map(|it| it.source())] { (or_dash(variant.price().map(|it| it.value()))) }
                        td.number.wide { (or_dash(variant.cost().map(|it| it.value()))) }
                        td.number title=[variant.stock().map(|it| it.source())] { (or_dash(variant.stock().map(|it| it.value()))) }
                    }
                }
            } }
        }
    }
}

fn rivals(request: &ConsoleRequest, product: &Product) -> Markup {
    let l = request.language;
    let counts_since = before(Utc::now(), request.agent().policy().beliefs.competitor_price_max_age);
    let priced = product.rivals().iter().filter_map(|rival| Some((rival, rival.price()?)));
    let priced = priced.sorted_by_key(|(_, price)| price.value().amount).collect_vec();
    html! {
        section.card {
            h2 { (say!(l, "competitors")) }
            @if priced.is_empty() { p.empty { (say!(l, "competitors-none")) } } @else {
                table {
                    tr { th { (say!(l, "competitor")) } th.number { (say!(l, "price")) } }
                    @for (rival, price) in priced {
                        tr {
                            td {
                                (rival.name()) @if let Some(sku) = rival.sku() { " (" (sku) ")" }
                                @if price.observed_at() < counts_since { " " span.badge { (say!(l, "competitor-outdated")) } }
                                @let report = rival.last_report().unwrap_or(price);
                                small { (time(report.observed_at())) " · " (report.source()) }
                            }
                            td.number {
                                (price.value())
                                small { (or_dash(product.price_of(rival.sku()).map(|ours| signed(-gap_percent(ours, *price.value()))))) }
                            }
                        }
                    }
                }
            }
        }
    }
}
