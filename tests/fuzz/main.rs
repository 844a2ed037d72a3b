//! Mutated input for faden's own parsers, and through them for τ, δ and ρ. Nothing may panic or become a 5xx.
//! `scripts/fuzz` runs more of it.

#[path = "../support/daemon.rs"]
mod daemon;
mod mutate;

use std::sync::Arc;

use chrono::Utc;
use faden::import::{catalog, prices};
use faden_actors::queue::event::{Body, Event};
use faden_bdi::belief::shop::ShopBeliefs;
use faden_bdi::percept::{Percept, ShopEvent};
use faden_bdi::policy::{Mode, Policy};
use faden_bdi::reconsider::strategy::Strategy;
use faden_bdi::step::shop::Step;
use reqwest::Method;
use serde_json::json;

use self::daemon::{Daemon, answer, competitor, event, stock};
use self::mutate::inputs;

const PRODUCT_FILES: [&str; 3] = [
    "id,item_group_id,title,product_type,size,price,cost_of_goods_sold,quantity,gtin\n\
     A-1,A,Schuh,Schuhe > Trail,42,219.00 CHF,120.00 CHF,12,7610000000011\n\
     A-2,A,Schuh,Schuhe > Trail,43,219.00 CHF,120.00 CHF,4,7610000000028\n\
     B-1,B,Stiefel,Schuhe > Trail,43,229.00 CHF,100.00 CHF,20,\n",
    "Sortiment Herbst\r\n\r\nID;Title;Price;Sale Price;sale_price_effective_date;availability;description\r\n\
     A;\"Zelt; gross\";1'249.50;999,00;2026-01-01T00:00+0100/2036-01-01T00:00+0100;in_stock;<p>Leicht &amp; dicht</p>\r\n",
    "id\ttitle\tprice\tproduct_detail\tlink\nA\tPfanne 28 cm\t49.90 EUR\tMass:Durchmesser:28 cm\thttps://shop.example/a\n",
];
const PRICE_FILES: [&str; 3] = [
    "sku,competitor,price,currency,observed_at\nA-1,rival,189.00,CHF,2026-12-01T08:00:00Z\nB,other,199,CHF,\n",
    "Preise KW 50\r\nEAN;Anbieter;Preis;Datum\r\n7610000000011;rival;1.189,00;01.12.2026 08:00\r\n7,61E+12;b;CHF 189.–;46357\r\n",
    "id\tcompetitor\tprice\tdate\nA\trival\t153.00 CHF\t12/13/2026 8:00 AM\nA-2\trival\t200\t1 Dec 2026\n",
];
const MESSAGES: [&str; 14] = [
    "trailschuhe gr 43 max 210.-",
    "Ich suche Wanderschuhe, Grösse 42, zwischen 150 und 250 Franken, aber nicht wasserdicht",
    "Ich nehme 2 Paar vom zweiten und dazu 3x die Socken in 43.",
    "Leg den Gratläufer 2026 in Grösse 44 in den Warenkorb",
    "nein, doch lieber in 44",
    "Mach 3 daraus, und nimm die Stirnlampe wieder raus",
    "Was kostet der billigste? Gibt es den auch in 41?",
    "Vergleiche den 1. mit dem letzten",
    "Hast du etwas Günstigeres, rund 20 % weniger?",
    "I need trail running shoes in size 43, around 220 francs.",
    "add two of the first one, then show my cart",
    "undo that",
    "2000000000015 GRAT-43 160x210 0,5 l",
    "ja",
];

/// The shop's level of the core.
#[derive(Clone, Default)]
struct Core {
    beliefs: ShopBeliefs,
    strategy: Strategy,
    policy: Arc<Policy>,
}

impl Core {
    fn of(product_file: &[u8]) -> anyhow::Result<Self> {
        let mut core = Self::default();
        Arc::make_mut(&mut core.policy).strategy.mode = Mode::Auto;
        let defaults = catalog::Defaults { currency: "CHF".parse().unwrap(), vat_percent: 8.into() };
        for sheet in catalog::parse(product_file, &defaults)?.sheets {
            core.perceive(Percept::new("catalog", Utc::now(), ShopEvent::listed(sheet)));
        }
        Ok(core)
    }

    fn perceive(&mut self, percept: Percept<ShopEvent>) {
        Step { percept: &percept, policy: &self.policy, now: Utc::now() }.run(1, &mut self.beliefs, &mut self.strategy);
        let variants = self.beliefs.products().flat_map(|product| product.variants());
        assert!(variants.filter_map(|variant| variant.price()).all(|price| price.value().amount > 0.into()));
    }

    /// Returns whether the event was well-formed.
    fn receive(&mut self, event: &[u8]) -> bool {
        let Ok(Event { source, time, body, .. }) = Event::parse(event) else { return false };
        if let Body::Shop(event) = body {
            self.perceive(Percept::new(source, time.unwrap_or_else(Utc::now), event));
        }
        true
    }
}

fn events() -> Vec<String> {
    let price = event("price.observed", "A", json!({"amount": 199.5, "currency": "CHF"}));
    let order = event("order.placed", "1", json!({"customer": "c", "lines": [{"sku": "A-1", "quantity": 2}]}));
    let envelope = json!({"body": stock("A-2", 9).to_string(), "headers": {}}).to_string();
    let bare = [price, order, stock("A-1", 3), competitor("A", "153.00"), competitor("B-1", "189.00")];
    bare.iter().map(ToString::to_string).chain([format!("s:{}:\"{envelope}\";", envelope.len()), envelope]).collect()
}

#[track_caller]
fn assert_some_pass(outcomes: impl Iterator<Item = bool>) {
    let (passed, all) = outcomes.fold((0, 0), |(passed, all), has_passed| (passed + usize::from(has_passed), all + 1));
    assert!(all / 10 < passed && passed < all, "{passed} of {all} inputs were taken, so they prove little");
}

#[test]
fn queue_events() {
    let mut core = Core::of(PRODUCT_FILES[0].as_bytes()).unwrap();
    assert_some_pass(inputs(events(), 10_000).map(|input| core.receive(&input.0)));
}

#[test]
fn product_files() {
    let undercut = competitor("A", "153.00").to_string();
    let is_taken = |file: &[u8]| Core::of(file).is_ok_and(|mut core| core.receive(undercut.as_bytes()));
    assert_some_pass(inputs(PRODUCT_FILES, 2000).map(|input| is_taken(&input.0)));
}

#[test]
fn competitor_price_files() {
    let shop = Core::of(PRODUCT_FILES[0].as_bytes()).unwrap();
    assert_some_pass(inputs(PRICE_FILES, 2000).map(|input| {
        let mut core = shop.clone();
        let (beliefs, policy, rates) =
            (&shop.beliefs, &shop.policy.beliefs, &[("EUR".parse().unwrap(), 2.into())].into());
        let context = prices::Context { beliefs, policy, rates, now: Utc::now(), page: None };
        let import = prices::parse(&input.0, &Default::default(), &context);
        import.map(|import| assert!(import.events().all(|event| core.receive(event.to_string().as_bytes())))).is_ok()
    }));
}

#[tokio::test]
async fn shoppers_messages() {
    let daemon = Daemon::start(&[]).await;
    let mut session = daemon.open_session(None).await;
    for (turn, input) in inputs(MESSAGES, 400).enumerate() {
        if turn % 20 == 19 {
            let opening = json!({"locale": if turn % 60 == 19 { "en" } else { "de-CH" }});
            session = serde_json::from_value(daemon.post("/v1/sessions", &opening).await).unwrap();
        }
        let text: String = String::from_utf8_lossy(&input.0).chars().take(2000).collect();
        assert_ne!(daemon.say(&session, &text).await["text"], "");
    }
    assert!(!daemon.log().contains("panic"));
}

#[tokio::test]
async fn request_bodies() {
    let daemon = Daemon::start(&[]).await;
    let session = daemon.open_session(None).await;
    let shoppers = json!({"id": "m", "text": "Hallo", "locale": "de-CH", "subject": "GRAT", "shop": {"token": "t"}});
    let samples = events().into_iter().map(|event| format!("[{event}]").replace("\"A", "\"GRAT"));
    for input in inputs(samples.chain([shoppers.to_string()]), 300) {
        let own = |route| daemon.request(Method::POST, &format!("/v1/sessions/{}/{route}", session.id));
        let own = ["messages", "views"].map(|route| own(route).bearer_auth(&session.token));
        let operators = ["/v1/percepts", "/v1/sessions"].map(|path| daemon.as_operator(Method::POST, path));
        for request in own.into_iter().chain(operators) {
            let (status, body) = answer(request.body(input.0.clone())).await;
            assert!(status < 300 || status < 500 && body["detail"].is_string(), "{status}: {body}");
        }
    }
    daemon.observe(stock("GRAT-43", 9)).await;
    assert!(!daemon.log().contains("panic"));
}
