//! Posting to a webhook of the merchant's. Its address is a secret, and stays out of every error.

use std::time::Duration;

use anyhow::{Context, ensure};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

const SEND_LIMIT: Duration = Duration::from_secs(10);

pub(crate) async fn post(url: &SecretString, message: &Value) -> anyhow::Result<()> {
    // A redirect would turn the POST into a GET, and so lose the message.
    let client = reqwest::Client::builder().timeout(SEND_LIMIT).redirect(reqwest::redirect::Policy::none()).build()?;
    let sent = client.post(url.expose_secret()).json(message).send().await.map_err(reqwest::Error::without_url);
    let status = sent.context("cannot reach the webhook")?.status();
    ensure!(status.is_success(), "the webhook answered with {status}");
    Ok(())
}
