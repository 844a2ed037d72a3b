//! Which products may answer for a scarce one.

use faden_bdi::percept::ShopEvent;
use faden_bdi::reconsider::strategy::Blocker;
use rust_decimal::dec;

use crate::shop::{COMMITMENTS, NONE, Shop, blockers, sheet};

#[test]
fn a_product_that_sells_well_by_itself_is_no_neighbour() {
    let answer = |flagships, nearest| {
        let mut shop = Shop::new();
        shop.stock("NEAR-42", 100);
        for (sku, quantity) in [("FLAG-42", flagships), ("NEAR-42", nearest)] {
            shop.hear(ShopEvent::Sold { subject: sku.into(), quantity });
        }
        shop.stock("FLAG-43", 4);
        shop.undercut("FLAG", 153);
        shop.discounts().concat()
    };
    assert_eq!([answer(1, 9), answer(19, 10), answer(20, 10)], ["NEAR 24", "FAR 22", "NEAR 24"]);
}

#[test]
fn a_product_that_stays_dearer_at_its_deepest_discount_is_no_neighbour() {
    let mut shop = Shop::new();
    shop.list("NEAR", |sheet| sheet.variants.iter_mut().for_each(|variant| variant.cost = Some(dec!(159))));
    shop.stock("FAR-43", 0);
    shop.stock("FLAG-43", 4);
    assert!(blockers(&shop.undercut("FLAG", 153)).contains(&Blocker::NoNeighbour));
    shop.list("NEAR", |sheet| sheet.variants.iter_mut().for_each(|variant| variant.cost = Some(dec!(156))));
    assert_eq!(shop.discounts(), ["NEAR 5"]);
}

#[test]
fn switching_neighbours_off_ends_their_discounts_and_no_other() {
    for mut shop in COMMITMENTS.map(Shop::committed) {
        shop.stock("FLAG-43", 4);
        shop.undercut("FLAG", 153);
        shop.policy.strategy.discount_neighbours = false;
        shop.review_all();
        assert_eq!(shop.discounts(), NONE);
        shop.stock("FLAG-43", 30);
        assert_eq!(shop.discounts(), ["FLAG 24"]);
    }
}

#[test]
fn a_neighbour_is_sought_among_the_hundred_nearest_prices_on_either_side() {
    let answer = |in_between: u32| {
        let mut shop = Shop::new();
        for number in 0..in_between {
            let mut sheet = sheet("FLAG");
            sheet.id = format!("FLAG{number}").into();
            for variant in &mut sheet.variants {
                (variant.sku, variant.stock) = (format!("{}/{number}", variant.sku).into(), Some(0));
            }
            shop.hear(ShopEvent::listed(sheet));
        }
        shop.stock("FLAG-43", 4);
        shop.undercut("FLAG", 153);
        shop.discounts().concat()
    };
    assert_eq!([answer(99), answer(100)], ["NEAR 24", "FAR 22"]);
}
