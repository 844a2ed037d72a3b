//! Request bodies, within the limits.

use std::sync::Arc;
use std::time::Duration;

use actix_web::dev::Payload;
use actix_web::http::{StatusCode, header};
use actix_web::web::{Bytes, BytesMut};
use actix_web::{FromRequest, HttpRequest};
use futures_util::TryStreamExt;
use futures_util::future::LocalBoxFuture;
use serde::de::DeserializeOwned;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::settings::Limits;
use crate::web::problem::Problem;
use crate::web::site::site_of;

const KILOBYTE: usize = 1024;
const PATIENCE: Duration = Duration::from_secs(30);

/// A small JSON object. An empty body counts as `{}`.
pub(crate) struct Json<T>(pub T);

/// A large body from the operator. It holds its share of the memory for uploads until it is dropped.
pub(crate) struct Upload {
    pub bytes: Bytes,
    _room: Room,
}

/// A share of the memory for uploads, in kilobytes.
struct Room(OwnedSemaphorePermit);

impl Room {
    fn of(all: &Arc<Semaphore>) -> Result<Self, Problem> {
        Self::take(all, 0).map(Self)
    }

    fn take(all: &Arc<Semaphore>, kilobytes: usize) -> Result<OwnedSemaphorePermit, Problem> {
        let taken = all.clone().try_acquire_many_owned(u32::try_from(kilobytes).unwrap_or(u32::MAX));
        taken.map_err(|_| Problem::new(StatusCode::SERVICE_UNAVAILABLE, "too many uploads are under way"))
    }

    fn grow_to(&mut self, bytes: usize) -> Result<(), Problem> {
        let more = Self::take(self.0.semaphore(), bytes.div_ceil(KILOBYTE).saturating_sub(self.0.num_permits()))?;
        self.0.merge(more);
        Ok(())
    }
}

impl<T: DeserializeOwned> FromRequest for Json<T> {
    type Error = Problem;
    type Future = LocalBoxFuture<'static, Result<Self, Problem>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let (request, payload) = (request.clone(), payload.take());
        Box::pin(async move {
            let limits = &site_of(&request).settings.limits;
            let limit = Limit { bytes: usize::from(limits.body_kilobytes.get()) * KILOBYTE, key: "body_kilobytes" };
            limit.announced(&request)?;
            let bytes = limit.read(payload, |_| Ok(())).await?;
            check_nesting(&bytes, limits)?;
            parse(if bytes.is_empty() { b"{}" } else { &bytes }).map(Self)
        })
    }
}

impl FromRequest for Upload {
    type Error = Problem;
    type Future = LocalBoxFuture<'static, Result<Self, Problem>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let (request, payload) = (request.clone(), payload.take());
        Box::pin(async move {
            let site = site_of(&request);
            let megabytes = usize::from(site.settings.limits.upload_megabytes.get());
            let limit = Limit { bytes: megabytes * KILOBYTE * KILOBYTE, key: "upload_megabytes" };
            let mut room = Room::of(&site.upload_room)?;
            room.grow_to(limit.announced(&request)?)?;
            Ok(Self { bytes: limit.read(payload, |length| room.grow_to(length)).await?, _room: room })
        })
    }
}

struct Limit {
    bytes: usize,
    key: &'static str,
}

impl Limit {
    fn exceeded(&self) -> Problem {
        Problem::too_large(format!("the body may have at most {} bytes (limits.{})", self.bytes, self.key))
    }

    /// The bytes that this request says it brings, or none.
    fn announced(&self, request: &HttpRequest) -> Result<usize, Problem> {
        let length =
            request.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
        Some(length.unwrap_or(0)).filter(|length| *length <= self.bytes).ok_or_else(|| self.exceeded())
    }

    /// `admit` hears of the length as it grows.
    async fn read(
        &self,
        mut payload: Payload,
        mut admit: impl FnMut(usize) -> Result<(), Problem>,
    ) -> Result<Bytes, Problem> {
        let read = async {
            let mut bytes = BytesMut::new();
            while let Some(chunk) = payload.try_next().await.map_err(Problem::bad_request)? {
                let length = Some(bytes.len() + chunk.len()).filter(|length| *length <= self.bytes);
                admit(length.ok_or_else(|| self.exceeded())?)?;
                bytes.extend_from_slice(&chunk);
            }
            Ok(bytes.freeze())
        };
        let late = |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time");
        tokio::time::timeout(PATIENCE, read).await.map_err(late)?
    }
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    // serde would also fill a struct from an array.
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return Err(Problem::bad_request("the body must be a JSON object"));
    }
    let mut json = serde_json::Deserializer::from_slice(bytes);
    let value = serde_path_to_error::deserialize(&mut json).map_err(|error| error.to_string());
    let whole = value.and_then(|value| json.end().map(|()| value).map_err(|error| error.to_string()));
    whole.map_err(|cause| Problem::bad_request(format!("the body is not the JSON that this route takes: {cause}")))
}

pub(super) fn check_nesting(json: &[u8], limits: &Limits) -> Result<(), Problem> {
    let (mut depth, mut is_in_text, mut bytes) = (0_usize, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_text = !is_in_text,
            b'\\' => drop(bytes.next()),
            b'[' | b'{' if !is_in_text => depth += 1,
            b']' | b'}' if !is_in_text => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > limits.nesting.get() {
            let detail = format!("the body may be nested at most {} levels deep (limits.nesting)", limits.nesting);
            return Err(Problem::bad_request(detail));
        }
    }
    Ok(())
}
