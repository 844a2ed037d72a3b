//! The ranked search, and the search of the chat.

use crate::shop::{KITCHEN, LINEN, OUTDOOR, Shop, cards};

#[track_caller]
fn check(shop: &Shop, cases: &[(&str, &str)]) {
    for (query, best) in cases {
        assert_eq!(shop.search(query).first().map(String::as_str), Some(*best), "{query}");
    }
}

#[test]
fn a_compound_is_found_by_its_parts_and_the_parts_by_the_compound() {
    let cases = [("Brot Messer", "BROT"), ("Messer für Brot", "BROT"), ("Gusseisenpfanne", "FERRO")];
    check(&Shop::of(KITCHEN), &cases);
    check(&Shop::of(LINEN), &[("Leinenbettwäsche", "LINO"), ("Kerze", "KERZE"), ("Hirsekissen", "HIRSE")]);
}

#[test]
fn a_last_part_is_found_however_the_stemmer_cuts_the_compound() {
    let shop = Shop::of("id,title\nA,Gartenscheren\nB,Laufweste\nC,Weissbier\nD,Olivenöl\nE,Kräutertee\nF,Ecksofas\n");
    check(&shop, &[("Schere", "A"), ("Westen", "B"), ("Bier", "C"), ("Öl", "D"), ("Tees", "E"), ("Sofa", "F")]);
}

#[test]
fn plurals_umlauts_and_typos_do_not_matter() {
    let umlauts = [("Pfeffermühlen", "MUEHLE"), ("pfeffermuehle", "MUEHLE"), ("Pfeffermuhle", "MUEHLE")];
    let typos = [("wasserkocer", "SIED"), ("Sanotku", "SANTO"), ("Küchenmaschiene", "MAESTRA")];
    check(&Shop::of(KITCHEN), &[umlauts, typos].concat());
}

#[test]
fn a_word_in_the_title_counts_more_than_one_in_the_description() {
    let shop = Shop::of("id,title,description\nTEXT,Halter Uno,Für jede Kanne\nTITLE,Kanne Due,Für jeden Halter\n");
    assert_eq!(shop.search("Kanne"), ["TITLE", "TEXT"]);
}

#[test]
fn a_merchants_synonyms_work_both_ways() {
    assert!(Shop::of(KITCHEN).search("Teekessel").is_empty());
    let groups = [["Teekessel", "Wasserkocher"], ["Stabmixer", "Zauberstab"]].map(|group| group.map(Into::into).into());
    let shop = Shop::with(KITCHEN, None, &groups);
    check(&shop, &[("Teekessel", "SIED"), ("zauberstäbe", "WIRBEL")]);
    assert_eq!(cards(&shop.chat("de").say("Ich suche einen Zauberstab")), ["WIRBEL"]);
}

#[test]
fn a_sku_or_gtin_finds_its_product_alone() {
    let shop = Shop::of(KITCHEN);
    for code in ["GLEIT-24", "gleit-24", " GLEIT ", "2100000000050", "02100000000050"] {
        assert_eq!(shop.search(code), ["GLEIT"], "{code}");
    }
}

#[test]
fn a_number_that_the_shop_lacks_finds_none_that_starts_alike() {
    let shop = Shop::of(
        "id,item_group_id,title,description,price,size\nSW2002.1,SW2002,Schürze,,39,SW2002.1\n\
         SW2002.2,SW2002,Schürze,,39,SW2002.2\nSW2004,,Deckel,Passt auf SW1999,9,\n",
    );
    for text in ["SW2003", "Leg SW2003 in den Warenkorb"] {
        let reply = shop.chat("de").say(text);
        assert!(cards(&reply).is_empty() && reply.text.contains("«SW2003»"), "{text}: {}", reply.text);
    }
    assert_eq!(cards(&shop.chat("de").say("SW1999")), ["SW2004"]);
}

#[test]
fn a_denied_quality_is_no_match_and_is_found_by_its_denial() {
    let shop = Shop::of(OUTDOOR);
    assert!(!shop.search("wasserdicht").contains(&"ALP".to_owned()));
    check(&shop, &[("Wanderschuh nicht wasserdicht", "ALP"), ("Wanderschuh ohne Leder", "SAUM")]);
    assert_eq!(cards(&shop.chat("de").say("Wanderschuhe, nicht wasserdicht")), ["ALP"]);
}

#[test]
fn price_size_and_stock_filter_on_current_beliefs() {
    let mut shop = Shop::of(KITCHEN);
    let wanted = "Bratpfanne Grösse 32 bis 90 CHF";
    assert!(shop.search(wanted).is_empty());
    shop.set_price("FERRO-32", 89);
    assert_eq!(shop.search(wanted), ["FERRO"]);
    shop.set_stock("FERRO-32", 0);
    assert!(shop.search(wanted).is_empty());
}

#[test]
fn with_no_match_the_reply_names_the_constraint_and_offers_the_nearest() {
    let shop = Shop::of(KITCHEN);
    for (wish, told, nearest) in [
        ("Wok bis 50 Franken", "Bis CHF 50.00 habe ich nichts", "WOK"),
        ("Wok 40 cm", "40", "WOK"),
        ("Wasserkocher in rot", "In Farbe rot habe ich nichts", "SIED"),
        ("Ich suche einen Wok aus Kupfer", "«kupfer»", "WOK"),
    ] {
        let reply = shop.chat("de-CH").say(wish);
        assert!(reply.text.contains(told) && reply.text.contains("Am nächsten"), "{wish}: {}", reply.text);
        assert_eq!(cards(&reply), [nearest]);
    }
}

#[test]
fn new_renamed_and_delisted_products_reach_the_index() {
    let mut shop = Shop::of(KITCHEN);
    shop.list("id,title,price\nNEW,Salatschleuder Wirbelwind,29 CHF\nWETZ,Schleifstein Zack,27 CHF\n");
    shop.delist("WOK");
    check(&shop, &[("Schleuder", "NEW"), ("Salatschleuer", "NEW"), ("Schleifstein", "WETZ")]);
    assert!(!shop.search("Wetzstahl").contains(&"WETZ".to_owned()));
    assert!(shop.search("Feuerring").is_empty());
}

#[test]
fn an_english_catalogue_is_stemmed_as_english() {
    let shop = Shop::of(
        "id,title,description\nA,Running Belt,A belt for the keys\nB,Batteries,Four of them in a box\n\
         C,Water Bottle,It is BPA free\nD,Lunch Box,Made with BPA\n",
    );
    check(&shop, &[("run belts", "A"), ("battery", "B"), ("waterbottle", "C")]);
    assert_eq!(shop.search("BPA"), ["D"]);
}

#[test]
fn a_compound_is_cut_before_a_word_and_not_before_its_last_letters() {
    assert_eq!(cards(&Shop::of(OUTDOOR).chat("de-CH").say("Wandersocken")), ["POLSTER"]);
}
