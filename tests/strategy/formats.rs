//! Product files as feeds, archives and workbooks, and the faults that feed templates leave in them.

use std::io::{Cursor, Write};

use faden::import::catalog::Catalog;
use faden::import::catalog::parse;
use flate2::Compression;
use flate2::write::GzEncoder;
use itertools::Itertools;
use rust_decimal::dec;
use zip::write::SimpleFileOptions;

use crate::catalog::{DEFAULTS, load, options, refusal, variants};

const RSS: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0"><channel><title>Werkstatt</title>
<item>
  <guid>7</guid><g:id>ZA-1</g:id><title><![CDATA[Zange & Öse]]></title>
  <g:shipping><g:country>DE</g:country><g:price>4.90 EUR</g:price></g:shipping>
  <g:price>18.50 EUR</g:price><g:availability>in stock</g:availability>
  <g:product_type>Werkzeug &gt; Zangen</g:product_type><g:product_type>Angebote</g:product_type>
  <g:product_detail><g:attribute_name>Griff</g:attribute_name><g:attribute_value>Kork</g:attribute_value></g:product_detail>
  <link>https://shop.example/z?a=1&amp;b=2</link>
</item>
<item><g:id>FE-2</g:id><title>Feile</title><g:price>6.00 EUR</g:price><g:availability>out of stock</g:availability></item>
</channel></rss>"#;

/// Each variant as `SKU price stock`.
pub fn figures(catalog: &Catalog) -> Vec<String> {
    let or_dash = |figure: Option<String>| figure.unwrap_or("-".into());
    let spell = |variant: &faden_bdi::percept::VariantSheet| {
        let (price, stock) =
            (variant.price.map(|it| it.normalize().to_string()), variant.stock.map(|it| it.to_string()));
        format!("{} {} {}", variant.sku, or_dash(price), or_dash(stock))
    };
    variants(catalog).into_iter().map(spell).collect()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(text.as_bytes()).unwrap();
    packer.finish().unwrap()
}

/// A cell that is a number is stored as one. Each sheet begins at its row 3.
pub fn workbook(sheets: &[&[&[&str]]]) -> Vec<u8> {
    workbook_with(sheets, "")
}

/// `after` is XML that follows each sheet's cells.
fn workbook_with(sheets: &[&[&[&str]]], after: &str) -> Vec<u8> {
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let each = |part: &dyn Fn(usize) -> String| (1..=sheets.len()).map(part).join("");
    let listed = each(&|n| format!(r#"<sheet name="S{n}" sheetId="{n}" r:id="r{n}"/>"#));
    let related =
        each(&|n| format!(r#"<Relationship Id="r{n}" Type="{OFFICE}/worksheet" Target="worksheets/{n}.xml"/>"#));
    let root = format!(r#"<Relationship Id="r" Type="{OFFICE}/officeDocument" Target="xl/workbook.xml"/>"#);
    let mut files = vec![
        ("_rels/.rels".to_owned(), format!("<Relationships>{root}</Relationships>")),
        ("xl/workbook.xml".into(), format!(r#"<workbook xmlns:r="{OFFICE}"><sheets>{listed}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{related}</Relationships>")),
    ];
    for (rows, number) in sheets.iter().zip(1..) {
        let cell = |row, (text, column): (&&str, char)| match text.parse::<f64>() {
            _ if text.is_empty() => String::new(),
            Ok(_) => format!(r#"<c r="{column}{row}"><v>{text}</v></c>"#),
            Err(_) => format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{text}</t></is></c>"#),
        };
        let row = |(cells, n): (&&[&str], u32)| {
            format!(r#"<row r="{n}">{}</row>"#, cells.iter().zip('A'..).map(|it| cell(n, it)).join(""))
        };
        let rows = rows.iter().zip(3..).map(row).join("");
        files.push((
            format!("xl/worksheets/{number}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData>{after}</worksheet>"),
        ));
    }
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_feed_is_read_as_rss_or_atom_and_packed_or_not() {
    let catalog = load(RSS);
    assert_eq!((figures(&catalog), &catalog.problems), (vec!["ZA-1 18.5 -".into(), "FE-2 6 0".into()], &vec![]));
    let listing = &catalog.sheets[0].listing;
    assert_eq!(
        (listing.title.as_str(), listing.link.as_deref()),
        ("Zange & Öse", Some("https://shop.example/z?a=1&b=2"))
    );
    assert_eq!(listing.categories().join("; "), "Werkzeug > Zangen; Angebote");
    assert_eq!(listing.attributes.iter().collect_vec(), [(&"griff".into(), &"Kork".into())]);
    let atom = RSS
        .replace(r#"<rss version="2.0""#, r#"<feed xmlns="http://www.w3.org/2005/Atom""#)
        .replace("<channel>", "")
        .replace("</channel></rss>", "</feed>")
        .replace("item>", "entry>")
        .replace("<guid>7</guid>", "<id>urn:7</id>")
        .replace("<link>", "<link href=\"")
        .replace("</link>", "\"/>");
    assert_eq!([load(atom).sheets, load(gzip(RSS)).sheets], [catalog.sheets.clone(), catalog.sheets]);
}

#[test]
fn a_feed_or_archive_that_is_cut_off_and_a_web_page_are_refused() {
    assert!(refusal(&RSS[..RSS.find("<item><g:id>FE").unwrap()]).contains("cut off"));
    assert!(refusal(&gzip(RSS)[..200]).contains("cannot be unpacked"));
    for page in ["<!doctype html><html><body>Login</body></html>".into(), format!("<br />\n<b>Warning</b>\n{RSS}")] {
        assert!(refusal(page).contains("no RSS or Atom feed"));
    }
    for end in (0..RSS.len()).filter(|end| RSS.is_char_boundary(*end)) {
        assert!(parse(&RSS.as_bytes()[..end], &DEFAULTS).is_err());
    }
}

#[test]
fn a_workbook_is_read_from_its_first_sheet_with_the_header() {
    let rows: &[&[&str]] = &[
        &["Artikelnummer", "Name", "Preis", "Bestand", "EAN"],
        &["4711", "Dübel, \"lang\"", "0.30000000000000004", "1200", "7612345000015"],
        &["S-1", "Schraube", "1.249"],
        &["S-2", "Mutter", "gratis"],
    ];
    let catalog = load(workbook(&[&[&["Hinweise"]], rows]));
    assert_eq!(figures(&catalog), ["4711 0.3 1200", "S-1 1.249 -"]);
    assert_eq!(catalog.sheets[0].listing.title, "Dübel, \"lang\"");
    assert_eq!((variants(&catalog)[0].gtin.as_deref(), catalog.problems[0].line), (Some("7612345000015"), 6));
}

#[test]
fn a_stray_quote_swallows_no_row() {
    let rows = "id;title;description;price\nR1;Rohr;\"Das Beste;4.00\nR2;Bogen;Kupfer;2.00\nR3;Muffe;Weite 1\";9.00\n";
    assert_eq!(figures(&load(rows.replace(';', "\t"))), ["R1 4 -", "R2 2 -", "R3 9 -"]);
    assert_eq!((figures(&load(rows)).len(), load(rows).problems[0].line), (2, 2));
}

#[test]
fn entities_are_decoded_in_all_but_an_id() {
    let catalog = load(
        "id,title,product_type,description\nA&amp;B,S&auml;ge &#8211; fein,Holz &gt; S&auml;gen,&lt;p&gt;Gut&lt;/p&gt;",
    );
    let (id, listing) = (catalog.sheets[0].id.as_str(), &catalog.sheets[0].listing);
    assert_eq!(
        [id, &listing.title, listing.category.as_str(), &listing.description],
        ["A&amp;B", "Säge – fein", "Holz > Sägen", "Gut"]
    );
}

#[test]
fn a_parent_row_is_no_variant_and_a_first_variant_is_one() {
    let catalog = load(
        "id,item_group_id,title,product_type,price\n5,,Filzhut,Hüte,30\n6,5,Filzhut - Dunkelblau,Sonstiges,30\n\
         7,5,Filzhut - Grau,Sonstiges,35\nT,,Tee 100 g,Tee,5\nT2,T,Tee 250 g,Tee,9",
    );
    assert_eq!(options(&catalog), ["color=Dunkelblau", "color=Grau", "variant=100 g", "variant=250 g"]);
    assert_eq!(catalog.sheets[0].listing.category.as_str(), "Hüte");
}

#[test]
fn a_comma_parts_two_category_paths_and_not_a_name() {
    let categories =
        |cell: &str| load(format!("id;title;product_type\nA;Ding;{cell}")).sheets[0].listing.categories().join("|");
    assert_eq!(categories("Garten > Hacken, Sale > Reste, Neu > Mai"), "Garten > Hacken|Sale > Reste|Neu > Mai");
    for one in ["Essen, Trinken > Tee", "Küche > Töpfe, Pfannen"] {
        assert_eq!(categories(one), one);
    }
}

#[test]
fn the_prices_show_how_other_columns_write_thousands() {
    assert_eq!(figures(&load("id;title;price;quantity\nN;Niete;0,05;2.500")), ["N 0.05 2500"]);
    assert_eq!(load("id;title;price;cost\nN;Niete;1999.90;1,200").sheets[0].variants[0].cost, Some(dec!(1200)));
}

#[test]
fn a_row_that_is_marked_inactive_is_not_sold() {
    let catalog = load("id,title,price,Status\nA,Axt,10,active\nB,Beil,12,Draft\nC,Keil,3,");
    assert_eq!((figures(&catalog), catalog.reading.inactive), (vec!["A 10 -".into(), "C 3 -".into()], 1));
}

#[test]
fn a_cell_that_is_merged_down_a_column_holds_for_all_its_rows() {
    let rows: &[&[&str]] = &[
        &["id", "item_group_id", "title", "size", "price", "quantity"],
        &["H-S", "H", "Hemd", "S", "30", "0"],
        &["H-M", "", "", "M", "32", ""],
        &["G", "", "Gurt", "", "9", ""],
    ];
    let merged = ["B4:B5", "C4:C5", "F4:F5"].map(|range| format!(r#"<mergeCell ref="{range}"/>"#)).concat();
    let catalog = load(workbook_with(&[rows], &format!("<mergeCells>{merged}</mergeCells>")));
    assert_eq!((figures(&catalog).join(", "), catalog.sheets.len()), ("H-S 30 0, H-M 32 0, G 9 -".into(), 2));
}

#[test]
fn a_tax_rate_may_be_a_spreadsheets_percentage_and_a_tax_amount_or_code_is_none() {
    let rates = |label: &str, cells: [&str; 2]| {
        let catalog = load(format!("id;title;price;{label}\nA;Axt;119;{}\nB;Buch;107;{}", cells[0], cells[1]));
        variants(&catalog).iter().map(|variant| variant.vat_percent).collect_vec()
    };
    assert_eq!(rates("vat_percent", ["0.19", "0.026"]), [dec!(19), dec!(2.6)]);
    assert_eq!(rates("MwSt.", ["19 %", "7"]), [dec!(19), dec!(7)]);
    for cells in [["19,00", "3,27"], ["1", "2"], ["inkl.", "inkl."]] {
        assert_eq!(rates("MwSt.", cells), [DEFAULTS.vat_percent; 2]);
    }
}

#[test]
fn an_erps_columns_give_stock_and_blocks_and_keep_its_suppliers_and_margins_to_themselves() {
    let catalog = load(
        "sku;name;price;Lagermenge;Gesperrt;Sichtbar;Bezugsquelle;Kreditor;Konditionen;Einkäufer;Spanne;Bezug\n\
         A;Sofa;900;0;nein;ja;Werk Nord;K-7;Vorkasse;Büro 2;hoch;Leinen\nB;Tisch;20;3;ja;;;;;;;\nC;Stuhl;9;3;;nein;;;;;;",
    );
    assert_eq!(figures(&catalog), ["A 900 0"]);
    assert_eq!(catalog.sheets[0].listing.attributes.keys().collect_vec(), ["bezug"]);
    assert_eq!(figures(&load("id,title,price,inventory\nA,Axt,10,Halle 3")), ["A 10 -"]);
}

#[test]
fn a_sales_first_and_last_day_may_have_a_column_each() {
    for labels in ["Aktion von;Aktion bis", "sale_price_start_date;sale_price_end_date", "Aktionsstart;Aktionsende"] {
        let catalog = load(format!(
            "id;title;Preis;Aktionspreis;{labels}\nA;a;20;15;1.1.2020;1.2.2020\nB;b;20;15;1.1.2020;\n\
             C;c;20;15;2999-01-01;\nD;d;20;15;;3/4/2999"
        ));
        assert_eq!(figures(&catalog), ["A 20 -", "B 15 -", "C 20 -", "D 20 -"], "{labels}");
        assert_eq!(catalog.changes_at, "2999-01-01T00:00:00Z".parse().ok());
        assert!(
            catalog.problems.iter().join("").contains("line 5: sale_price: the date \"3/4/2999\" may have the day")
        );
        assert!(catalog.sheets[0].listing.attributes.is_empty());
    }
}
