//! Many proposals, the terms of each, and the figures that orders put on them.

use chrono::{TimeDelta, Utc};
use fantoccini::Locator;
use fantoccini::actions::{InputSource, MOUSE_BUTTON_LEFT, MouseActions, PointerAction};
use reqwest::Method;
use serde_json::{Value, json};

use crate::PROPOSE;
use crate::browser::Browser;
use crate::daemon::{Daemon, answer, competitor, event, eventually, stock};
use crate::harness::{Visitor, assert_holds, file};
use crate::redis_server::Redis;

/// Lamps at 100, each undercut by a little more than the one before.
async fn with_proposals(count: u32) -> Daemon {
    let rows = (0..count).map(|at| format!("L{at},Lampe {at},Licht > Serie {},100,40,50\n", at % 2));
    let catalog =
        file(format!("id,title,product_type,price,cost_of_goods_sold,quantity\n{}", rows.collect::<String>()));
    let daemon = Daemon::start(&[PROPOSE, ("shop.catalog", catalog.to_str().unwrap())]).await;
    let undercuts = (0..count).map(|at| competitor(&format!("L{at}"), &format!("{:.2}", 89.0 - f64::from(at) / 10.0)));
    daemon.observe(undercuts.collect()).await;
    daemon
}

/// Six weeks of orders, of which KAMM has most.
fn past_orders() -> Value {
    let order = |day: i64| {
        let lines = json!([{"sku": "KAMM-43", "quantity": 3}, {"sku": "LUX400", "quantity": 1}]);
        let mut order = event("order.placed", "1", json!({"lines": lines}));
        order["time"] = json!(Utc::now() - TimeDelta::days(day));
        order
    };
    (30..72).map(order).collect()
}

#[tokio::test]
async fn an_approval_holds_only_for_the_terms_that_were_seen() {
    let daemon = Daemon::start(&[PROPOSE]).await;
    daemon.observe(competitor("GRAT", "189.00")).await;
    let (id, visitor) = (daemon.only_discount("proposed").await, Visitor::logged_in(&daemon).await);
    let terms =
        async || daemon.intentions("level=strategy").await.iter().find(|it| it["id"] == id).unwrap()["terms"].clone();
    let approve = |terms: &Value| {
        daemon.as_operator(Method::POST, &format!("/v1/intentions/{id}/approve")).json(&json!({"terms": terms}))
    };
    let seen = terms().await;
    daemon.observe(event("price.observed", "GRAT", json!({"amount": "215.00", "currency": "CHF"}))).await;
    let (status, problem) = answer(approve(&seen)).await;
    assert!(status == 409 && problem["detail"].as_str().unwrap().contains("figures have changed"), "{problem}");

    let named = format!("{id}:{}", seen.as_str().unwrap());
    let refused = visitor.submit("/console/proposals", &[("approve", &named)]).await;
    let page = visitor.text(refused.headers()["location"].to_str().unwrap()).await;
    assert_holds(&page, &["under our CHF 215.00", "CHF 184.90", "Not started: 14", "Gratläufer 2026"]);
    assert!(!daemon.try_command(&["approve", &named]).await.has_succeeded);
    assert_eq!(answer(approve(&terms().await)).await.1["status"], "active");
}

#[tokio::test]
async fn many_are_searched_sorted_and_decided_together_on_the_command_line() {
    let daemon = with_proposals(150).await;
    let listed = daemon.json_of(&["proposals", "--sort", "undercut"]).await["proposals"].take();
    assert_eq!((listed.as_array().unwrap().len(), &listed[0]["product"]), (150, &json!("L149")));
    assert_holds(
        &daemon.command(&["proposals", "--search", "lampe 149"]).await,
        &["Lampe 149 26 % 74.00 41.6 % rival 74.10"],
    );
    let chosen = daemon.command(&["proposals", "--search", "lampe 14", "--ids"]).await;
    daemon.observe(stock("L140", 49)).await;
    let printed =
        daemon.try_command(&[&["approve"][..], &chosen.split_whitespace().collect::<Vec<_>>()].concat()).await;
    assert!(!printed.has_succeeded && printed.err.contains("1 of 12 were not decided"), "{}", printed.err);
    assert_eq!(daemon.discounts("active").await.len(), 11);
}

#[tokio::test]
async fn a_double_click_decides_one_and_the_list_stays_where_it_was() {
    let (daemon, browser) = (with_proposals(70).await, Browser::start().await);
    browser.log_in(&daemon).await;
    browser.press("Proposals").await;
    browser.inspect("proposals-many").await;
    let button = browser.find(Locator::Css("article:nth-of-type(30) [name=approve]")).await.unwrap();
    browser.evaluate("document.querySelector('article:nth-of-type(30)').scrollIntoView({block: 'center'})").await;
    let (place, button_at) = (
        browser.evaluate("scrollY").await,
        PointerAction::MoveToElement { element: button, duration: None, x: 0.0, y: 0.0 },
    );
    let click = |mouse: MouseActions| {
        mouse
            .then(PointerAction::Down { button: MOUSE_BUTTON_LEFT })
            .then(PointerAction::Up { button: MOUSE_BUTTON_LEFT })
    };
    let first = click(MouseActions::new("mouse".into()).then(button_at));
    browser.perform_actions(click(first.pause(std::time::Duration::from_millis(250)))).await.unwrap();
    browser.wait().for_element(Locator::Css(".notices")).await.unwrap();
    let is_ready = async || (browser.evaluate("document.getAnimations().length").await == 0).then_some(());
    eventually("the buttons are ready", is_ready).await;
    assert_holds(&browser.read().await, &["Approved: 15 % off Lampe 40."]);
    assert_eq!((daemon.discounts("active").await.len(), browser.evaluate("scrollY").await), (1, place));
    browser.snap("proposals-decided").await;

    browser.evaluate("scrollTo(0, document.body.scrollHeight)").await;
    browser.press("Next").await;
    browser.find(Locator::Css("#all")).await.unwrap().click().await.unwrap();
    browser.press("Reject the ticked").await;
    assert_eq!((daemon.discounts("proposed").await.len(), daemon.discounts("abandoned").await.len()), (50, 19));
}

#[tokio::test]
async fn orders_put_a_figure_on_a_proposal_on_its_absence_and_on_its_outcome_and_all_of_it_replays() {
    let redis = Redis::start();
    let settings = [PROPOSE, ("store.url", redis.url.as_str())];
    let daemon = Daemon::start(&settings).await;
    daemon.observe(past_orders()).await;
    let sizes = (40..47).map(|size| stock(&format!("KAMM-{size}"), 500));
    daemon.observe(sizes.chain([competitor("KAMM", "206.00"), competitor("LUX900", "120.00")]).collect()).await;
    let (id, listed) = (daemon.only_discount("proposed").await, daemon.get("/v1/proposals").await);
    let why_not = ["rival offered Nachtsteig 900", "not expected to pay", "expected gain is −CHF", "168 units sold"];
    assert_holds(&daemon.command(&["why", "LUX900"]).await, &why_not);
    assert_holds(&daemon.command(&["why", "GRAT-43"]).await, &["no competitor is known to be cheaper"]);
    daemon.stop().await;

    let (daemon, browser) = (Daemon::start(&settings).await, Browser::start().await);
    assert_eq!(daemon.get("/v1/proposals").await["proposals"][0]["forecast"], listed["proposals"][0]["forecast"]);
    browser.log_in(&daemon).await;
    browser.press("Proposals").await;
    assert_holds(
        &browser.read().await,
        &["Kammflug Pro", "Expected gain", "probably", "usually sells", "168 units sold"],
    );
    browser.inspect("proposals-forecast").await;
    browser.press("Approve").await;
    eventually("it runs", async || {
        daemon.get(&format!("/v1/intentions/{id}/why")).await.to_string().contains("promotion runs").then_some(())
    })
    .await;
    daemon.observe(event("order.placed", "2", json!({"lines": [{"sku": "KAMM-42", "quantity": 2}]}))).await;
    daemon.rule(&id, "end").await;
    assert_holds(&daemon.command(&["why", &id]).await, &["Units sold: 2, where 0.0 were expected", "that makes +CHF"]);
    browser.press("Overview").await;
    assert_holds(&browser.read().await, &["What the discounts earned", "Campaigns ended\n1", "Units sold\n2"]);
    browser.inspect("overview-campaigns").await;
    let replayed = crate::daemon::faden(&settings).args(["replay", "--as-recorded"]).output().unwrap();
    assert!(replayed.status.success(), "{}", String::from_utf8_lossy(&replayed.stdout));
}

#[tokio::test]
async fn products_are_found_as_in_the_chat_and_a_chart_says_what_it_leaves_out() {
    let daemon = Daemon::start(&[]).await;
    let offer = |at: u32| {
        event(
            "competitor_price.observed",
            "LUX400",
            json!({"competitor": format!("shop {at}"), "amount": "59.00", "currency": "CHF"}),
        )
    };
    daemon.observe((0..10).map(offer).collect()).await;
    let visitor = Visitor::logged_in(&daemon).await;
    for (query, title) in [("gratlaeufer", "Gratläufer"), ("stirnlmape", "Nachtsteig"), ("LUX4", "Nachtsteig 400")] {
        assert_holds(&visitor.text(&format!("/console/products?q={query}")).await, &[title]);
    }
    assert_holds(&visitor.text("/console/product?id=LUX400").await, &["Lines left out of this chart: 3."]);
}
