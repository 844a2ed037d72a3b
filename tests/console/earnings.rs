//! What conversations lead to, and that each order counts once.

use serde_json::{Value, json};

use crate::TRAIL_SHOES;
use crate::daemon::{Daemon, event, eventually};
use crate::harness::{Visitor, assert_holds};

fn order(customer: &str, lines: &[(&str, u32)]) -> Value {
    let lines: Value = lines.iter().map(|(sku, quantity)| json!({"sku": sku, "quantity": quantity})).collect();
    event("order.placed", "10001", json!({"customer": customer, "lines": lines}))
}

async fn figures(daemon: &Daemon) -> Value {
    let kpi = daemon.get("/v1/kpi").await;
    let names = ["conversations", "assisted_carts", "assisted_orders", "assisted_revenue", "achieved", "abandoned"];
    names.map(|name| kpi[name].clone()).into()
}

#[tokio::test]
async fn one_order_counts_once_however_often_its_customer_has_chatted() {
    let daemon = Daemon::start(&[]).await;
    for text in [TRAIL_SHOES, TRAIL_SHOES, TRAIL_SHOES, "Leg die Nachtsteig 400 in den Warenkorb"] {
        daemon.say(&daemon.open_session(Some("anna")).await, text).await;
    }
    daemon.open_session(Some("anna")).await;
    let placed = order("anna", &[("GRAT-43", 2), ("LUX400", 1), ("TAG22", 1)]);
    daemon.observe(json!([placed, placed, order("ben", &[("GRAT-43", 1)])])).await;
    assert_eq!(figures(&daemon).await, json!([4, 2, 1, "497.00", 2, 0]), "shoes and lamp, and not the backpack");
    daemon.observe(order("anna", &[("GRAT-43", 1)])).await;
    assert_eq!(figures(&daemon).await[2], 1, "a second order needs a second showing");
    let overview = Visitor::logged_in(&daemon).await.text("/console").await;
    assert_holds(&overview, &["Conversations", "Led to a cart", "Assisted orders", "CHF 497.00", "not proof of cause"]);
    assert_holds(&daemon.command(&["kpi"]).await, &["Assisted revenue CHF 497.00"]);
}

#[tokio::test]
async fn an_order_after_the_purchase_has_expired_is_still_assisted() {
    let daemon = Daemon::start(&[("chat.purchase_deadline", "50ms")]).await;
    daemon.say(&daemon.open_session(Some("anna")).await, TRAIL_SHOES).await;
    eventually("it has expired", async || (daemon.get("/v1/kpi").await["expired"] == 1).then_some(())).await;
    daemon.observe(order("anna", &[("KAMM-42", 1)])).await;
    assert_eq!(figures(&daemon).await, json!([1, 1, 1, "229.00", 0, 0]));
}
