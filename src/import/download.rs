//! A file from a URL. No error names the URL, which may hold a key.

use std::time::Duration;

use anyhow::ensure;
use chrono::DateTime;
use faden_bdi::time::Time;
use reqwest::header::LAST_MODIFIED;

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Download {
    pub bytes: Vec<u8>,
    pub modified_at: Option<Time>,
}

/// `limit` is in MiB, with what a message calls it.
pub async fn download(url: &str, (megabytes, limit): (usize, &str)) -> anyhow::Result<Download> {
    let client = reqwest::Client::builder().timeout(PATIENCE).build()?;
    let response = client.get(url).send().await.and_then(reqwest::Response::error_for_status);
    let (mut response, mut bytes) = (response.map_err(reqwest::Error::without_url)?, Vec::new());
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
        ensure!(bytes.len() + chunk.len() <= megabytes << 20, "it is over {megabytes} MiB ({limit})");
        bytes.extend_from_slice(&chunk);
    }
    let modified = response.headers().get(LAST_MODIFIED).and_then(|time| time.to_str().ok());
    Ok(Download { bytes, modified_at: modified.and_then(|it| Some(DateTime::parse_from_rfc2822(it).ok()?.to_utc())) })
}
