//! The product exports of Shopware, Magento and WooCommerce.

use itertools::Itertools;
use rust_decimal::dec;

use crate::catalog::{load, options, refusal, variants};
use crate::command::run;
use crate::formats::figures;

const SHOPWARE: &str = "\
id;parent_id;product_number;active;stock;name;price_net;price_gross;purchase_prices_net;tax_id;tax_rate;manufacturer_name
aa01;;BUCH;1;3;Kochbuch;28.04;30;14;ff07;7;Verlag
aa03;aa02;TOPF.1;;4;;;;;;;
aa02;;TOPF;1;99;Topf;50.42;60;25;ff19;19;Herd
aa04;aa02;TOPF.2;;0;;67.23;80;;;;
aa05;aa02;TOPF.3;0;9;;;;;;;
aa06;;NEU;;5;Entwurf;8.40;10;;ff19;19;
aa07;aa06;NEU.1;;5;;;;;;;
aa08;bb00;WAISE.1;;1;;;;;;;
";

#[test]
fn shopwares_variants_inherit_and_only_active_ones_are_sold_at_their_gross_price() {
    let catalog = load(SHOPWARE);
    assert_eq!(figures(&catalog), ["BUCH 30 3", "TOPF.1 60 4", "TOPF.2 80 0"]);
    let terms = variants(&catalog).iter().map(|variant| (variant.vat_percent, variant.cost.unwrap())).collect_vec();
    assert_eq!(terms, [(dec!(7), dec!(14)), (dec!(19), dec!(25)), (dec!(19), dec!(25))]);
    let pot = &catalog.sheets[1];
    assert_eq!([pot.id.as_str(), &pot.listing.title, &pot.listing.brand], ["TOPF", "Topf", "Herd"]);
    assert!(pot.listing.attributes.is_empty());
    assert_eq!(catalog.problems.iter().join(""), "line 9: its parent \"bb00\" is not in the file; the row is left out");
    assert!(refusal("product_number;name;price_net\nA;Axt;10").contains("price_gross"));
}

#[test]
fn magentos_sales_stock_flags_and_configurable_products_count() {
    let catalog = load(
        "sku,store_view_code,product_type,categories,name,product_online,visibility,price,special_price,\
         special_price_from_date,special_price_to_date,qty,is_in_stock,additional_attributes,configurable_variations\n\
         GURT,,simple,\"Root/Sale,Root/Klettern/Gurte\",Gurt,1,\"Catalog, Search\",80.0000,60.0000,1/31/20,,5.0000,1,\"cost=30,note=x\",\n\
         GURT,fr,simple,,Baudrier,,,,,,,,,,\n\
         HELM,,simple,,Helm,1,Catalog,50.0000,40.0000,,12/24/20,7.0000,0,,\n\
         ALT,,simple,,Seil,2,Catalog,90.0000,,,,1.0000,1,,\n\
         HOSE-S,,simple,,Hose-S,1,Not Visible Individually,70.0000,,,,2.0000,1,,\n\
         HOSE-M,,simple,,Hose-M,1,Not Visible Individually,75.0000,,,,3.0000,1,,\n\
         HOSE,,configurable,Root/Hosen,Hose,1,Catalog,70.0000,,,,0.0000,1,,\"sku=HOSE-S,size=S|sku=HOSE-M,size=M\"\n\
         TEIL,,simple,,Ersatzteil,1,Not Visible Individually,5.0000,,,,3.0000,1,,\n\
         SET,,bundle,,Set,1,Catalog,,,,,0.0000,1,,\n",
    );
    assert_eq!(figures(&catalog), ["GURT 60 5", "HELM 50 0", "HOSE-S 70 2", "HOSE-M 75 3"]);
    assert_eq!(options(&catalog), ["", "", "size=S", "size=M"]);
    let categories = catalog.sheets.iter().map(|sheet| sheet.listing.categories().join("|")).collect_vec();
    assert_eq!(categories, ["Klettern > Gurte|Sale", "", "Hosen"]);
    assert_eq!((variants(&catalog)[0].cost, catalog.sheets[0].listing.attributes.len()), (Some(dec!(30)), 0));
    assert_eq!(catalog.problems.iter().map(|it| (it.line, it.message.contains("bundle"))).collect_vec(), [(10, true)]);
}

#[test]
fn magentos_own_stock_settings_count_only_where_the_shops_do_not_and_a_visible_variant_outlasts_its_parent() {
    let catalog = load(
        "sku,product_type,product_websites,name,product_online,visibility,price,qty,allow_backorders,\
         use_config_backorders,out_of_stock_qty,use_config_min_qty,configurable_variations\n\
         SEIL,simple,base,Seil,1,Catalog,3,12.5000,1,1,5,1,\n\
         HAKEN,simple,base,Haken,1,Catalog,4,12.0000,0,0,5.0000,0,\n\
         OESE,simple,base,Öse,1,Catalog,5,0,1,0,,,\n\
         NIRGENDS,simple,,Muster,1,Catalog,6,9,,,,,\n\
         HUT-S,simple,base,Hut S,1,Catalog,7,1,,,,,\n\
         HUT-M,simple,base,Hut M,1,Not Visible Individually,7,1,,,,,\n\
         HUT,configurable,base,Hut,2,Catalog,,,,,,,\"sku=HUT-S,size=S|sku=HUT-M,size=M\"\n",
    );
    assert_eq!(figures(&catalog), ["SEIL 3 12", "HAKEN 4 7", "OESE 5 -", "HUT-S 7 1"]);
}

#[test]
fn shopware_sells_only_what_is_in_a_sales_channel_and_a_purchase_price_of_zero_is_none() {
    let catalog = load(
        "id;parent_id;product_number;name;price_gross;purchase_prices_net;sales_channel\n\
         a;;TOPF;Topf;60;0;c1\nb;a;TOPF.1;;;;\nc;;MUSTER;Muster;9;0;\n",
    );
    assert_eq!((figures(&catalog), &catalog.problems), (vec!["TOPF.1 60 -".into()], &vec![]));
}

#[test]
fn woocommerces_variations_drafts_and_backorders_count_in_english_and_german() {
    let rows = "\
        1,\"simple, virtual\",,Gutschein,1,,1,,0,,25,\"Geschenke\\, kleine, Neu > Mai\",,,,\n\
        2,variable,MUETZE,Mütze,1,,1,6,0,,,Kleidung,,Farbe,\"Rot, Blau\",1\n\
        3,variation,M-R,Mütze - Rot,1,,1,parent,0,15,20,,MUETZE,Farbe,Rot,\n\
        4,variation,,Mütze - Blau,1,2020-01-31 23:59:59,0,0,0,15,20,,id:2,Farbe,Blau,\n\
        5,simple,E,Entwurf,'-1,,1,,0,,9,,,,,\n\
        6,simple,N,Nachschub,1,,backorder,'-2,notify,,9,,,Lieferung von,Acme,0\n";
    for header in [
        "ID,Type,SKU,Name,Published,Date sale price ends,In stock?,Stock,Backorders allowed?,Sale price,Regular price,\
         Categories,Parent,Attribute 1 name,Attribute 1 value(s),Attribute 1 visible",
        "ID,Typ,Artikelnummer,Name,Veröffentlicht,\"Datum, an dem Angebotspreis endet\",Vorrätig?,Bestand,\
         Lieferrückstande erlaubt?,Angebotspreis,Regulärer Preis,Kategorien,Übergeordnetes Produkt,Attribut 1 Name,\
         Attribut 1 Wert(e),Attribut 1 Sichtbar",
    ] {
        let catalog = load(format!("{header}\n{rows}"));
        assert_eq!(
            (figures(&catalog).join(", "), &catalog.problems),
            ("1 25 -, M-R 15 6, 4 20 0, N 9 -".into(), &vec![])
        );
        assert_eq!(options(&catalog), ["", "color=Rot", "color=Blau", ""]);
        assert_eq!(catalog.sheets[0].listing.categories().join("|"), "Geschenke, kleine|Neu > Mai");
        assert!(catalog.sheets[2].listing.attributes.is_empty());
    }
    assert!(refusal("ID,Type,Name,Regular price\n1,simple,Axt,10").contains("Published"));
}

#[test]
fn a_file_of_the_merchants_own_that_only_resembles_an_export_is_read_as_a_feed() {
    for text in
        ["<Liste>\nsku,name,type,regular price,price\nA,Axt,x,12,10", "product_number,name,price_net,Preis\nA,Axt,9,10"]
    {
        assert_eq!(figures(&load(text)), ["A 10 -"]);
    }
}

#[test]
fn the_doctor_says_what_each_column_is_taken_for() {
    let roles = |text: &str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        run(&[("shop.catalog", file.path().to_str().unwrap())], &["doctor"]).out.split_whitespace().join(" ")
    };
    let of_export = roles(SHOPWARE);
    for phrase in ["export of Shopware", "not for sale: 3", "product_number id", "price_net ignored price_gross price"]
    {
        assert!(of_export.contains(phrase), "{of_export}");
    }
    let of_feed = roles("sku,Name,Preis,Lieferant,Griff\nA,Axt,10,Acme,Esche\n");
    assert!(of_feed.contains("sku id Name title Preis price Lieferant ignored Griff option or attribute"), "{of_feed}");
}
