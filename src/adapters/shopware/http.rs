//! One request to either API: what went wrong, and whether to try again.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use faden_actors::ports::shop::ShopError;
use reqwest::header::{ACCEPT, RETRY_AFTER};
use reqwest::{RequestBuilder, Response, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;

const MAX_DETAIL_CHARS: usize = 300;

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("no answer in time")]
    TimedOut,
    #[error("{0}")]
    Unreachable(String),
    #[error("{}", describe(*.status, .code, .detail))]
    Answered { status: StatusCode, code: String, detail: String, retry_after: Option<Duration> },
    #[error("FRAMEWORK__QUERY_LIMIT_EXCEEDED: a search may ask for {0} rows (shopware.api.max_limit)")]
    LimitExceeded(usize),
    #[error("an answer that is not Shopware's: {0}")]
    Unreadable(String),
    /// A step before the request has failed, and has been retried already.
    #[error(transparent)]
    Earlier(#[from] ShopError),
}

fn describe(status: StatusCode, code: &str, detail: &str) -> String {
    let hint = if status.is_redirection() { "(shopware.url must be the address that it redirects to)" } else { "" };
    let parts = [&status.to_string(), code, detail, hint];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

impl Failure {
    pub fn status(&self) -> Option<StatusCode> {
        if let Self::Answered { status, .. } = self { Some(*status) } else { None }
    }

    pub fn has_code(&self, wanted: &str) -> bool {
        matches!(self, Self::Answered { code, .. } if code == wanted)
    }

    pub fn is_transient(&self) -> bool {
        match self {
            Self::TimedOut | Self::Unreachable(_) | Self::Unreadable(_) => true,
            // A mistake in the request, although it comes as a 500.
            Self::Answered { .. } if self.has_code("FRAMEWORK__ASSOCIATION_NOT_FOUND") => false,
            Self::Answered { status, .. } => status.is_server_error() || [408, 409, 429].contains(&status.as_u16()),
            Self::Earlier(_) | Self::LimitExceeded(_) => false,
        }
    }

    /// Whether Shopware may still be working on the request.
    pub fn is_in_flight(&self) -> bool {
        matches!(self, Self::TimedOut) || self.status() == Some(StatusCode::GATEWAY_TIMEOUT)
    }

    /// The Store API's error texts can hold the shopper's token.
    pub fn without_detail(mut self) -> Self {
        if let Self::Answered { detail, .. } = &mut self {
            detail.clear();
        }
        self
    }

    pub fn at(self, route: &str) -> ShopError {
        match self {
            Self::Earlier(error) => error,
            _ if self.is_transient() => ShopError::Unavailable(format!("{route}: {self}")),
            _ => ShopError::Refused(format!("{route}: {self}")),
        }
    }

    async fn of(response: Response) -> Self {
        let status = response.status();
        let header = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let body: Value = response.json().await.unwrap_or_default();
        let error = &body["errors"][0];
        if let Some(limit) = error["meta"]["parameters"]["maxLimit"].as_u64().and_then(|it| it.try_into().ok()) {
            return Self::LimitExceeded(limit);
        }
        let text = |field: &str| -> String {
            let chars = error[field].as_str().unwrap_or_default().chars();
            chars.filter(|char| !char.is_control()).take(MAX_DETAIL_CHARS).collect()
        };
        let seconds = header.or(error["meta"]["parameters"]["seconds"].as_u64());
        Self::Answered {
            status,
            code: text("code"),
            detail: text("detail"),
            retry_after: seconds.map(Duration::from_secs),
        }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self::TimedOut;
        }
        Self::Unreachable(format!("{:#}", anyhow::Error::new(error.without_url())))
    }
}

/// An empty answer reads as `null`.
pub(super) async fn send<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, Failure> {
    // Without this header the Admin API answers in JSON:API.
    let response = request.header(ACCEPT, "application/json").send().await?;
    if !response.status().is_success() {
        return Err(Failure::of(response).await);
    }
    let body = response.bytes().await?;
    let mut json = serde_json::Deserializer::from_slice(if body.is_empty() { b"null" } else { &body });
    // The parser's own message quotes values, so only the place is kept.
    serde_path_to_error::deserialize(&mut json).map_err(|error| Failure::Unreadable(format!("at `{}`", error.path())))
}

#[derive(Clone, Copy)]
pub(super) struct Patience {
    pub first_pause: Duration,
    pub retries: usize,
    /// A shop that asks for a longer pause is left alone until the caller's next attempt.
    pub longest_pause: Duration,
    /// A shopper cannot wait for several time-outs in a row.
    pub outlasts_timeouts: bool,
}

impl Patience {
    pub async fn retry<T, F>(self, attempt: impl FnMut() -> F) -> Result<T, Failure>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        let backoff = ExponentialBuilder::new().with_min_delay(self.first_pause.min(self.longest_pause));
        attempt
            .retry(backoff.with_max_delay(self.longest_pause).with_max_times(self.retries).with_jitter())
            .when(|failure| failure.is_transient() && (self.outlasts_timeouts || !failure.is_in_flight()))
            .adjust(|failure, pause| match failure {
                Failure::Answered { retry_after: Some(asked), .. } => {
                    pause.filter(|_| *asked <= self.longest_pause).map(|pause| pause.max(*asked))
                }
                _ => pause,
            })
            .notify(|failure, pause| tracing::warn!(%failure, ?pause, "a request to Shopware is tried again"))
            .await
    }
}
