//! Cross-sellings, reviews and shipping, as the recorded shop has them.

use chrono::TimeDelta;
use serde_json::{Value, json};

use super::cart::{TaxState, cents};
use super::world::stamp;
use super::{Answer, World};
use crate::recorded::{self, ADVICE, text};

const COSTS: f64 = 7.9;
const FREE_FROM: f64 = 100.0;

fn body(note: &str) -> Value {
    recorded::noted(ADVICE, note)["response"]["body"].take()
}

pub fn cross_sellings(world: &World, product: &str) -> Value {
    if world.catalogue.number(product).starts_with("GRAT") { body("the cross-sellings of GRAT") } else { json!([]) }
}

pub fn reviews(world: &World) -> Result<Value, Answer> {
    match world.hides_reviews {
        true => Err(Answer::recorded(&recorded::noted(ADVICE, "the merchant has switched reviews off"))),
        false => Ok(body("the reviews of GRAT")),
    }
}

pub fn methods() -> Value {
    body("the shipping methods")
}

pub fn costs(world: &World, positions: f64, tax: TaxState) -> f64 {
    match tax {
        _ if world.ships_free || positions >= FREE_FROM => 0.0,
        TaxState::Gross => COSTS,
        TaxState::Net | TaxState::Free => cents(COSTS / 1.081),
    }
}

pub fn with_deliveries(world: &World, mut cart: Value, tax: TaxState) -> Value {
    let mut delivery = body("shipping: under the threshold")["deliveries"][0].take();
    let costs = costs(world, cart["price"]["positionPrice"].as_f64().unwrap(), tax);
    (delivery["shippingCosts"]["unitPrice"], delivery["shippingCosts"]["totalPrice"]) = (costs.into(), costs.into());
    let afternoon = world.now().date_naive().and_hms_opt(16, 0, 0).unwrap().and_utc();
    for (bound, days) in [("earliest", 1), ("latest", 3)] {
        delivery["deliveryDate"][bound] = stamp(afternoon + TimeDelta::days(days)).into();
    }
    let is_empty = text(&cart["lineItems"][0]["id"]).is_empty();
    cart["deliveries"] = if is_empty { json!([]) } else { json!([delivery]) };
    cart
}
