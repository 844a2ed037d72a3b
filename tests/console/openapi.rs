//! The OpenAPI document and `docs/api.md`, held to the routes and their answers.

use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::{Value, json};

use crate::daemon::{ADMIN_TOKEN, Daemon, competitor, succeed};
use crate::guards::{operator_routes, routes_in};
use crate::redis_server::Redis;
use crate::{PROPOSE, TRAIL_SHOES};

#[tokio::test]
async fn the_document_and_the_reference_name_every_route() {
    let daemon = Daemon::start(&[]).await;
    let document = succeed(daemon.request(Method::GET, "/openapi.json")).await;
    let named = |(method, path): (Method, String)| format!("{method} {path}");
    let guarded: BTreeSet<_> = operator_routes().into_iter().map(named).collect();
    let mut routes = guarded.clone();
    routes.extend(routes_in(include_str!("../../src/web/api/shopper.rs")).into_iter().map(named));
    routes.extend(["GET /healthz", "GET /readyz"].map(String::from));
    let (mut documented, mut ids) = (BTreeSet::new(), BTreeSet::new());
    for (path, operations) in document["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let route = format!("{} {path}", method.to_uppercase());
            assert_eq!(operation["security"] == json!([{"admin_token": []}]), guarded.contains(&route), "{route}");
            assert!(include_str!("../../docs/api.md").contains(&format!("`{route}`")), "{route} is not in docs/api.md");
            assert!(ids.insert(operation["operationId"].to_string()), "{route} repeats an operation's id");
            documented.insert(route);
        }
    }
    assert_eq!(documented, routes);
}

/// A schema and all that it is made of, for this value.
fn parts<'a>(schema: &'a Value, value: &Value, document: &'a Value) -> Vec<&'a Value> {
    let named = schema["$ref"].as_str().map(|name| document.pointer(&name[1..]).expect(name));
    let inner = ["allOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    let inner = named.into_iter().chain(inner).filter(|inner| inner["type"] != "null");
    let is_its_variant = |it: &&Value| it.pointer("/properties/type/enum/0").is_none_or(|tag| *tag == value["type"]);
    [schema].into_iter().chain(inner.filter(is_its_variant).flat_map(|it| parts(it, value, document))).collect()
}

/// Stricter than JSON Schema: where a schema lists fields, a value may have no others.
fn check(value: &Value, schema: &Value, document: &Value, place: &str) {
    if value.is_null() && schema.to_string().contains("\"null\"") {
        return;
    }
    let parts = parts(schema, value, document);
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    for part in &parts {
        assert!(part["type"].is_null() || part["type"].to_string().contains(kind), "{place} is {kind}");
        for name in part["required"].as_array().into_iter().flatten() {
            assert!(value.get(name.as_str().unwrap()).is_some(), "{place} lacks {name}");
        }
        for item in value.as_array().into_iter().flatten() {
            check(item, &part["items"], document, &format!("{place}[]"));
        }
    }
    let listed: Vec<_> = parts.iter().filter_map(|part| part["properties"].as_object()).flatten().collect();
    for (name, field) in value.as_object().into_iter().flatten().filter(|_| !listed.is_empty()) {
        let (_, schema) = listed.iter().find(|(known, _)| *known == name).unwrap_or_else(|| panic!("{place}.{name}"));
        check(field, schema, document, &format!("{place}.{name}"));
    }
}

#[tokio::test]
async fn every_answer_has_the_form_that_the_document_gives() {
    let redis = Redis::start();
    let daemon = Daemon::start(&[PROPOSE, ("store.url", &redis.url)]).await;
    let (document, session) = (daemon.get("/openapi.json").await, daemon.open_session(Some("c-1")).await);
    for text in
        ["Ich suche einen Konzertflügel", TRAIL_SHOES, "Das zweite bitte.", "Ich will mit einem Menschen sprechen"]
    {
        daemon.say(&session, text).await;
    }
    for event in ["no JSON about the customer c-1", "no JSON"] {
        redis.run::<()>(("XADD", "faden:percepts", "*", "event", event));
    }
    daemon.observe(json!([competitor("GRAT", "189.00"), competitor("KAMM", "189.00")])).await;
    let [approved, rejected] = daemon.discounts("proposed").await.try_into().unwrap();
    let (letters, inbox) = (daemon.get("/v1/dead-letters").await["dead_letters"].take(), daemon.get("/v1/inbox").await);
    let mut routes = routes_in(include_str!("../../src/web/api/shopper.rs"));
    let shopper_routes = routes.len();
    routes.extend(operator_routes().into_iter().filter(|(_, path)| path != "/metrics"));
    routes.sort_by_key(|(method, path)| (method == Method::DELETE, path.ends_with("/retry")));
    for (place, (method, route)) in routes.into_iter().enumerate() {
        let id = match route.rsplit('/').next() {
            Some("reject") => &rejected,
            Some("retry") => letters[0]["id"].as_str().unwrap(),
            Some("{id}") => letters[1]["id"].as_str().unwrap(),
            Some("close") => inbox["items"][0]["id"].as_str().unwrap(),
            _ => &approved,
        };
        let values = [
            ("{id}", id),
            ("{session}", &session.id),
            ("{customer}", "c-1"),
            ("{sku}", "GRAT-43"),
            ("{product}", "SAUM"),
        ];
        let path = values.iter().fold(route.clone(), |path, (name, value)| path.replace(name, value));
        let token = if place < shopper_routes { &session.token } else { ADMIN_TOKEN };
        let request = daemon.request(method.clone(), &path).bearer_auth(token);
        let answer = succeed(match route.as_str() {
            "/v1/search" => request.query(&[("q", "Stirnlampe")]),
            "/v1/prices" => request.body("sku,competitor,price\nTOBEL,rival,140\nNONE,rival,1\n"),
            "/v1/percepts" => request.json(&competitor("SAUM", "999.00")),
            _ if place < shopper_routes => request.json(&json!({
                "id": "m", "text": "Zeig mir Stirnlampen", "subject": "GRAT", "message": "m", "helpful": false,
            })),
            _ => request,
        });
        let answer = answer.await;
        let responses = document["paths"][&route][method.as_str().to_lowercase()]["responses"].as_object().unwrap();
        let schema = &responses.values().next().unwrap()["content"]["application/json"]["schema"];
        assert!(schema.is_object(), "{method} {route} has no schema");
        check(&answer, schema, &document, &format!("{method} {route}"));
    }
}
