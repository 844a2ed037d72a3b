//! The operator's three ways in, and a server for faden to call.

use std::net::TcpListener;
use std::sync::Arc;

use actix_web::http::StatusCode;
use actix_web::{App, HttpResponse, HttpServer, web};
use parking_lot::Mutex;
use regex::Regex;
use reqwest::{Method, RequestBuilder, Response};
use serde_json::Value;

use crate::daemon::{ADMIN_TOKEN, Daemon, answer, faden};

pub struct Printed {
    pub has_succeeded: bool,
    pub out: String,
    pub err: String,
}

impl Daemon {
    /// Runs `faden` with these arguments against this daemon.
    pub async fn try_command(&self, arguments: &[&str]) -> Printed {
        let mut command = tokio::process::Command::from(faden(&[("http.listen", &self.url["http://".len()..])]));
        let output = command.args(arguments).output().await.unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Printed { has_succeeded: output.status.success(), out, err }
    }

    /// What it prints, with each run of spaces as one.
    pub async fn command(&self, arguments: &[&str]) -> String {
        let Printed { has_succeeded, out, err } = self.try_command(arguments).await;
        assert!(has_succeeded, "faden {arguments:?}: {err}");
        Regex::new(" +").unwrap().replace_all(&out, " ").into_owned()
    }

    pub async fn json_of(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.command(&[arguments, &["--json"]].concat()).await).unwrap()
    }

    pub async fn rule(&self, id: &str, word: &str) -> (u16, Value) {
        answer(self.as_operator(Method::POST, &format!("/v1/intentions/{id}/{word}"))).await
    }

    /// The ids of the discounts with this status.
    pub async fn discounts(&self, status: &str) -> Vec<String> {
        let all = self.intentions("level=strategy").await;
        let matching = all.iter().filter(|it| it["kind"] == "discount" && it["status"] == status);
        matching.map(|it| it["id"].as_str().unwrap().to_owned()).collect()
    }

    pub async fn only_discount(&self, status: &str) -> String {
        let [id] = self.discounts(status).await.try_into().unwrap();
        id
    }
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let Some(at) = rest.find(part) else { panic!("{part:?} is missing or out of order in:\n{text}") };
        rest = &rest[at + part.len()..];
    }
}

/// The console without a browser. It follows no redirect.
pub struct Visitor {
    http: reqwest::Client,
    url: String,
    cookie: String,
    pub form_token: String,
}

impl Visitor {
    pub fn stranger(daemon: &Daemon) -> Self {
        let http = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
        Self { http, url: daemon.url.clone(), cookie: String::new(), form_token: String::new() }
    }

    pub async fn logged_in(daemon: &Daemon) -> Self {
        let mut visitor = Self::stranger(daemon);
        let response = visitor.form("/console/login", &[("admin_token", ADMIN_TOKEN)]).send().await.unwrap();
        visitor.cookie = response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned();
        let page = visitor.text("/console").await;
        visitor.form_token =
            Regex::new(r#"name="form_token" value="(\w+)""#).unwrap().captures(&page).unwrap()[1].into();
        visitor
    }

    /// The same browser at another replica.
    pub fn at(self, daemon: &Daemon) -> Self {
        Self { url: daemon.url.clone(), ..self }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url)).header("cookie", &self.cookie)
    }

    pub async fn get(&self, path: &str) -> Response {
        self.request(Method::GET, path).send().await.unwrap()
    }

    pub async fn text(&self, path: &str) -> String {
        let response = self.get(path).await;
        assert_eq!(response.status(), 200, "{path}");
        response.text().await.unwrap()
    }

    pub fn form(&self, path: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.request(Method::POST, path).header("content-type", "application/x-www-form-urlencoded").body(body)
    }

    /// As one of the console's own pages would send it.
    pub async fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Response {
        self.form(path, &[fields, &[("form_token", &self.form_token)]].concat()).send().await.unwrap()
    }
}

/// Answers every request alike, and keeps the bodies of those that it accepted.
pub struct Peer {
    pub url: String,
    state: Arc<Mutex<PeerState>>,
}

#[derive(Default)]
struct PeerState {
    status: u16,
    body: String,
    accepted: Vec<String>,
}

impl Peer {
    pub fn start(status: u16, body: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let peer = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        peer.answer_with(status, body);
        let state = web::Data::from(peer.state.clone());
        let answer = async |state: web::Data<Mutex<PeerState>>, received: String| {
            let mut state = state.lock();
            let status = StatusCode::from_u16(state.status).unwrap();
            state.accepted.extend(status.is_success().then_some(received));
            HttpResponse::build(status).content_type("text/html").body(state.body.clone())
        };
        let server = HttpServer::new(move || App::new().app_data(state.clone()).default_service(web::to(answer)));
        tokio::spawn(server.workers(1).disable_signals().listen(listener).unwrap().run());
        peer
    }

    pub fn answer_with(&self, status: u16, body: &str) {
        let mut state = self.state.lock();
        (state.status, state.body) = (status, body.to_owned());
    }

    pub fn accepted(&self) -> Vec<String> {
        self.state.lock().accepted.clone()
    }
}

pub fn file(contents: impl AsRef<[u8]>) -> tempfile::TempPath {
    let path = tempfile::Builder::new().suffix(".csv").tempfile().unwrap().into_temp_path();
    std::fs::write(&path, contents).unwrap();
    path
}

/// A time after all that has happened, and before all that will.
pub async fn now() -> String {
    let pause = || tokio::time::sleep(std::time::Duration::from_millis(3));
    pause().await;
    let now = chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Micros, true);
    pause().await;
    now
}
