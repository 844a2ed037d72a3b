//! Failed turns, and the answers and synonyms that are taught for them.

use serde_json::{Value, json};

use crate::daemon::{Daemon, eventually};
use crate::harness::{Visitor, assert_holds, file};
use crate::redis_server::Redis;

async fn ask(daemon: &Daemon, text: &str) -> Value {
    daemon.say(&daemon.open_session(None).await, text).await
}

async fn teach(visitor: &Visitor, fields: &[(&str, &str)]) -> String {
    visitor.submit("/console/teach", &[fields, &[("language", "de")]].concat()).await.text().await.unwrap()
}

#[tokio::test]
async fn every_kind_of_failure_is_listed_by_frequency() {
    let daemon = Daemon::start(&[]).await;
    let failing = [
        "Habt ihr Steigeisen?",
        "steigeisen",
        "Wie lange ist die Garantie?",
        "Gibt es Garantie?",
        "Garantie?",
        "qwrtz plomp",
    ];
    for text in failing.into_iter().chain(["Stirnlampen", "Hallo", "Danke"]) {
        ask(&daemon, text).await;
    }
    let misses = daemon.get("/v1/misses").await["misses"].take();
    assert_eq!(
        json!(misses.as_array().unwrap().iter().rev().map(|it| &it["message"]).collect::<Vec<_>>()),
        json!(failing)
    );
    let page = Visitor::logged_in(&daemon).await.text("/console/misses").await;
    assert_holds(&page, &["Warranty", "no answer", ">3<", "steigeisen", ">2<", "qwrtz plomp", ">1<"]);
}

#[tokio::test]
async fn what_is_taught_holds_on_every_replica_and_as_files() {
    let (redis, faq) = (Redis::start(), file("[hours]\nanswer.de = 'Von 8 bis 17 Uhr.'"));
    let settings = [
        ("store.url", redis.url.as_str()),
        ("shop.faq", faq.to_str().unwrap()),
        ("search.synonyms", "[['Funzel', 'Stirnlampe']]"),
    ];
    let (daemon, other) = (Daemon::start(&settings).await, Daemon::start(&settings).await);
    let visitor = Visitor::logged_in(&daemon).await;
    let synonym =
        [("save", "synonym"), ("word", "Chnuschti"), ("meaning", "Zelt"), ("message", "Habt ihr ein Chnuschti?")];
    assert_holds(&teach(&visitor, &synonym).await, &["Saved.", "Das habe ich gefunden"]);
    teach(&visitor, &[("save", "answer"), ("topic", "warranty"), ("answer", "Zwei \"volle\" Jahre.")]).await;
    teach(&visitor, &[("save", "answer"), ("keywords", "Gravur, gravieren"), ("answer", "Wir gravieren gratis.")])
        .await;
    assert_eq!(daemon.get("/v1/kpi").await["conversations"], 0, "a try counts for nothing");

    let (faq, synonyms) = (file(visitor.text("/console/faq.toml").await), visitor.text("/console/synonyms.toml").await);
    let synonyms = toml::from_str::<toml::Value>(&synonyms).unwrap()["search"]["synonyms"].to_string();
    let fresh = Daemon::start(&[("shop.faq", faq.to_str().unwrap()), ("search.synonyms", &synonyms)]).await;
    let answers = [
        ("Könnt ihr das gravieren?", "gratis"),
        ("Gibt es Garantie?", "\"volle\""),
        ("Öffnungszeiten?", "8 bis 17"),
        ("Chnuschti", "gefunden:"),
        ("Funzel", "gefunden:"),
    ];
    for (replica, (question, words)) in itertools::iproduct!([&other, &fresh], answers) {
        eventually(question, async || {
            ask(replica, question).await["text"].as_str().unwrap().contains(words).then_some(())
        })
        .await;
    }
    visitor.submit("/console/unteach", &[("synonyms", "Chnuschti, Zelt")]).await;
    eventually("it is gone", async || (ask(&other, "Chnuschti").await["products"] == json!([])).then_some(())).await;
}

#[tokio::test]
async fn a_faulty_lesson_is_refused_with_its_text_kept_and_a_risky_one_is_flagged() {
    let daemon = Daemon::start(&[]).await;
    let visitor = Visitor::logged_in(&daemon).await;
    let keywordless = teach(&visitor, &[("save", "answer"), ("keywords", " , ?"), ("answer", "Mein Text")]).await;
    assert_holds(&keywordless, &["choose a topic or give a keyword", "Mein Text</textarea>", "Nothing yet"]);
    assert_holds(
        &teach(&visitor, &[("save", "synonym"), ("word", "Zelt"), ("meaning", "zelt")]).await,
        &["two different words"],
    );
    assert_holds(
        &teach(&visitor, &[("save", "answer"), ("keywords", "Zelt"), ("answer", "Ja")]).await,
        &["also finds products"],
    );
}
