//! Who may call what, and what a wrong call gets.

use reqwest::Method;
use serde_json::{Value, json};

use crate::TRAIL_SHOES;
use crate::daemon::{ADMIN_TOKEN, Daemon, Session, answer, succeed};

#[tokio::test]
async fn a_session_opens_only_with_its_own_token() {
    let daemon = Daemon::start(&[]).await;
    let (hers, his) = (daemon.open_session(None).await, daemon.open_session(None).await);
    assert!(hers.token.len() >= 64 && hers.token != his.token);
    daemon.say(&hers, TRAIL_SHOES).await;
    for route in ["messages", "resume", "views"] {
        for (id, token) in [(&*hers.id, &*his.token), (&hers.id, ADMIN_TOKEN), (&hers.id, ""), ("%7Bx%7D", &hers.token)]
        {
            let request = daemon.request(Method::POST, &format!("/v1/sessions/{id}/{route}")).bearer_auth(token);
            let body = json!({"id": "m", "text": "Ich nehme den ersten.", "subject": "GRAT"});
            assert_eq!(answer(request.json(&body)).await.0, 401, "{route} {id} {token}");
        }
    }
    for path in [format!("/v1/intentions?session={}", hers.id), format!("/v1/sessions/{}", hers.id)] {
        assert_eq!(answer(daemon.request(Method::GET, &path).bearer_auth(&hers.token)).await.0, 401);
    }
    let resumed =
        succeed(daemon.request(Method::POST, &format!("/v1/sessions/{}/resume", hers.id)).bearer_auth(&hers.token))
            .await;
    assert_eq!((resumed["transcript"].as_array().unwrap().len(), &resumed["cart"]), (1, &json!([])));
}

#[tokio::test]
async fn only_the_operator_may_name_a_customer() {
    let daemon = Daemon::start(&[]).await;
    let open = |body: Value| daemon.request(Method::POST, "/v1/sessions").json(&body);
    assert_eq!(answer(open(json!({"customer": "c-1"}))).await.0, 403);
    assert_eq!(answer(open(json!({"customer": "c-1"})).bearer_auth("wrong")).await.0, 403);
    assert_eq!(answer(open(json!({"customer": "c-1"})).bearer_auth(ADMIN_TOKEN)).await.0, 201);
    assert_eq!(answer(open(json!({"locale": "en"}))).await.0, 201);
}

#[tokio::test]
async fn without_an_admin_token_the_operator_routes_are_closed() {
    let daemon = Daemon::start(&[("http.admin_token", "")]).await;
    for token in ["", " ", ADMIN_TOKEN] {
        assert_eq!(answer(daemon.request(Method::GET, "/v1/kpi").bearer_auth(token)).await.0, 401);
        assert_eq!(answer(daemon.request(Method::POST, "/v1/percepts").bearer_auth(token).body("[]")).await.0, 401);
    }
}

pub async fn with_one_pair_in_the_cart(daemon: &Daemon) -> Session {
    let session = daemon.open_session(None).await;
    daemon.say(&session, "Ich suche Trailschuhe in Grösse 42.").await;
    assert_eq!(daemon.say(&session, "Ich nehme den Kammflug.").await["cart"][0]["quantity"], 1);
    session
}

#[tokio::test]
async fn simultaneous_messages_of_one_session_each_act_once() {
    let daemon = Daemon::start(&[]).await;
    let session = with_one_pair_in_the_cart(&daemon).await;
    let sent = (0..12).map(|n| {
        succeed(daemon.message(&session, &json!({"id": (n / 2).to_string(), "text": "Noch ein Paar davon."})))
    });
    let replies = futures_util::future::join_all(sent).await;
    assert!(replies.chunks(2).all(|same_id| same_id[0] == same_id[1]));
    let mut quantities: Vec<_> =
        replies.iter().step_by(2).map(|reply| reply["cart"][0]["quantity"].as_u64().unwrap()).collect();
    quantities.sort();
    assert_eq!(quantities, [2, 3, 4, 5, 6, 7]);
}

#[tokio::test]
async fn every_refusal_is_a_problem_detail_that_names_its_cause() {
    let daemon = Daemon::start(&[]).await;
    let session = daemon.open_session(None).await;
    let get = |path| daemon.as_operator(Method::GET, path);
    let refusals = [
        (get("/nowhere"), 404, "no such route"),
        (get("/v1/percepts"), 405, "another method"),
        (get("/v1/beliefs/NONE"), 404, "no such SKU"),
        (get("/v1/beliefs/GRAT-43?at=noon"), 400, "RFC 3339"),
        (get("/v1/intentions?level=cosmic"), 400, "cosmic"),
        (get("/v1/search?limit=3"), 400, "`q`"),
        (daemon.message(&session, &json!({"id": "m"})), 400, "`text`"),
        (daemon.message(&session, &json!({"id": "m", "text": 7})), 400, "text: invalid type"),
        (daemon.message(&session, &json!({"id": "", "text": "Hallo"})), 400, "`id`"),
        (daemon.message(&session, &json!(["m", "Hallo"])), 400, "JSON object"),
        (daemon.message(&session, &json!({})).body(b"{\"text\": \"\xff\"}".to_vec()), 400, "unicode"),
        (daemon.request(Method::POST, "/v1/sessions").json(&json!({"locale": "<b>"})), 400, "`locale`"),
    ];
    for (request, status, cause) in refusals {
        let response = request.send().await.unwrap();
        assert_eq!(response.headers()["content-type"], "application/problem+json");
        let (found, problem) = (response.status().as_u16(), response.json::<Value>().await.unwrap());
        assert_eq!((found, &problem["status"]), (status, &json!(status)), "{problem}");
        assert!(problem["detail"].as_str().unwrap().contains(cause), "{problem}");
    }
}

#[tokio::test]
async fn only_allowed_origins_may_call_the_shopper_routes() {
    let daemon = Daemon::start(&[("http.allowed_origins", "https://shop.example/")]).await;
    for (origin, status) in
        [("https://shop.example", 201), (&daemon.url, 201), ("https://shop.example.net", 403), ("null", 403)]
    {
        let response = daemon.request(Method::POST, "/v1/sessions").header("origin", origin).send().await.unwrap();
        let allowed = response.headers().get("access-control-allow-origin");
        assert_eq!((response.status().as_u16(), allowed.is_some()), (status, status == 201), "{origin}");
    }
    daemon.logged(r#"refused a page of the origin "https://shop.example.net""#).await;
    let preflight = daemon.request(Method::OPTIONS, "/v1/sessions/x/messages").header("origin", "https://shop.example");
    let preflight = preflight.header("access-control-request-method", "POST");
    assert_eq!(answer(preflight.header("access-control-request-headers", "authorization, content-type")).await.0, 200);
    let refused = daemon.request(Method::POST, "/v1/sessions/x/messages").header("origin", "https://shop.example");
    let refused = refused.send().await.unwrap();
    assert_eq!((refused.status().as_u16(), refused.headers().contains_key("access-control-allow-origin")), (401, true));
}

#[tokio::test]
async fn a_search_without_a_locale_is_in_the_catalogues_language() {
    let daemon = Daemon::start(&[]).await;
    for (budget, is_found) in [(1300, true), (300, false)] {
        let found = daemon.get(&format!("/v1/search?q=Zelt+bis+{budget}+Franken")).await;
        assert_eq!(found["products"][0]["id"] == "ZELT", is_found, "{found}");
    }
}
