//! Competitor price files through the command line, the API and a URL. `tests/strategy` covers their layouts.

use fantoccini::Locator;
use reqwest::Method;
use serde_json::{Value, json};

use crate::PROPOSE;
use crate::browser::Browser;
use crate::daemon::{Daemon, answer, eventually};
use crate::harness::{Peer, assert_holds, file};

const PRICES: &str = "sku,competitor,price\nGRAT,Sporthaus,189.00\nKAMM,Sporthaus,226.00\n";

async fn rival(daemon: &Daemon, sku: &str) -> Value {
    daemon.get(&format!("/v1/beliefs/{sku}")).await["competitors"]["Sporthaus"].take()
}

#[tokio::test]
async fn a_dry_run_foretells_what_the_import_then_does() {
    let (daemon, prices) = (Daemon::start(&[PROPOSE]).await, file(format!("{PRICES}NONE,Sporthaus,5\n")));
    let arguments = ["import", "prices", prices.to_str().unwrap()];
    let told = ["GRAT Sporthaus 189.00 219.00 CHF adopted", "line 4: sku", "not in the catalogue", "14 % on GRAT"];
    let foretold = daemon.command(&[&arguments[..], &["--dry-run"]].concat()).await;
    assert_holds(&foretold, &[&told[..], &["Prices read: 2", "Rows left out: 1", "nothing is imported"]].concat());
    assert_eq!(rival(&daemon, "GRAT-43").await, Value::Null);
    assert_eq!(daemon.get("/v1/actions").await["actions"], json!([]));

    assert_holds(&daemon.command(&arguments).await, &[&told[..], &["Prices imported: 2"]].concat());
    assert_eq!(rival(&daemon, "GRAT-43").await["value"], "189.00");
    daemon.only_discount("proposed").await;
    assert_eq!(daemon.get("/v1/actions").await["actions"][0]["action"], "import_prices");
}

#[tokio::test]
async fn the_same_file_again_refreshes_times_starts_nothing_and_confirms_no_held_price() {
    let daemon = Daemon::start(&[]).await;
    let plain = format!("{PRICES}TOBEL,Sporthaus,18.90\n");
    let saved_again = plain.replace(',', ";").replace('.', ",").replace('\n', "\r\n");
    let mut seen = Vec::new();
    for (contents, verdicts) in
        [(plain, json!({"adopted": 2, "held": 1})), (saved_again, json!({"unchanged": 2, "held": 1}))]
    {
        let report = daemon.json_of(&["import", "prices", file(contents).to_str().unwrap()]).await;
        assert_eq!(report["verdicts"], verdicts);
        assert_eq!(rival(&daemon, "TOBEL-42").await, Value::Null);
        let observed_at: chrono::DateTime<chrono::Utc> =
            serde_json::from_value(rival(&daemon, "GRAT-43").await["observed_at"].take()).unwrap();
        seen.push((observed_at, daemon.intentions("level=strategy").await));
    }
    assert!(seen[0].0 < seen[1].0);
    assert_eq!(seen[0].1.len(), seen[1].1.len());
    daemon.only_discount("active").await;
}

#[tokio::test]
async fn a_file_that_cannot_be_used_fails_with_its_cause() {
    let daemon = Daemon::start(&[("limits.upload_megabytes", "1")]).await;
    let too_large = PRICES.repeat(200_000);
    let cases = [
        ("sku,price\nGRAT,189\n", "--competitor"),
        ("name,colour\nx,y\n", "price"),
        ("sku,competitor,price\nGRAT,Sporthaus,18900\n", "--unit"),
        (&too_large, "limits.upload_megabytes"),
    ];
    for (contents, cause) in cases {
        let printed = daemon.try_command(&["import", "prices", file(contents).to_str().unwrap()]).await;
        let text = printed.out + &printed.err;
        assert!(!printed.has_succeeded && text.contains(cause), "{cause}: {text}");
    }
    let misspelt = daemon.as_operator(Method::POST, "/v1/prices?dryrun=true").body(PRICES);
    assert_eq!(answer(misspelt).await.0, 400);
    assert_eq!(rival(&daemon, "GRAT-43").await, Value::Null);
    let cents = file("gtin,price\n2000000000046,18900\n");
    daemon
        .command(&["import", "prices", cents.to_str().unwrap(), "--unit", "cents", "--competitor", "Sporthaus"])
        .await;
    assert_eq!(rival(&daemon, "GRAT-43").await["value"], "189.00");
}

#[tokio::test]
async fn a_file_with_more_prices_than_the_queue_holds_is_imported_whole() {
    let daemon = Daemon::start(&[("limits.queue_length", "4")]).await;
    let rows: String = (0..12).map(|number| format!("GRAT,Shop {number},218\n")).collect();
    daemon.command(&["import", "prices", file(format!("sku,competitor,price\n{rows}")).to_str().unwrap()]).await;
    assert_eq!(daemon.get("/v1/beliefs/GRAT-43").await["competitors"].as_object().unwrap().len(), 12);
}

#[tokio::test]
async fn a_url_is_polled_and_its_failure_shows_in_the_health_without_its_key() {
    let service = Peer::start(503, "");
    let url = format!("{}/export.csv?key=very-secret", service.url);
    let daemon = Daemon::start(&[("prices.url", &url), ("prices.every", "200ms")]).await;
    daemon.logged("prices.url: cannot fetch the price file").await;
    for price in ["189.00", "199.00"] {
        service.answer_with(200, &PRICES.replace("189.00", price));
        eventually("it is believed", async || (rival(&daemon, "GRAT-43").await["value"] == price).then_some(())).await;
    }
    eventually("the trouble is over", async || (daemon.get("/healthz").await["status"] == "ok").then_some(())).await;
    assert_eq!(daemon.get("/v1/actions").await["actions"][0]["via"], "schedule");
    assert!(!daemon.log().contains("very-secret"));
}

#[tokio::test]
async fn an_offer_that_is_now_sold_out_ends_its_discount_and_the_report_names_each_column() {
    let daemon = Daemon::start(&[("prices.rates", "{ EUR = 0.9 }")]).await;
    let import = async |rows: &str, more: &[&str]| {
        let prices = file(format!("sku,competitor,price,Regal,note\n{rows}"));
        daemon.command(&[&["import", "prices", prices.to_str().unwrap()], more].concat()).await
    };
    assert_holds(&import("GRAT,Sporthaus,210 EUR,ja,", &[]).await, &["price (price), Regal (ignored)", "189.00"]);
    let id = daemon.only_discount("active").await;
    let printed = import("GRAT,Sporthaus,,nein,", &["--column", "Regal=availability"]).await;
    assert_holds(&printed, &["Regal (availability), note (ignored)", "Offers that are sold out: 1."]);
    assert_eq!(rival(&daemon, "GRAT-43").await, Value::Null);
    assert_holds(&daemon.command(&["why", &id]).await, &["Sporthaus cannot deliver", "can no longer deliver"]);
}

#[tokio::test]
async fn the_import_page_keeps_its_report_and_a_large_file_and_speaks_german() {
    let (daemon, browser) = (Daemon::start(&[PROPOSE]).await, Browser::start().await);
    let padding = "x".repeat(1 << 20);
    let prices =
        file(format!("sku,shop,price,Regal,note\nGRAT,a,189,ja,{padding}\nKAMM,a,190,nein,\nTOBEL,a,18900,ja,"));
    browser.log_in(&daemon).await;
    browser.press("Deutsch").await;
    browser.press("Import").await;
    browser.type_into("[type=file]", prices.to_str().unwrap()).await;
    browser.press("Zuerst prüfen").await;
    let checked = browser.read().await;
    assert!(checked.contains("Zeile 4: Der Preis \"18900\" liegt weit über") && !checked.contains("--"), "{checked}");
    browser.find(Locator::Css("select[name='3']")).await.unwrap().select_by_value("availability").await.unwrap();
    browser.press("Mit diesen Spalten").await;
    assert_holds(&browser.read().await, &["Zeile 3: \"a\" kann nicht liefern"]);
    browser.inspect("import-columns").await;
    browser.press("Diese Preise").await;
    let imported = browser.read().await;
    browser.refresh().await.unwrap();
    assert_eq!(browser.read().await, imported);
    browser.back().await.unwrap();
    assert_holds(&browser.read().await, &["Zeile 3"]);
    let actions = daemon.get("/v1/actions").await.to_string();
    assert_eq!((actions.matches("import_prices").count(), daemon.discounts("proposed").await.len()), (1, 1));
}
