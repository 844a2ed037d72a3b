use faden::import::catalog;
use faden::import::prices::{Context, Import, Options, Role, Unit, parse};
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::percept::{Percept, ShopEvent};
use faden_bdi::policy::Policy;
use faden_bdi::time::Time;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::catalog::DEFAULTS;

const CATALOG: &str = "\
id,item_group_id,title,size,price,gtin
A-1,A,Shoe,1,219.00,7610000000011
A-2,A,Shoe,2,219.00,7610000000028
TENT,,Tent,,1249.00,0761000000035
";

fn now() -> Time {
    "2026-12-14T09:00:00Z".parse().unwrap()
}

fn import_with(bytes: impl AsRef<[u8]>, options: &Options, now: Time) -> anyhow::Result<Import> {
    let (mut beliefs, policy) = (ShopBeliefs::default(), Policy::default());
    for sheet in catalog::parse(CATALOG.as_bytes(), &DEFAULTS)?.sheets {
        beliefs.revise(&Percept::new("catalog", now, ShopEvent::listed(sheet)), now, &policy);
    }
    let rates = &[("USD".parse()?, "0.8".parse()?)].into();
    parse(bytes.as_ref(), options, &Context { beliefs: &beliefs, policy: &policy.beliefs, rates, now, page: None })
}

fn import(bytes: impl AsRef<[u8]>) -> Import {
    import_with(bytes, &Options::default(), now()).unwrap()
}

fn taken(import: &Import) -> Vec<String> {
    import
        .taken
        .iter()
        .map(|seen| format!("{} {} {}", seen.subject(), seen.competitor, seen.price.unwrap().amount))
        .collect()
}

fn field(import: &Import, pointer: &str) -> Vec<Value> {
    import.events().map(|event| event.pointer(pointer).unwrap().clone()).collect()
}

#[test]
fn rows_are_matched_by_sku_product_or_gtin_and_become_events_deepest_undercut_first() {
    let import = import("sku,competitor,price,currency\na-1,x,210,CHF\nA,y,189,chf\n761000000035,x,1199.00,");
    assert_eq!(taken(&import), ["A-1 x 210.00", "A y 189.00", "TENT x 1199.00"]);
    assert_eq!(field(&import, "/subject"), ["A", "A-1", "TENT"]);
    let first = import.events().next().unwrap();
    assert_eq!([&first["type"], &first["time"]], ["competitor_price.observed", "2026-12-14T09:00:00Z"]);
    assert_eq!([&first["data"]["amount"], &first["data"]["currency"]], ["189.00", "CHF"]);
}

#[test]
fn a_german_spreadsheet_is_read() {
    let text = "Preise im Winter;;;\r\nEAN;Händler;Preis;Datum\r\n7610000000011;Bächli & Co;Fr. 189.–;13.12.2026\r\n;;;\r\n\
                761000000035;Zeltwelt;1'199,50;12.12.2026\r\n";
    let import = import(encoding_rs::WINDOWS_1252.encode(text).0);
    assert_eq!(
        (taken(&import), &import.problems),
        (vec!["A-1 Bächli & Co 189.00".into(), "TENT Zeltwelt 1199.50".into()], &vec![])
    );
    assert_eq!(field(&import, "/time"), ["2026-12-13T00:00:00Z", "2026-12-12T00:00:00Z"]);
}

#[test]
fn a_workbook_is_read() {
    let rows: &[&[&str]] = &[&["EAN", "Händler", "Preis", "Datum"], &["7610000000011", "Bächli", "189.9", "46369"]];
    let import = import(crate::formats::workbook(&[rows]));
    assert_eq!(
        (taken(&import), field(&import, "/time")),
        (vec!["A-1 Bächli 189.90".into()], vec!["2026-12-13T00:00:00Z".into()])
    );
}

#[test]
fn a_competitors_feed_counts_with_its_shipping_and_its_sale_price_only_within_the_period() {
    let item = |id: &str, period: &str| {
        format!(
            "<item><g:id>{id}</g:id><g:price>200.00 CHF</g:price><g:sale_price>150.00 CHF</g:sale_price>\
             <g:sale_price_effective_date>{period}</g:sale_price_effective_date>\
             <g:shipping><g:country>CH</g:country><g:price>9.00 CHF</g:price></g:shipping></item>"
        )
    };
    let feed = format!("<rss>{}{}</rss>", item("A-1", "2026-12-01/2026-12-14"), item("A-2", "2026-11-01/2026-11-30"));
    let options = Options { competitor: Some("X".into()), ..Options::default() };
    assert_eq!(taken(&import_with(feed, &options, now()).unwrap()), ["A-1 X 159.00", "A-2 X 209.00"]);
    let table = import("sku;Händler;Preis;Aktionspreis;Aktion bis\nA-1;X;200.00;150.00;13.12.2026");
    assert_eq!((taken(&table), table.columns[4].role), (vec!["A-1 X 200.00".into()], Role::SalePeriod));
}

#[test]
fn googles_benchmark_is_the_competitor_and_our_own_price_is_not() {
    let import = import(
        "Name: Benchmarks\n\"Period: Dec 1, 2026\"\nTitle,Product ID,Your price,Benchmark,Benchmark currency\nShoe,A-1,219,189.00031,CHF\nShoe,A-2,219,190.125,CHF",
    );
    assert_eq!(taken(&import), ["A-1 benchmark 189.00", "A-2 benchmark 190.13"]);
}

#[test]
fn each_bad_row_is_reported_with_its_line_and_cause() {
    let rows = [
        ("7.61E+12,x,189,,", "lost digits"),
        ("7619999999999,x,189,,", "not in the catalogue"),
        (",x,189,,", "GTIN is missing"),
        ("A,x,,,", "price is missing"),
        ("A,x,0,,", "above zero"),
        ("A,x,189 EUR,,", "in EUR"),
        ("A,x,18900,,", "--unit"),
        ("A,,189,,", "competitor is missing"),
        ("A,x,189,2026-12-01,", "7 days ago"),
        ("A,x,189,2026-12-20,", "future"),
        ("A,x,189,10/12/2026,", "day or the month"),
        ("A,x,189,soon,", "not a date"),
        ("A,y,189,,out of stock", "cannot deliver"),
        ("A,x,189,,ask us", "not understood"),
    ];
    let import =
        import(format!("gtin,shop,price,date,availability\n{}\nA,x,199,,", rows.iter().map(|row| row.0).join("\n")));
    assert_eq!((taken(&import), import.problems.len()), (vec!["A x 199.00".to_owned()], rows.len()));
    for ((line, (_, cause)), problem) in (2..).zip(rows).zip(&import.problems) {
        assert!(problem.line == line && problem.message.contains(cause), "{problem} should be {line}: {cause}");
    }
}

#[test]
fn a_date_may_be_spelled_in_many_ways() {
    let day = [
        "2026-12-13",
        "13.12.26",
        "13/12/2026",
        "12/13/2026",
        "2026/12/13",
        "13. Dezember 2026",
        "Dec 13, 2026",
        "13-Dec-26",
        "46369",
        "20261213",
    ];
    let noon = [
        "2026-12-13T13:00+01:00",
        "2026-12-13 12:00:00",
        "13.12.2026, 12:00 Uhr",
        "12/13/2026 12:00 PM",
        "46369,5",
        "1797163200",
    ];
    for (spellings, time) in [(&day[..], "2026-12-13T00:00:00Z"), (&noon, "2026-12-13T12:00:00Z")] {
        for spelling in spellings {
            assert_eq!(
                field(&import(format!("sku;shop;price;date\nA;x;189;{spelling}")), "/time"),
                [time],
                "{spelling}"
            );
        }
    }
    let settled = import("sku,shop,price,date\nA,x,189,10/12/2026\nA,y,199,13/12/2026");
    assert_eq!(field(&settled, "/time")[0], "2026-12-10T00:00:00Z");
}

#[test]
fn cents_micros_and_a_missing_competitor_need_an_option() {
    let with = |unit| Options { competitor: Some("x".into()), unit, columns: Vec::new() };
    let micros = "offer_id,price_micros,benchmark_price_micros\nA,219000000,189000000";
    assert_eq!(taken(&import_with(micros, &with(Unit::Micros), now()).unwrap()), ["A x 189.00"]);
    assert_eq!(taken(&import_with("sku,price\nA,18900", &with(Unit::Cents), now()).unwrap()), ["A x 189.00"]);
    assert!(import_with("sku,price\nA,189", &with(Unit::Cents), now()).unwrap().problems[0].message.contains("--unit"));
    for (file, cause) in
        [(micros, "--unit micros"), ("sku,price\nA,189", "--competitor"), ("sku,shop\nA,x", "no column price")]
    {
        assert!(import_with(file, &Options::default(), now()).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn of_several_rows_for_one_offer_the_newest_and_then_the_lowest_counts() {
    let import = import(
        "sku,shop,price,date\nA,x,150,2026-12-10\nA,X,199,2026-12-13\nA-2,x,195,2026-12-13\nTENT,x,999,2026-12-09",
    );
    assert_eq!((taken(&import), import.superseded), (vec!["A-2 x 195.00".into(), "TENT x 999.00".into()], 2));
}

#[test]
fn the_same_file_again_has_new_ids_and_times_but_is_the_same_evidence() {
    let later = now() + chrono::TimeDelta::hours(1);
    let first = import("sku,shop,price\nA,x,99\nTENT,x,999");
    let again = import_with("SKU;Shop;Price\nTENT;x;999,00\nA;x;99,00", &Options::default(), later).unwrap();
    assert!(field(&first, "/id").into_iter().chain(field(&again, "/id")).map(|id| id.to_string()).all_unique());
    assert_eq!(field(&again, "/time")[0], json!(later));
    assert_eq!(field(&first, "/data/evidence"), field(&again, "/data/evidence"));
    let mended = field(&import("sku,shop,price\nA,x,99\nTENT,x,998"), "/data/evidence");
    let is_same: Vec<_> = field(&first, "/data/evidence").iter().zip(&mended).map(|(old, new)| old == new).collect();
    assert_eq!(is_same, [true, false], "mending one row confirms no other");
}

#[test]
fn old_used_and_undeliverable_offers_do_not_count_whatever_their_column_is_called() {
    for (label, bad, good) in [
        ("scrape_date", "2026-03-02", "2026-12-13"),
        ("Zuletzt geprüft", "02.03.2026", "13.12.2026"),
        ("last_seen_at", "2026-03-02", ""),
        ("stock_status", "not_in_stock", "in_stock"),
        ("Lagerbestand", "0", "12"),
        ("Lieferstatus", "derzeit nicht lieferbar", "sofort lieferbar"),
        ("offer.availability", "https://schema.org/PreOrder", "https://schema.org/InStock"),
        ("condition", "refurbished", "NewCondition"),
        ("Artikelzustand", "wie neu", "Neu"),
    ] {
        let import = import(format!("sku;shop;price;{label}\nA;x;150;{bad}\nTENT;x;999;{good}"));
        assert_eq!((taken(&import), import.problems.len()), (vec!["TENT x 999.00".to_owned()], 1), "{label}");
    }
}

#[test]
fn the_price_is_the_lower_one_with_shipping_in_the_shops_currency() {
    let import = import(
        "sku,shop,price,sale_price,shipping cost,delivery date,our stock\nA,x,210,165,,2030-01-01,0\nA,y,189,,7.90,,0\n\
         A,z,189,0,gratis,,0\nTENT,x,1000 USD,,10,,0\nTENT,y,999,,on request,,0",
    );
    assert_eq!(taken(&import), ["A x 165.00", "A y 196.90", "A z 189.00", "TENT x 808.00"]);
    assert!(import.problems[0].message.contains("shipping cost \"on request\""), "{:?}", import.problems);
    assert_eq!(import.columns.iter().filter(|column| column.role == Role::Ignored).count(), 2);
}

#[test]
fn the_merchant_corrects_what_a_column_is_taken_for() {
    let with = |columns: &[(&str, Role)]| {
        let columns = columns.iter().map(|(label, role)| ((*label).to_owned(), *role)).collect();
        import_with("Nr,shop,price,Best,stock\nA,x,219,189,0", &Options { columns, ..Options::default() }, now())
    };
    let corrected = with(&[("nr", Role::Product), ("Best", Role::Price), ("Stock", Role::Ignored)]).unwrap();
    assert_eq!(taken(&corrected), ["A x 189.00"]);
    let roles: Vec<_> = corrected.columns.iter().map(|column| column.role).collect();
    assert_eq!(roles, [Role::Product, Role::Competitor, Role::Ignored, Role::Price, Role::Ignored]);
    assert!(with(&[("nr", Role::Product), ("Worst", Role::Price)]).unwrap_err().to_string().contains("\"Worst\""));
}

#[test]
fn a_row_of_today_is_as_new_as_the_import() {
    assert_eq!(field(&import("sku,shop,price,date\nA,x,189,14.12.2026"), "/time"), [json!(now())]);
}
