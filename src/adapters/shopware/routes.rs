//! The routes that the shop calls.

use std::sync::Arc;
use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::web::{self, Bytes, Data, Payload, ServiceConfig};
use actix_web::{HttpRequest, HttpResponse, ResponseError};
use serde_json::json;
use tokio::sync::Semaphore;

use super::registration::Refusal;
use super::{Shopware, webhook};

const CONFIRM: &str = "/shopware/confirm";
pub(super) const WEBHOOK: &str = "/shopware/webhook";

const SHOP_SIGNATURE: &str = "shopware-shop-signature";
const MEGABYTE: usize = 1 << 20;
const MAX_CONFIRMATION_BYTES: usize = 16 << 10;
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(30);
/// A body is in memory before its signature can be checked, so only a few large ones are read at once.
const MAX_LARGE_UPLOADS: usize = 4;

struct LargeUploads(Semaphore);

pub fn routes(shopware: Arc<Shopware>) -> impl Fn(&mut ServiceConfig) + Clone + Send + Sync + 'static {
    let (shopware, uploads) = (Data::from(shopware), Data::new(LargeUploads(Semaphore::new(MAX_LARGE_UPLOADS))));
    move |config| {
        let resource = |path| web::resource(path).app_data(shopware.clone());
        config.service(resource("/shopware/register").get(register));
        config.service(resource(CONFIRM).post(confirm));
        config.service(resource(WEBHOOK).app_data(uploads.clone()).post(receive));
    }
}

async fn register(shopware: Data<Shopware>, request: HttpRequest) -> Result<HttpResponse, Refusal> {
    let (by_app, by_shop) = (header(&request, "shopware-app-signature"), header(&request, SHOP_SIGNATURE));
    let offer = shopware.registry.register(request.query_string(), by_app, by_shop).await;
    let offer = offer.inspect_err(|refusal| tracing::warn!(%refusal, "a registration was refused"))?;
    let body = json!({"proof": offer.proof, "secret": offer.secret, "confirmation_url": shopware.own_url(CONFIRM)});
    Ok(HttpResponse::Ok().insert_header(("cache-control", "no-store")).json(body))
}

async fn confirm(shopware: Data<Shopware>, request: HttpRequest, body: Payload) -> Result<HttpResponse, Refusal> {
    let body = read(body, MAX_CONFIRMATION_BYTES).await?;
    let (by_new, by_previous) =
        (header(&request, SHOP_SIGNATURE), header(&request, "shopware-shop-signature-previous"));
    let confirmed = shopware.registry.confirm(&body, by_new, by_previous).await;
    confirmed.inspect_err(|refusal| tracing::warn!(%refusal, "a confirmation was refused"))?;
    tracing::info!("the shop has registered");
    // The credentials are stored, so the shop must hear of success whatever happens now.
    if let Err(error) = shopware.intake.shop_changed().await {
        tracing::warn!(%error, "the catalogue will be read at the next reconciliation");
    }
    Ok(HttpResponse::NoContent().finish())
}

async fn receive(
    shopware: Data<Shopware>,
    uploads: Data<LargeUploads>,
    request: HttpRequest,
    body: Payload,
) -> Result<HttpResponse, Refusal> {
    let signature = header(&request, SHOP_SIGNATURE).to_owned();
    let shop = shopware.registry.credentials().await?.filter(|_| !signature.is_empty());
    let shop = shop.ok_or(Refusal::WrongSignature)?;
    let limit = usize::from(shopware.settings.max_webhook_megabytes) * MEGABYTE;
    let verify = move |body: Bytes| {
        if shop.has_signed(&body, &signature) { webhook::parse(&body) } else { Err(Refusal::WrongSignature) }
    };
    let event = match header(&request, "content-length").parse::<usize>() {
        Ok(length) if length > limit => return Err(Refusal::TooLarge(limit)),
        Ok(length) if length <= MEGABYTE => verify(read(body, MEGABYTE).await?)?,
        _ => {
            let _permit = uploads.0.try_acquire().map_err(|_| Refusal::Busy)?;
            let body = read(body, limit).await?;
            web::block(move || verify(body)).await.map_err(|_| Refusal::Busy)??
        }
    };
    if let webhook::Notification::App { is_uninstalled } = event {
        shopware.admin.forget_rebuff();
        if is_uninstalled {
            shopware.registry.note_uninstalled().await?;
        }
    }
    event.queue(&*shopware.intake).await?;
    Ok(HttpResponse::NoContent().finish())
}

fn header<'r>(request: &'r HttpRequest, name: &str) -> &'r str {
    request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

async fn read(body: Payload, limit: usize) -> Result<Bytes, Refusal> {
    match tokio::time::timeout(UPLOAD_TIMEOUT, body.to_bytes_limited(limit)).await {
        Ok(Ok(Ok(body))) => Ok(body),
        Ok(Err(_)) => Err(Refusal::TooLarge(limit)),
        _ => Err(Refusal::Malformed("the body did not arrive whole".into())),
    }
}

impl ResponseError for Refusal {
    fn status_code(&self) -> StatusCode {
        match self {
            Self::WrongAppSecret | Self::WrongSignature | Self::NotTheRegisteredShop | Self::Stale => {
                StatusCode::UNAUTHORIZED
            }
            Self::OtherShop => StatusCode::FORBIDDEN,
            Self::Overtaken => StatusCode::CONFLICT,
            Self::Malformed(_) => StatusCode::BAD_REQUEST,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Busy | Self::Store(_) => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    /// A problem detail, plus the `error` that Shopware prints.
    fn error_response(&self) -> HttpResponse {
        let (status, detail) = (self.status_code(), self.to_string());
        let problem =
            json!({"title": status.canonical_reason(), "status": status.as_u16(), "detail": detail, "error": detail});
        HttpResponse::build(status).content_type("application/problem+json").body(problem.to_string())
    }
}
