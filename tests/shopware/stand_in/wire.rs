//! Requests and answers as plain values.

use std::collections::BTreeMap;

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse};
use serde_json::{Value, json};

use crate::recorded::{list, text};

#[derive(Clone, Debug)]
pub struct Call {
    pub method: String,
    pub path: String,
    pub query: String,
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

impl Call {
    pub fn read(request: &HttpRequest, body: &[u8]) -> Self {
        let headers = request.headers().iter().map(|(name, value)| (name.to_string(), value.to_str().unwrap().into()));
        Self {
            method: request.method().to_string(),
            path: request.path().into(),
            query: request.query_string().into(),
            headers: headers.collect(),
            body: serde_json::from_slice(body).unwrap_or_default(),
        }
    }

    pub fn recorded(request: &Value) -> Self {
        let target = text(&request["path"]);
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        Self {
            method: text(&request["method"]).into(),
            path: path.into(),
            query: query.into(),
            headers: serde_json::from_value(request["headers"].clone()).unwrap(),
            body: request["body"].clone(),
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }
}

#[derive(Clone, Debug)]
pub struct Answer {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: String,
}

impl Answer {
    pub fn body(status: u16, media_type: &str, body: String) -> Self {
        Self { status, headers: vec![("content-type", media_type.into())], body }
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::body(status, "application/json", body.to_string())
    }

    pub fn page(status: u16, body: String) -> Self {
        Self::body(status, "text/html; charset=utf-8", body)
    }

    pub fn empty(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: String::new() }
    }

    pub fn error(status: u16, code: &str, detail: &str) -> Self {
        Self::json(status, &json!({"errors": [{"status": status.to_string(), "code": code, "detail": detail}]}))
    }

    pub fn recorded(exchange: &Value) -> Self {
        let response = &exchange["response"];
        match (response["status"].as_u64().unwrap() as u16, &response["body"]) {
            (status, Value::Null) => Self::empty(status),
            (status, body) => Self::json(status, body),
        }
    }

    pub fn with(mut self, header: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((header, value.into()));
        self
    }
}

impl From<Answer> for HttpResponse {
    fn from(answer: Answer) -> Self {
        let mut response = HttpResponse::build(StatusCode::from_u16(answer.status).unwrap());
        for header in answer.headers {
            response.append_header(header);
        }
        response.body(answer.body)
    }
}

/// Applies `includes`: an object whose `apiAlias` is listed keeps only the listed fields.
pub fn project(value: &mut Value, includes: &Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| project(item, includes)),
        Value::Object(fields) => {
            if let Some(wanted) = fields.get("apiAlias").and_then(|alias| includes.get(text(alias))) {
                fields.retain(|name, _| name == "apiAlias" || list(wanted).iter().any(|field| field == name));
            }
            fields.values_mut().for_each(|field| project(field, includes));
        }
        _ => {}
    }
}
