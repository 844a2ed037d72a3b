//! The demo's page: the examples, a small shop, and the place of the live view.

use chrono::Utc;
use faden_actors::world::World;
use faden_bdi::belief::product::Product;
use faden_bdi::belief::quotes::Quotes;
use faden_bdi::catalogue::Catalogue;
use itertools::Itertools;
use maud::{DOCTYPE, Markup, html};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::examples::EXAMPLES;

/// The chat's. The page around it is English, and the catalogue German.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Language {
    #[default]
    En,
    De,
    Fr,
    It,
}

impl Language {
    const ALL: [Self; 4] = [Self::En, Self::De, Self::Fr, Self::It];

    fn code(self) -> &'static str {
        match self {
            Self::En => "en",
            Self::De => "de",
            Self::Fr => "fr",
            Self::It => "it",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::En => "English",
            Self::De => "Deutsch",
            Self::Fr => "Français",
            Self::It => "Italiano",
        }
    }
}

pub(super) fn whole(world: &World, product: Option<&Product>, chat: Language) -> Markup {
    let code = chat.code();
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "faden demo" }
                link rel="icon" href="/demo/pictures/faden";
                link rel="stylesheet" href="/demo/demo.css";
            }
            body {
                aside.guide aria-label="Worked examples" {
                    h1 { "faden " span { "demo" } }
                    (examples(chat))
                    p #problem role="alert" {}
                    section #latest { h2 { "What just happened" } div #trace {} }
                }
                main {
                    header {
                        a.brand href={"/?chat=" (code)} { (EXAMPLES.shop) }
                        span.quiet { "An invented shop" }
                        nav aria-label="The chat's language" {
                            @for language in Language::ALL {
                                a href={"?chat=" (language.code())} lang=(language.code())
                                    aria-current=[(language == chat).then_some("true")] { (language.name()) }
                            }
                        }
                        a href="/console" { "Console" }
                    }
                    div #goods data-product=[product.map(Product::id)] { (goods(world, product, chat)) }
                    footer { label { input #consent type="checkbox"; " Let the assistant remember the products that I view" } }
                }
                aside #inspector aria-label="Beliefs, desires and intentions" {}
                script defer src="/demo/demo.js" {}
                script defer src="/widget.js" data-locale={(code) "-CH"} data-sku=[product.map(Product::id)]
                    data-link-pattern={"/demo/products/{id}?chat=" (code)} data-image-pattern="/demo/pictures/{id}" {}
            }
        }
    }
}

fn examples(chat: Language) -> Markup {
    html! {
        @for (number, example) in EXAMPLES.all.iter().enumerate() {
            details name="example" open[number == 0] {
                summary { span.count { (number + 1) } (example.title) }
                p { (example.story) }
                @for (at, step) in example.steps.iter().enumerate() {
                    button type="button" data-example=(number) data-step=(at) data-say=[step.say.get(chat.code())] {
                        (step.label)
                    }
                }
            }
        }
    }
}

/// One product, or else all.
pub(super) fn goods(world: &World, product: Option<&Product>, chat: Language) -> Markup {
    if let Some(product) = product {
        return details(world, product);
    }
    let flagship = world.beliefs.product(EXAMPLES.flagship.as_str()).map(|product| product.category());
    let place =
        |product: &&Product| (Some(product.category()) != flagship, std::cmp::Reverse(product.category().clone()));
    html! {
        ul.grid {
            @for product in world.beliefs.products().map(AsRef::as_ref).sorted_by_key(place) {
                li { a href={"/demo/products/" (product.id()) "?chat=" (chat.code())} {
                    img src={"/demo/pictures/" (product.id())} alt="" loading="lazy";
                    span.quiet lang="de" { (product.category().levels().next_back().unwrap_or_default()) }
                    strong lang="de" { (product.listing().title) }
                    (price(world, product))
                } }
            }
        }
    }
}

fn details(world: &World, product: &Product) -> Markup {
    let listing = product.listing();
    html! {
        article {
            img src={"/demo/pictures/" (product.id())} alt="";
            div {
                p.quiet lang="de" { (listing.brand) " · " (listing.category) }
                h2 lang="de" { (listing.title) }
                (price(world, product))
                p lang="de" { (listing.description) }
                form #buy data-title=(listing.title) {
                    @let variants = product.variants();
                    @if let [only] = variants {
                        input type="hidden" name="sku" value=(only.sku());
                    } @else {
                        fieldset aria-label="Variant" {
                            @for variant in variants {
                                label {
                                    input type="radio" name="sku" value=(variant.sku()) required disabled[!variant.is_buyable()];
                                    " " (variant.options().values().join(" "))
                                }
                            }
                        }
                    }
                    button disabled[variants.iter().all(|variant| !variant.is_buyable())] { "Add to cart" }
                }
            }
        }
    }
}

/// As the chat would state it.
fn price(world: &World, product: &Product) -> Markup {
    let offers = Catalogue { beliefs: &world.beliefs, quotes: Quotes::NONE, now: Utc::now() }
        .offers(&world.strategy, [product.id()]);
    html! {
        @for offer in offers.iter() {
            @if let Some(price) = offer.price(&Default::default()) { span.price { (price) } }
            @if let Some(discount) = offer.discount { span.offer { "−" (discount.percent) " %" @if discount.audience.is_default() { " with the newsletter" } } }
        }
    }
}

/// The demo shop has no photographs, so each product gets a mountain range of its own.
pub(super) fn picture(id: &str) -> Markup {
    let dice = Sha256::digest(id);
    let hue = u32::from(dice[0]) * 360 / 256;
    let shade = |lightness: usize| format!("hsl({hue} 30% {lightness}%)");
    let ridge = |row: usize| {
        let height = |at: usize| 34 + row * 17 + at % 2 * 12 + usize::from(dice[1 + row * 7 + at] % 14);
        format!(
            "M-20 120{}V120z",
            (0..7).map(|at| format!("L{} {}", at as i32 * 26 - 20 + row as i32 * 7, height(at))).join("")
        )
    };
    html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 120 120" {
            rect width="120" height="120" fill=(shade(90)) {}
            circle cx=(24 + dice[30] % 72) cy="32" r="9" fill="#fff" {}
            @for row in 0..3 { path d=(ridge(row)) fill=(shade(72 - row * 17)) {} }
        }
    }
}
