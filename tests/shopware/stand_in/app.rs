//! Shopware's side of the app system: installing, the handshake and signed webhooks.

use std::collections::BTreeSet;
use std::path::Path;

use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use regex::Regex;
use serde_json::{Value, json};
use sha2::Sha256;

use super::world::random_id;
use super::{StandIn, World};
use crate::recorded::{self, http, text};

#[derive(Clone, Default)]
pub struct Installed {
    pub shopware_version: String,
    pub shop_id: String,
    pub manifest: String,
    pub template: String,
    pub privileges: BTreeSet<String>,
    pub webhooks: Vec<Value>,
    pub is_active: bool,
    pub client_id: String,
    pub client_secret: String,
    /// Issued by the app. It outlives an uninstallation.
    pub shop_secret: Option<String>,
}

pub fn sign(secret: &str, message: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).unwrap();
    hex::encode(mac.chain_update(message).finalize().into_bytes())
}

/// The first two groups of every match.
fn pairs(pattern: &str, manifest: &str) -> Vec<(String, String)> {
    Regex::new(pattern).unwrap().captures_iter(manifest).map(|found| (found[1].into(), found[2].into())).collect()
}

impl Installed {
    pub fn as_recorded() -> Self {
        let credentials = &recorded::noted("2-catalogue", "a token")["request"]["body"];
        let mut app = Self {
            shopware_version: "6.7.10.1".into(),
            shop_id: recorded::SHOP_ID.into(),
            client_id: text(&credentials["client_id"]).into(),
            client_secret: text(&credentials["client_secret"]).into(),
            ..Self::default()
        };
        app.load(recorded::file("Faden/manifest.xml"));
        app
    }

    fn load(&mut self, manifest: String) {
        let granted = pairs(r"<(read|create|update|delete)>(\w+)<", &manifest).into_iter();
        // Each right to write brings the right to read.
        self.privileges = granted.flat_map(|(verb, it)| [format!("{it}:{verb}"), format!("{it}:read")]).collect();
        let webhook = |(event, url)| json!({"eventName": event, "url": url, "active": true, "errorCount": 0, "apiAlias": "webhook"});
        self.webhooks = pairs(r#"event="([^"]+)"(?: onlyLiveVersion="true")? url="([^"]+)""#, &manifest)
            .into_iter()
            .map(webhook)
            .collect();
        (self.manifest, self.is_active) = (manifest, true);
    }

    fn element(&self, name: &str) -> String {
        pairs(&format!("<({name})>([^<]*)<"), &self.manifest).remove(0).1
    }

    /// The address that the Administration loads in the module's frame. `own` is a query of the caller's choosing.
    pub fn module_link(&self, shop_url: &str, user: &str, own: &str) -> String {
        let recorded = recorded::noted(recorded::TWO_APPS, "the module's link");
        let signed = text(&recorded["response"]["body"]["uri"]).split(['?', '&']).skip(1);
        let mut pairs: Vec<_> = signed.map(|pair| pair.split_once('=').unwrap()).collect();
        let (time, _signature) = (now().to_string(), pairs.pop());
        let values = [("shop-id", &*self.shop_id), ("shop-url", shop_url), ("timestamp", &time), ("sw-user-id", user)];
        let value = |key, old| values.iter().find(|(known, _)| *known == key).map_or(old, |(_, new)| *new);
        let query: Vec<_> = pairs.into_iter().map(|(key, old)| format!("{key}={}", value(key, old))).collect();
        let (source, query) = (source(&self.manifest), format!("{own}{}", query.join("&")));
        format!("{source}?{query}&shopware-shop-signature={}", sign(self.shop_secret.as_ref().unwrap(), &query))
    }

    /// The URL, body and signature of a webhook, unless the app does not listen to it.
    pub fn webhook(&self, shop_url: &str, event: &str, payload: &Value) -> Option<(String, String, String)> {
        let hook = self.webhooks.iter().find(|hook| hook["eventName"] == event && hook["active"] == true)?;
        let source = json!({"url": shop_url, "eventId": random_id(), "shopId": self.shop_id, "appVersion": "0.1.0", "inAppPurchases": null});
        let body = json!({"data": {"payload": payload, "event": event}, "source": source, "timestamp": now()});
        let body = body.to_string().replace('/', r"\/");
        let signature = sign(self.shop_secret.as_ref()?, &body);
        Some((text(&hook["url"]).into(), body, signature))
    }
}

fn source(manifest: &str) -> String {
    pairs(r#"(source)="([^"]+)""#, manifest).remove(0).1
}

fn now() -> i64 {
    chrono::Utc::now().timestamp()
}

/// Sends each queued webhook once, with no retry, and returns the statuses.
pub async fn deliver(world: &Mutex<World>) -> Vec<u16> {
    let due: Vec<_> = {
        let mut world = world.lock();
        let outbox = std::mem::take(&mut world.outbox);
        let each = world.apps().flat_map(|app| outbox.iter().map(move |(event, payload)| (app, event, payload)));
        each.filter_map(|(app, event, payload)| app.webhook(&world.url, event, payload)).collect()
    };
    let mut statuses = Vec::new();
    for (url, body, signature) in due {
        let request = http().post(url).header("content-type", "application/json");
        let response = request.header("shopware-shop-signature", signature).body(body).send().await;
        statuses.push(response.map_or(0, |response| response.status().as_u16()));
    }
    statuses
}

impl StandIn {
    /// `app:install --activate`, from the folder that holds the manifest.
    pub async fn install(&self, app: &Path) -> Result<(), String> {
        let read = |file: &str| std::fs::read_to_string(app.join(file)).unwrap();
        {
            let mut world = self.world();
            let mut new = Installed { shop_secret: None, ..world.app.clone() };
            new.load(read("manifest.xml"));
            if world.app.shop_secret.is_some() && world.app.element("name") != new.element("name") {
                let first = std::mem::replace(&mut world.app, new);
                world.other_apps.push(first);
            }
            world.app.load(read("manifest.xml"));
            world.app.template = read("Resources/views/storefront/base.html.twig");
            let mut recorded = Installed::default();
            recorded.load(recorded::file("FadenAlpine.xml"));
            let unbacked: Vec<_> = world.app.privileges.difference(&recorded.privileges).cloned().collect();
            world.refused.extend(unbacked);
        }
        self.register().await?;
        self.act(|world| world.outbox.push(("app.activated", json!([])))).await;
        Ok(())
    }

    /// Makes the installed app one that an earlier faden wrote.
    pub fn downgrade_app(&self) {
        let app = &mut self.world().app;
        let url = app.element("registrationUrl").replace("/shopware/register", "");
        let earlier = |file| recorded::file(file).replace("http://127.0.0.1:8484", &url);
        app.template = earlier("Faden/Resources/views/storefront/base.html.twig");
        app.load(earlier("Faden/manifest.xml"));
    }

    /// `app:shop-id:change move-shop-permanently` after a new `APP_URL`.
    pub async fn move_to(&self, url: &str) -> Result<(), String> {
        self.world().url = url.into();
        self.register().await
    }

    /// The handshake, which is also all that `app:secret:rotate` does.
    pub async fn register(&self) -> Result<(), String> {
        let app = self.world().app.clone();
        let url = self.world().url.clone();
        let (app_secret, previous) = (app.element("secret"), app.shop_secret.as_deref());
        let query = format!("shop-id={}&shop-url={}&timestamp={}", app.shop_id, url, now());
        let mut request = http().get(format!("{}?{query}", app.element("registrationUrl")));
        request = request.header("shopware-app-signature", sign(&app_secret, &query));
        if let Some(previous) = previous {
            request = request.header("shopware-shop-signature", sign(previous, &query));
        }
        let offer: Value = serde_json::from_str(&accepted(request).await?).unwrap();
        assert_eq!(offer["proof"], sign(&app_secret, &format!("{}{}{}", app.shop_id, url, app.element("name"))));
        let secret = text(&offer["secret"]);
        assert!((64..=255).contains(&secret.len()) && Some(secret) != previous, "the secret must be long and new");

        let (key, key_secret) = (format!("SWIA{}", random_id()), random_id());
        let body = json!({"apiKey": key, "secretKey": key_secret, "timestamp": now().to_string(), "shopUrl": url, "shopId": app.shop_id});
        let body = body.to_string().replace('/', r"\/");
        let mut request = http().post(text(&offer["confirmation_url"])).header("content-type", "application/json");
        request = request.header("shopware-shop-signature", sign(secret, &body));
        if let Some(previous) = previous {
            request = request.header("shopware-shop-signature-previous", sign(previous, &body));
        }
        accepted(request.body(body)).await?;
        let app = &mut self.world().app;
        (app.client_id, app.client_secret, app.shop_secret) = (key, key_secret, Some(secret.into()));
        Ok(())
    }

    /// `app:deactivate` with `app.deactivated`, or `app:uninstall` with `app.deleted`.
    pub async fn switch_app_off(&self, event: &'static str) {
        self.act(|world| world.outbox.push((event, json!([])))).await;
        self.world().app.is_active = false;
    }

    /// Sends the queued webhooks and returns the statuses that they got.
    pub async fn deliver(&self) -> Vec<u16> {
        deliver(&self.world).await
    }
}

async fn accepted(request: reqwest::RequestBuilder) -> Result<String, String> {
    let response = request.send().await.map_err(|error| error.to_string())?;
    let (status, body) = (response.status(), response.text().await.unwrap());
    if status.is_success() { Ok(body) } else { Err(format!("{} {body}", status.as_u16())) }
}
