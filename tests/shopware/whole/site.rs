//! A shop with faden installed as an agency would do it.

use std::process::Command;

use reqwest::Method;
use serde_json::{Value, json};

use crate::daemon::{self, Daemon, Session, eventually, succeed};
use crate::recorded::{self, list, text};
use crate::redis_server::{Redis, free_port};
use crate::stand_in::StandIn;

pub const TRAIL_SHOES: &str = "Ich suche Trail-Running-Schuhe, Grösse 43, rund 220 Franken.";

pub struct Site {
    pub daemon: Daemon,
    pub shop: StandIn,
    pub redis: Redis,
    settings: Vec<(String, String)>,
}

impl Site {
    pub async fn start() -> Self {
        Self::start_with(&[]).await
    }

    pub async fn start_with(overrides: &[(&str, &str)]) -> Self {
        let site = Self::before_installing(overrides).await;
        site.install().await;
        site.daemon.ready().await;
        site
    }

    pub async fn before_installing(overrides: &[(&str, &str)]) -> Self {
        let (shop, redis, address) = (StandIn::start(), Redis::start(), format!("127.0.0.1:{}", free_port()));
        let settings = [
            ("shop.catalog", ""),
            ("store.url", &redis.url),
            ("http.listen", &address),
            ("http.public_url", &format!("http://{address}")),
            ("shopware.url", &shop.url),
            ("shopware.app_secret", recorded::APP_SECRET),
            ("shopware.retry_after", "1ms"),
            // A busy test machine must not look like an outage.
            ("shopware.store_timeout", "60s"),
            ("store.timeout", "60s"),
            ("store.lease", "60s"),
        ];
        let settings: Vec<_> =
            settings.iter().chain(overrides).map(|(key, value)| ((*key).into(), (*value).into())).collect();
        Self { daemon: Daemon::launch_as(faden(&settings).arg("serve")).await, shop, redis, settings }
    }

    pub async fn install(&self) {
        let folder = tempfile::tempdir().unwrap();
        assert!(self.run(&["shopware", "app", folder.path().to_str().unwrap()]).await.0);
        self.shop.install(&folder.path().join("Faden")).await.unwrap();
    }

    /// Another storefront's faden in the same shop and Redis, installed and ready.
    pub async fn beside(&self, overrides: &[(&str, &str)], app: &str) -> Daemon {
        let (address, folder) = (format!("127.0.0.1:{}", free_port()), tempfile::tempdir().unwrap());
        let own =
            [("http.listen", &*address), ("http.public_url", &format!("http://{address}")), ("shopware.app_name", app)];
        let mut settings = self.settings.clone();
        settings.extend(own.iter().chain(overrides).map(|(key, value)| ((*key).into(), (*value).into())));
        let daemon = Daemon::launch_as(faden(&settings).arg("serve")).await;
        assert!(faden(&settings).args(["shopware", "app"]).arg(folder.path()).output().unwrap().status.success());
        // As the Administration takes an upload.
        let (zip, unpacked) =
            (std::fs::File::open(folder.path().join(format!("{app}.zip"))), folder.path().join("upload"));
        zip::ZipArchive::new(zip.unwrap()).unwrap().extract(&unpacked).unwrap();
        self.shop.install(&unpacked.join(app)).await.unwrap();
        daemon.ready().await;
        daemon
    }

    /// Waits until the shop has confirmed a discount on this product.
    pub async fn discount(&self, product: &str, competitors_price: &str) {
        self.daemon.observe(daemon::competitor(product, competitors_price)).await;
        self.intends("level=strategy", "discount", "active").await;
    }

    /// Whether this command of faden's succeeds, and what it prints.
    pub async fn run(&self, arguments: &[&str]) -> (bool, String) {
        let output = tokio::process::Command::from(faden(&self.settings)).args(arguments).output().await.unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    pub async fn stop(&mut self) {
        self.daemon.signal(rustix::process::Signal::TERM);
        assert!(self.daemon.exit().await.success());
    }

    pub async fn resume(&mut self) {
        self.daemon = Daemon::launch_as(faden(&self.settings).arg("serve")).await;
        self.daemon.ready().await;
    }

    /// A request of a browser whose cart has this token.
    pub async fn call(&self, session: &Session, route: &str, token: &str, mut body: Value) -> Value {
        body["shop"] = json!({"token": token});
        let request = self.daemon.request(Method::POST, &format!("/v1/sessions/{}/{route}", session.id));
        succeed(request.bearer_auth(&session.token).json(&body)).await
    }

    pub async fn say(&self, session: &Session, token: &str, text: &str) -> Value {
        self.call(session, "messages", token, json!({"id": faden_actors::random_hex(8), "text": text})).await
    }

    /// Waits until a variant's `price` or `stock` is believed to be this.
    pub async fn believes(&self, sku: &str, figure: &str, value: impl Into<Value>) {
        let (value, path) = (value.into(), format!("/v1/beliefs/{sku}"));
        let look = async || daemon::answer(self.daemon.as_operator(Method::GET, &path)).await.1[figure]["value"].take();
        eventually(&format!("the {figure} of {sku} is {value}"), async || (look().await == value).then_some(())).await;
    }

    /// Waits for an intention with this kind and status. `whose` is `level=strategy` or `session=…`.
    pub async fn intends(&self, whose: &str, kind: &str, status: &str) -> Value {
        let is_it = |intention: &Value| intention["kind"] == kind && intention["status"] == status;
        eventually(&format!("a {kind} is {status}"), async || {
            self.daemon.intentions(whose).await.into_iter().find(is_it)
        })
        .await
    }

    /// All that was ever written to Redis, also what has been deleted since.
    pub fn ever_stored(&self) -> String {
        let files = std::fs::read_dir(self.redis.folder().join("appendonlydir")).unwrap();
        files.map(|file| String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).into_owned()).collect()
    }
}

fn faden(settings: &[(String, String)]) -> Command {
    daemon::faden(&settings.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect::<Vec<_>>())
}

/// A reply's cart, in the form of the stand-in's.
pub fn cart(reply: &Value) -> Vec<(String, u64)> {
    list(&reply["cart"]).iter().map(|line| (text(&line["sku"]).into(), line["quantity"].as_u64().unwrap())).collect()
}

pub fn lines(lines: &[(&str, u64)]) -> Vec<(String, u64)> {
    lines.iter().map(|(sku, quantity)| ((*sku).into(), *quantity)).collect()
}

#[track_caller]
pub fn assert_says(reply: &Value, words: &str) {
    assert!(text(&reply["text"]).contains(words), "{words:?} is not in {reply}");
}
