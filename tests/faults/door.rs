//! A balancer with no sticky sessions, and a client that tries again until it gets an answer.

use std::time::Duration;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::daemon::eventually;

/// Shorter than a freeze, so that another replica gets the request while the frozen one still holds it.
const CLIENT_TIMEOUT: Duration = Duration::from_millis(1500);

#[derive(Clone)]
pub struct Door {
    addresses: [String; 2],
    http: reqwest::Client,
}

impl Door {
    pub fn new(addresses: [String; 2]) -> Self {
        Self { addresses, http: reqwest::Client::builder().no_proxy().timeout(CLIENT_TIMEOUT).build().unwrap() }
    }

    pub async fn post(&self, path: String, token: String, body: Value, random: &mut ChaCha8Rng) -> Value {
        let (door, mut turn) = (self.clone(), random.random_range(0..2));
        let attempt = async move || {
            turn += 1;
            let request = door.http.post(format!("http://{}{path}", door.addresses[turn % 2])).bearer_auth(&token);
            let response = request.json(&body).send().await.ok()?;
            let (status, reply) = (response.status(), response.json::<Value>().await.ok()?);
            assert!(status.is_success() || [409, 429, 503].contains(&status.as_u16()), "{path} {body}: {reply}");
            status.is_success().then_some(reply)
        };
        eventually("a request is acknowledged", attempt).await
    }
}
