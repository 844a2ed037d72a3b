//! The console in Chromium. With `FADEN_SCREENSHOTS=DIR`, these tests leave a picture of every page.

use chrono::{TimeDelta, Utc};
use fantoccini::Locator;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::daemon::{CATALOG, Daemon, competitor, event, eventually, stock};
use crate::harness::{Peer, Visitor, assert_holds, file};
use crate::redis_server::Redis;
use crate::{PROPOSE, TRAIL_SHOES};

const MARKUP: &str = "<img src=x onerror=\"document.title='run'\"><b>bold</b>";

#[tokio::test]
async fn a_merchant_walks_from_a_price_file_through_the_proposal_and_its_approval_to_why() {
    let (daemon, browser) = (Daemon::start(&[PROPOSE]).await, Browser::start().await);
    daemon.observe(json!([stock("GRAT-43", 4), stock("GRAT-44", 6)])).await;
    let rows =
        "Marktbeobachtung\r\nEAN;Händler;Preis\r\n2000000000053;Bergsport Zürcher;153,00\r\n2E+12;Sporthaus;99,00\r\n";
    let prices = file(encoding_rs::WINDOWS_1252.encode(rows).0);
    browser.log_in(&daemon).await;
    browser.press("Import").await;
    browser.type_into("[type=file]", prices.to_str().unwrap()).await;
    browser.press("Check first").await;
    assert_holds(&browser.read().await, &["Nothing is imported yet", "24 % off Kammflug Pro", "Line 4", "CHF 153.00"]);
    browser.inspect("walk-1-checked").await;
    assert!(daemon.discounts("proposed").await.is_empty());

    browser.press("Import these prices").await;
    browser.press("See the discounts").await;
    let proposal = [
        "24 % off Kammflug Pro",
        "CHF 174.04",
        "was CHF 229.00",
        "Bergsport Zürcher",
        "CHF 153.00",
        "22.4 %",
        "was 41 %",
        "43\n4\n44\n6",
        "No discount on Gratläufer 2026",
    ];
    assert_holds(&browser.read().await, &proposal);
    browser.inspect("walk-2-proposal").await;

    browser.press("Approve").await;
    let story = [
        "Approved, on the figures that you saw.",
        "Bergsport Zürcher offers Gratläufer 2026",
        "unknown → CHF 153.00",
        "avoid a stock-out",
        "defend market share",
        "contradict steering",
        "The merchant approved",
        "Start a promotion of 24 % on Kammflug Pro",
        "The shop confirmed that the promotion runs",
    ];
    assert_holds(&browser.read().await, &story);
    browser.inspect("walk-3-why").await;
    daemon.only_discount("active").await;

    browser.find(Locator::Css("details.confirm summary")).await.unwrap().click().await.unwrap();
    browser.inspect("walk-4-end").await;
    browser.press("End").await;
    assert_holds(&browser.read().await, &["Ended.", "The shop confirmed that the promotion has ended"]);
}

/// A shop in which every page has something to show. Returns the pages by name.
async fn furnish(daemon: &Daemon, redis: &Redis) -> Vec<(&'static str, String)> {
    for back in 1..30 {
        let day = (Utc::now() - TimeDelta::days(back)).date_naive();
        let counts = [
            ("sessions", 400 + back * 7 % 90),
            ("achieved ordered", 95 - back + back * 5 % 11),
            ("expired deadline", 50 + back * 3 % 13),
            ("abandoned changed_mind", 14 + back % 5 + back / 3),
            ("abandoned withdrawn", 8 + back % 3),
            ("abandoned unavailable", 3),
        ];
        redis.run::<()>(("HSET", "faden:kpi", &counts.map(|(name, count)| (format!("{day} {name}"), count))));
    }
    let session = daemon.open_session(Some("10042")).await;
    daemon.observe(event("product.viewed", "MORAENE", json!({"session": session.id}))).await;
    for text in [
        TRAIL_SHOES,
        "Das zweite sieht gut aus.",
        "Ich brauche auch eine Stirnlampe.",
        "Habt ihr Steigeisen?",
        "Meine Jacke ist nach einer Woche gerissen. 079 123 45 67",
    ] {
        daemon.say(&session, text).await;
    }
    let price = |amount: Value| event("price.observed", "GRAT", json!({"amount": amount, "currency": "CHF"}));
    redis.run::<()>(("XADD", "faden:percepts", "*", "event", event("price.guessed", "GRAT", json!({})).to_string()));
    for event in [competitor("GRAT", "216.00"), price(Value::Null), stock("GRAT-43", 9), competitor("GRAT", "189.00")] {
        daemon.observe(event).await;
    }
    let discount = daemon.only_discount("proposed").await;
    daemon.rule(&discount, "approve").await;
    for event in [stock("GRAT-44", 6), price("21.90".into()), stock("GRAT-43", 4), competitor("GRAT", "153.00")] {
        daemon.observe(event).await;
    }
    let purchase = daemon.intentions(&format!("session={}", session.id)).await[0]["id"].take();
    let lists = [
        "proposals",
        "intentions",
        "products",
        "sessions",
        "misses",
        "teach",
        "inbox",
        "import",
        "privacy",
        "activity",
    ];
    let others = [
        ("overview", String::new()),
        ("product", "product?id=GRAT".into()),
        ("session", format!("sessions/{}", session.id)),
        ("why-discount", format!("intentions/{discount}")),
        ("why-purchase", format!("intentions/{}", purchase.as_str().unwrap())),
    ];
    lists.map(|name| (name, name.to_owned())).into_iter().chain(others).collect()
}

#[tokio::test]
async fn every_page_fits_a_desktop_in_english_and_a_phone_in_german() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[PROPOSE, ("store.url", &redis.url)]).await;
    let pages = furnish(&daemon, &redis).await;
    for device in ["desktop", "phone"] {
        let browser = if device == "phone" { Browser::phone().await } else { Browser::start().await };
        browser.goto(&format!("{}/console", daemon.url)).await.unwrap();
        browser.inspect(&format!("{device}-login")).await;
        browser.log_in(&daemon).await;
        if device == "phone" {
            browser.press("Deutsch").await;
        }
        for (name, path) in &pages {
            browser.goto(&format!("{}/console/{path}", daemon.url)).await.unwrap();
            browser.inspect(&format!("{device}-{name}")).await;
            let menu = browser.evaluate("document.querySelector('nav a')?.innerText").await;
            assert_eq!(menu, if device == "phone" { "Übersicht" } else { "Overview" }, "{name}");
        }
    }
}

#[tokio::test]
async fn a_products_chart_has_its_lines_bands_and_marks_and_a_session_its_turns() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[PROPOSE, ("store.url", &redis.url)]).await;
    let pages = furnish(&daemon, &redis).await;
    let visitor = Visitor::logged_in(&daemon).await;
    let page =
        async |name| visitor.text(&format!("/console/{}", pages.iter().find(|page| page.0 == name).unwrap().1)).await;
    let chart =
        ["band proposed", "band active", "rival: 216", "rival: 189", "rival: 153", "Our price: 219", "class=\"mark"];
    let product = page("product").await;
    assert_holds(&product, &chart[2..]);
    for part in [chart[0], chart[1], "band steer", "Rejected: it has no value", "Held for confirmation", "43: 4"] {
        assert_holds(&product, &[part]);
    }
    let turns = [TRAIL_SHOES, "size 43", "empty", "active", "Das zweite", "1 × ", "Stirnlampe", "suspended"];
    assert_holds(&page("session").await, &turns);
    assert_holds(&page("misses").await, &["Habt ihr Steigeisen?"]);
    let session = daemon.open_session(Some("10043")).await;
    for text in ["Ich suche eine Regenjacke", "Ich will mit einem Menschen sprechen"] {
        daemon.say(&session, text).await;
    }
    let noted = async || {
        Some(visitor.text(&format!("/console/sessions/{}", session.id)).await)
            .filter(|it| it.contains("Note for staff"))
    };
    eventually("staff have their note", noted).await;
    for whose in ["10043", &session.id] {
        let found = visitor.text(&format!("/console/sessions?q={whose}")).await;
        assert!(found.contains("10043") && !found.contains("10042"));
    }
    let overview = visitor.text("/console").await;
    assert_holds(&overview, &["Dead letters", "Abandoned", "<path", "the shopper wanted something else", "Summarizer"]);
}

#[tokio::test]
async fn markup_and_formulas_from_shoppers_titles_and_files_stay_text() {
    let title = format!("=SUM(1) {MARKUP} Gratläufer");
    let products = std::fs::read_to_string(CATALOG).unwrap();
    let catalog = file(products.replace("Gratläufer 2026", &format!("\"{}\"", title.replace('"', "\"\""))));
    let daemon = Daemon::start(&[PROPOSE, ("shop.catalog", catalog.to_str().unwrap())]).await;
    let (session, message) =
        (daemon.open_session(Some(MARKUP)).await, format!("@cmd;=1+1 {MARKUP}. Habt ihr Steigeisen?"));
    for text in [&message, TRAIL_SHOES, &format!("Ich will mit einem Menschen sprechen {MARKUP}")] {
        daemon.say(&session, text).await;
    }
    let mut undercut = competitor("GRAT", "189.00");
    undercut["data"]["competitor"] = format!("-{MARKUP}").into();
    daemon.observe(undercut).await;
    let (why, talk) =
        (format!("intentions/{}", daemon.only_discount("proposed").await), format!("sessions/{}", session.id));
    let browser = Browser::start().await;
    browser.log_in(&daemon).await;
    for path in ["proposals", "intentions", &why, "products", "product?id=GRAT", "sessions", &talk, "misses", "inbox"] {
        browser.goto(&format!("{}/console/{path}", daemon.url)).await.unwrap();
        assert_holds(&browser.read().await, &[MARKUP]);
        browser.inspect("markup").await;
    }

    let visitor = Visitor::logged_in(&daemon).await;
    let exports = [("intentions", format!("'{title}")), ("misses", format!("'{}", message.replace(";=", ";'=")))];
    for (name, expected) in exports {
        let text = visitor.text(&format!("/console/{name}.csv")).await;
        let rows: Vec<_> = csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap).collect();
        assert!(rows.iter().flatten().any(|cell| cell == expected), "{text}");
        assert!(rows.iter().flatten().all(|cell| !cell.starts_with(['=', '+', '-', '@'])), "{text}");
    }
}

#[tokio::test]
async fn another_sites_form_does_nothing_in_a_browser_that_is_logged_in() {
    let (daemon, browser) = (Daemon::start(&[]).await, Browser::start().await);
    browser.log_in(&daemon).await;
    // The worst case: a neighbouring site, to which the browser lends the cookie, and which knows the form's token.
    let token = browser.evaluate("document.querySelector('[name=form_token]').value").await;
    let fields = format!("<input name=form_token value={token}><button name=switch value=pause>Win</button>");
    let elsewhere = Peer::start(200, &format!("<form method=post action={}/console/pause>{fields}</form>", daemon.url));
    browser.goto(&elsewhere.url).await.unwrap();
    browser.press("Win").await;
    assert_holds(&browser.read().await, &["another site has sent this form"]);
    browser.inspect("refused").await;
    assert_eq!(daemon.get("/v1/status").await["paused"], false);
}
