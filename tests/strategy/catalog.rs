use faden::import::catalog::file::ProductFile;
use faden::import::catalog::{Catalog, Defaults, parse};
use faden_bdi::money::Currency;
use faden_bdi::percept::VariantSheet;
use itertools::Itertools;
use proptest::prelude::*;
use rust_decimal::{Decimal, dec};

pub const DEFAULTS: Defaults = Defaults { currency: Currency::CHF, vat_percent: dec!(8.1) };

const CLEAN: &str = "\
id,item_group_id,title,brand,product_type,size,color,price,cost_of_goods_sold,quantity,gtin,description
J-S,J,Föhn Jacke,Müller,Kleider > Jacken,S,grün,1249.00 CHF,690.00 CHF,6,2000000001234,\"Leicht, schön\"
L,,Lampe,Lumalp,Licht,,,59.50 CHF,,0,,Hell
J-M,J,Föhn Jacke,Müller,Kleider > Jacken,M,grün,1249.00 CHF,690.00 CHF,12,2000000001241,\"Leicht, schön\"
";

pub fn load(text: impl AsRef<[u8]>) -> Catalog {
    parse(text.as_ref(), &DEFAULTS).unwrap()
}

pub fn refusal(text: impl AsRef<[u8]>) -> String {
    format!("{:#}", parse(text.as_ref(), &DEFAULTS).unwrap_err())
}

pub fn variants(catalog: &Catalog) -> Vec<&VariantSheet> {
    catalog.sheets.iter().flat_map(|sheet| &sheet.variants).collect()
}

pub fn options(catalog: &Catalog) -> Vec<String> {
    let spell =
        |variant: &VariantSheet| variant.options.iter().map(|(axis, value)| format!("{axis}={value}")).join(" ");
    variants(catalog).into_iter().map(spell).collect()
}

fn prices(cells: &[&str]) -> Vec<Option<Decimal>> {
    let rows = cells.iter().enumerate().map(|(id, cell)| format!("{id};Thing;{cell}\n")).join("");
    let catalog = load(format!("id;title;price\nx;Unpriced;\n{rows}"));
    let price = |id: usize| catalog.sheets.iter().find(|sheet| sheet.id.as_str() == id.to_string())?.variants[0].price;
    (0..cells.len()).map(price).collect()
}

#[test]
fn rows_become_products_in_the_order_of_the_file() {
    let catalog = load(CLEAN);
    assert_eq!(catalog.problems, []);
    assert_eq!(catalog.sheets.iter().map(|sheet| sheet.id.as_str()).collect_vec(), ["J", "L"]);
    let jacket = &catalog.sheets[0];
    assert_eq!((jacket.listing.title.as_str(), jacket.listing.description.as_str()), ("Föhn Jacke", "Leicht, schön"));
    assert_eq!(options(&catalog), ["color=grün size=S", "color=grün size=M", ""]);
    let medium = &jacket.variants[1];
    assert_eq!((medium.price, medium.cost, medium.stock), (Some(dec!(1249)), Some(dec!(690)), Some(12)));
    assert_eq!((medium.gtin.as_deref(), medium.vat_percent), (Some("2000000001241"), dec!(8.1)));
    assert_eq!(catalog.sheets[1].variants[0].stock, Some(0));
}

#[test]
fn a_file_saved_another_way_gives_the_same_catalogue() {
    let separated = |by: &str| CLEAN.replace(',', by).replace(&format!("Leicht{by}"), "Leicht,");
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let utf16 = [0xfeff].into_iter().chain(separated("\t").encode_utf16()).flat_map(u16::to_le_bytes).collect_vec();
    let saved: [Vec<u8>; 11] = [
        utf16,
        encoding_rs::WINDOWS_1252.encode(&separated(";").replace(".00", ",00")).0.into(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
        CLEAN.replace('\n', "\r").into(),
        separated(", ").into(),
        format!("sep=|\n{}", separated("|")).into(),
        format!("Sortiment \"2026\n\n,,,\n{CLEAN},,,,\n  \n").into(),
        format!("{}\n{rows}", header.to_uppercase().replace('_', " ")).into(),
        CLEAN.replace('\n', ",\n").into(),
        CLEAN.replace('ö', "o\u{308}").replace(" Jacke,", "\u{a0}Jacke ,").into(),
        CLEAN.replace(",12,", ",12.0,").replace("2000000001234", "2.000000001234E+12").into(),
    ];
    for bytes in saved {
        assert_eq!(
            (load(&bytes).sheets, load(&bytes).problems),
            (load(CLEAN).sheets, Vec::new()),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_price_may_be_spelled_in_many_ways() {
    let spellings =
        ["1249", "CHF 1'249.00", "Fr. 1’249.–", "1.249,00 CHF", "1,249.00", "1 249,-", "1249.00chf", "1.249E+03"];
    assert_eq!(prices(&spellings), [Some(dec!(1249)); 8]);
    assert_eq!(prices(&["gratis", "0", "-5", "12 34", "1.2.3", "ab 20", "20-30", "1E+99", "#NV"]), [None; 9]);
}

#[test]
fn three_digits_after_a_mark_are_read_only_where_the_column_settles_it() {
    assert_eq!(prices(&["1.249", "19,90"])[0], Some(dec!(1249)));
    assert_eq!(prices(&["1,249", "19.90"])[0], Some(dec!(1249)));
    assert_eq!(prices(&["1.249", "19.90"])[0], None);
    assert_eq!(prices(&["1.249", "20"])[0], None);
}

#[test]
fn a_bad_row_is_reported_with_its_line_and_the_rest_loads() {
    let catalog = load(
        "Title row\nid,title,price,quantity\n\nA,\"Two\nlines\",10,1\nB,Bad,ten,1\n,Nameless,10,1\nA,Again,10,1\n\
         C,\"Open quote,10,1\nD,Good,10,1\nE,Short\nF,Long,10,50,1\nG,Euro,10 EUR,1\nH,Half,10,1.5\nI,\"Last\",10,-2",
    );
    assert_eq!(variants(&catalog).iter().map(|variant| variant.sku.as_str()).collect_vec(), ["A", "D", "I"]);
    let causes = [
        (6, "\"ten\""),
        (7, "id is empty"),
        (8, "line 4"),
        (9, "quote"),
        (11, "2 fields"),
        (12, "5 fields"),
        (13, "currency"),
        (14, "whole"),
    ];
    assert_eq!(catalog.problems.len(), causes.len(), "{:?}", catalog.problems);
    for (problem, (line, cause)) in catalog.problems.iter().zip(causes) {
        assert!(problem.line == line && problem.message.contains(cause), "{problem} should be {line}: {cause}");
    }
}

#[test]
fn a_bad_cost_gtin_or_link_is_reported_and_the_row_loads_without_it() {
    let catalog = load(
        "id,title,cost_of_goods_sold,gtin,link,image_link\nA,Pan,?,7.61E+12,javascript:x,https://shop.example/a.jpg",
    );
    let sheet = &catalog.sheets[0];
    assert_eq!((sheet.variants[0].cost, &sheet.variants[0].gtin, &sheet.listing.link), (None, &None, &None));
    assert_eq!(sheet.listing.image.as_deref(), Some("https://shop.example/a.jpg"));
    assert_eq!(catalog.problems.iter().map(|problem| problem.line).collect_vec(), [2, 2, 2]);
}

#[test]
fn a_file_without_products_is_refused_with_the_cause() {
    assert!(refusal("").contains("empty"));
    assert!(refusal("id;price\n1;2").contains("no column title"));
    assert!(refusal("id,title\n").contains("no product"));
    assert!(refusal("id,title,price\nA,Pan,ten").contains("line 2"));
    assert!(refusal("id,title,price,Price\nA,Pan,1,2").contains("mean the same"));
    assert!(refusal(b"PK\x03\x04").contains("workbook"));
    let missing = ProductFile::named("no-such.csv".as_ref()).load_local().unwrap();
    assert!(missing.err().unwrap().to_string().contains("no-such.csv"));
}

#[test]
fn the_currency_comes_from_the_prices_or_their_header() {
    assert_eq!(load("id,title,price\nA,Pan,10 €\nB,Pot,12 EUR").sheets[0].currency, Currency::EUR);
    assert_eq!(load("id,title,Preis (EUR)\nA,Pan,10").sheets[0].currency, Currency::EUR);
    assert!(load("id,title,net price\nA,Pan,10").problems[0].message.contains("net price"));
}

#[test]
fn a_further_column_is_an_option_where_it_tells_variants_apart_and_an_attribute_otherwise() {
    let catalog = load(
        "id,item_group_id,title,Diameter,coating,weight\nP1,P,Pan,24 cm,ceramic,900 g\nP2,P,Pan,28 cm,ceramic,1100 g\n\
         K,,Pot,20 cm,,",
    );
    assert_eq!(options(&catalog), ["diameter=24 cm", "diameter=28 cm", ""]);
    let attributes =
        |product: usize| catalog.sheets[product].listing.attributes.iter().map(|(k, v)| format!("{k}={v}")).join(";");
    assert_eq!([attributes(0), attributes(1)], ["coating=ceramic;weight=900 g, 1100 g", "diameter=20 cm"]);
}

#[test]
fn internal_columns_reach_neither_options_nor_attributes() {
    let catalog = load(
        "id,item_group_id,title,EK,Marge %,Lieferant,custom_label_0,internal note,hk,x1,y2\n\
         P1,P,Pan,5,40,Acme,slow,drop it,5.20,CHF 5,17\nP2,P,Pan,6,41,Bolt,fast,keep it,6.20,CHF 6,17",
    );
    assert_eq!(options(&catalog), ["variant=P1", "variant=P2"]);
    assert!(catalog.sheets[0].listing.attributes.is_empty());
}

#[test]
fn a_product_is_named_by_what_its_variants_titles_share() {
    let catalog = load(
        "id;item_group_id;title;size;color\n1;J;Jacke Pro, rot, Gr. S;S;rot\n2;J;Jacke Pro, rot, Gr. M;M;rot\n\
         3;J;Jacke Pro, blau, Gr. M;M;blau\n4;T;Grüntee - 100 g;;\n5;T;Grüntee - 250 g;;\nS;;Socke;;\n6;S;Socke S;S;",
    );
    assert_eq!(
        catalog.sheets.iter().map(|sheet| &sheet.listing.title).collect_vec(),
        ["Jacke Pro", "Grüntee", "Socke"]
    );
    assert_eq!(options(&catalog)[3..], ["variant=100 g", "variant=250 g", "size=S"]);
}

#[test]
fn availability_overrules_the_quantity() {
    let catalog =
        load("id,title,availability,quantity\nA,a,in stock,3\nB,b,out_of_stock,3\nC,c,backorder,0\nD,d,in_stock,");
    assert_eq!(variants(&catalog).iter().map(|variant| variant.stock).collect_vec(), [Some(3), Some(0), None, None]);
}

#[test]
fn a_sale_price_counts_within_its_period() {
    let catalog = load(
        "id,title,price,sale_price,sale_price_effective_date\nA,a,20,15,\nB,b,20,15,2001-01-01/2001-02-01\n\
         C,c,20,15,2001-01-01T00:00-0800/2999-01-01T12:00Z\nD,d,20,25,",
    );
    let prices = variants(&catalog).iter().map(|variant| variant.price.unwrap()).collect_vec();
    assert_eq!(prices, [dec!(15), dec!(20), dec!(15), dec!(20)]);
    assert_eq!(catalog.changes_at, "2999-01-01T12:00:00Z".parse().ok());
}

#[test]
fn markup_leaves_a_description_and_stays_text_in_a_title() {
    let listing = &load("id,title,description\nA,<b>Pan</b>,<p>Salt &amp; pepper</p><p>Steel</p>").sheets[0].listing;
    assert_eq!((listing.title.as_str(), listing.description.as_str()), ("<b>Pan</b>", "Salt & pepper Steel"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_file_yields_only_real_prices(edits in prop::collection::vec((0..CLEAN.len(), "[\",;\n\r.0-9eE+ä'-]"), 1..12)) {
        let mut bytes = CLEAN.as_bytes().to_vec();
        for (place, text) in edits {
            bytes.splice(place..=place, text.bytes());
        }
        if let Ok(catalog) = parse(&bytes, &DEFAULTS) {
            prop_assert!(variants(&catalog).iter().filter_map(|variant| variant.price).all(|price| price > Decimal::ZERO));
        }
    }
}
