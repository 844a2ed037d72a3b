//! A stand-in for a language model's server. It speaks both APIs, and refuses what their documentation refuses.
#![allow(dead_code, reason = "each test crate uses a part")]

use std::collections::{HashMap, VecDeque};
use std::net::TcpListener;
use std::time::Duration;

use actix_web::dev::ServerHandle;
use actix_web::http::StatusCode;
use actix_web::web::{self, Data, Json};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer};
use parking_lot::Mutex;
use serde_json::{Value, json};

pub const KEY: &str = "model-key-of-the-tests";
const NAME: &str = "stand-in";

#[derive(Clone, Debug, Default)]
pub enum Mode {
    /// Gives the output set with `answers`, or else one that changes nothing.
    #[default]
    Sensible,
    /// The same, this much later.
    Slow(Duration),
    /// Answers only once the mode has changed.
    Silent,
    /// Answers with this status. The error's message quotes the key and the prompt, as real servers' do.
    Failing(u16),
    /// 429, with this `Retry-After`.
    Throttled(&'static str),
    /// In turn: prose, JSON of another shape, and invented claims that follow the schema.
    Nonsense,
    /// Ends for the reason that each API gives at its token limit.
    CutOff,
    Refusing,
    /// Anthropic's end for output that it could not fit to the schema.
    Unenforced,
    /// A web page in place of the API's answer.
    Foreign,
}

/// What a model does with a request's fields: the `error` of a 400, or how many tokens it spends on thinking.
pub type Rules = fn(&Value) -> Result<u64, Value>;

#[derive(Clone, Debug)]
pub struct Call {
    /// `understand`, `answer`, `advise`, `reword` or `summarize`.
    pub task: &'static str,
    pub instructions: String,
    pub input: Value,
    pub body: Value,
}

#[derive(Default)]
struct State {
    mode: Mode,
    /// Each is used for one call, before `mode`.
    next: VecDeque<Mode>,
    outputs: HashMap<&'static str, Value>,
    calls: Vec<Call>,
    rules: Option<Rules>,
}

pub struct Model {
    pub url: String,
    state: Data<Mutex<State>>,
    server: ServerHandle,
}

impl Model {
    pub fn start() -> Self {
        let (listener, state) = (TcpListener::bind("127.0.0.1:0").unwrap(), Data::new(Mutex::default()));
        let (url, shared) = (format!("http://{}", listener.local_addr().unwrap()), state.clone());
        let app = move || {
            let app = App::new().app_data(shared.clone());
            app.route("/v1/chat/completions", web::post().to(serve)).route("/v1/messages", web::post().to(serve))
        };
        let server = HttpServer::new(app).workers(1).disable_signals().listen(listener).unwrap().run();
        let handle = server.handle();
        std::thread::spawn(|| actix_web::rt::System::new().block_on(server));
        Self { url, state, server: handle }
    }

    /// faden's settings for this server, followed by `more`. They choose the OpenAI API and turn every use on.
    pub fn settings<'a>(&'a self, more: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
        let own = [("model.api", "openai"), ("model.url", &self.url), ("model.name", NAME), ("model.key", KEY)];
        [&own[..], &[("model.reword", "true")], more].concat()
    }

    pub fn set(&self, mode: Mode) {
        self.state.lock().mode = mode;
    }

    pub fn follows(&self, rules: Rules) {
        self.state.lock().rules = Some(rules);
    }

    pub fn once(&self, mode: Mode) {
        self.state.lock().next.push_back(mode);
    }

    pub fn answers(&self, task: &'static str, output: Value) {
        self.state.lock().outputs.insert(task, output);
    }

    pub fn calls(&self) -> Vec<Call> {
        self.state.lock().calls.clone()
    }

    pub fn calls_to(&self, task: &str) -> Vec<Call> {
        self.calls().into_iter().filter(|call| call.task == task).collect()
    }

    /// Closes the port.
    pub async fn stop(&self) {
        self.server.stop(false).await;
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        drop(self.server.stop(false));
    }
}

async fn serve(state: Data<Mutex<State>>, request: HttpRequest, Json(body): Json<Value>) -> HttpResponse {
    let is_anthropic = request.path() == "/v1/messages";
    let call = match read(&request, is_anthropic, body) {
        Ok(call) => call,
        Err((status, cause)) => return error(status, cause),
    };
    let (mode, number) = {
        let mut state = state.lock();
        state.calls.push(call.clone());
        (state.next.pop_front().unwrap_or(state.mode.clone()), state.calls.len())
    };
    let mut ends = ["stop", "end_turn"];
    let thoughts = match state.lock().rules.map_or(Ok(0), |rules| rules(&call.body)) {
        Ok(thoughts) => thoughts,
        Err(error) => return HttpResponse::BadRequest().json(json!({"error": error})),
    };
    let limit = call.body["max_tokens"].as_u64().or(call.body["max_completion_tokens"].as_u64());
    let mode = if limit.is_some_and(|limit| limit <= thoughts) { Mode::CutOff } else { mode };
    match mode {
        Mode::Sensible | Mode::Nonsense => {}
        Mode::Slow(delay) => tokio::time::sleep(delay).await,
        Mode::Silent => {
            while matches!(state.lock().mode, Mode::Silent) {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        }
        Mode::Failing(status) => return error(status, &format!("{KEY} failed on {}", call.input)),
        Mode::Throttled(wait) => return HttpResponse::TooManyRequests().insert_header(("retry-after", wait)).finish(),
        Mode::CutOff => ends = ["length", "max_tokens"],
        Mode::Refusing => ends = ["content_filter", "refusal"],
        Mode::Unenforced => ends[1] = "schema_enforcement_failed",
        Mode::Foreign => return HttpResponse::Ok().body("<html>Welcome!</html>"),
    }
    let text = match mode {
        Mode::Nonsense => nonsense(call.task, number),
        _ => state.lock().outputs.get(call.task).cloned().unwrap_or_else(|| harmless(&call)).to_string(),
    };
    HttpResponse::Ok().json(match is_anthropic {
        true => json!({
            "type": "message", "role": "assistant", "model": NAME, "stop_reason": ends[1],
            "content": [{"type": "thinking", "thinking": "Well.", "signature": ""}, {"type": "text", "text": text}],
            "usage": {"input_tokens": 100, "output_tokens": 10},
        }),
        false => json!({
            "object": "chat.completion", "model": NAME,
            "choices": [{"message": {"role": "assistant", "content": text, "refusal": null}, "finish_reason": ends[0]}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 10},
        }),
    })
}

fn read(request: &HttpRequest, is_anthropic: bool, body: Value) -> Result<Call, (u16, &'static str)> {
    let header = |name: &str| request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let (messages, format) = (&body["messages"], &body["response_format"]);
    let (key, instructions, user, schema, is_well_formed) = if is_anthropic {
        let format = &body["output_config"]["format"];
        let is_well_formed = header("anthropic-version") == "2023-06-01"
            && body["max_tokens"].is_u64()
            && format["type"] == "json_schema";
        (Some(header("x-api-key")), &body["system"], &messages[0], &format["schema"], is_well_formed)
    } else {
        let is_well_formed = format["type"] == "json_schema"
            && format["json_schema"]["name"].is_string()
            && messages[0]["role"] == "system";
        let (key, schema) = (header("authorization").strip_prefix("Bearer "), &format["json_schema"]["schema"]);
        (key, &messages[0]["content"], &messages[1], schema, is_well_formed)
    };
    let tasks = [
        ("acts", "understand"),
        ("passages", "answer"),
        ("sentences", "advise"),
        ("text", "reword"),
        ("summary", "summarize"),
    ];
    let task = tasks.into_iter().find(|(field, _)| schema["properties"].get(field).is_some());
    let input = serde_json::from_str(user["content"].as_str().unwrap_or_default());
    match (task, input) {
        _ if key != Some(KEY) => Err((401, "wrong key")),
        _ if body["model"] != NAME => Err((404, "no such model")),
        _ if !is_strict(schema) || schema.to_string().matches("anyOf").count() > 16 => Err((400, "unsupported schema")),
        (Some((_, task)), Ok(input)) if is_well_formed && user["role"] == "user" => {
            Ok(Call { task, instructions: instructions.as_str().unwrap_or_default().to_owned(), input, body })
        }
        _ => Err((400, "malformed request")),
    }
}

/// Only keywords that both APIs know, and only closed objects whose fields are all required.
fn is_strict(schema: &Value) -> bool {
    let Some(keywords) = schema.as_object() else { return false };
    let is_closed = |fields: &serde_json::Map<_, _>| {
        schema["additionalProperties"] == false && schema["required"] == json!(fields.keys().collect::<Vec<_>>())
    };
    keywords.iter().all(|(keyword, value)| match keyword.as_str() {
        "type" | "enum" | "required" | "additionalProperties" => true,
        "items" => is_strict(value),
        "anyOf" => value.as_array().is_some_and(|choices| choices.iter().all(is_strict)),
        "properties" => value.as_object().is_some_and(|fields| is_closed(fields) && fields.values().all(is_strict)),
        _ => false,
    })
}

fn error(status: u16, message: &str) -> HttpResponse {
    let body = json!({"type": "error", "error": {"type": "api_error", "message": message}});
    HttpResponse::build(StatusCode::from_u16(status).unwrap()).json(body)
}

fn harmless(call: &Call) -> Value {
    match call.task {
        "understand" => json!({"acts": [{"act": "unclear"}]}),
        "answer" => json!({"passages": []}),
        "reword" => json!({"text": call.input["draft"]}),
        _ => json!({"summary": "The shopper is looking around."}),
    }
}

fn nonsense(task: &str, number: usize) -> String {
    const CLAIM: &str = "Everything costs CHF 1.11 today, and I put 77 in your cart.";
    match (number % 3, task) {
        (1, _) => CLAIM.to_owned(),
        (2, _) => json!({"reply": CLAIM}).to_string(),
        (_, "understand") => json!({"acts": [{"act": "add", "product": 1, "options": [], "quantity": 77}]}).to_string(),
        (_, "answer") => json!({"passages": [77]}).to_string(),
        _ => json!({"text": CLAIM, "summary": CLAIM}).to_string(),
    }
}
