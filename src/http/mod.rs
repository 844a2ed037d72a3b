//! The HTTP interface. `docs/api.md` is its reference.

mod body;
mod clients;
mod health;
mod openapi;
pub(crate) mod operator;
mod percepts;
mod problem;
mod shopper;
mod stream;
mod token;

use std::net::TcpListener;
use std::sync::Arc;

use actix_web::dev::Server;
use actix_web::http::StatusCode;
use actix_web::middleware::DefaultHeaders;
use actix_web::web::{self, Data, PathConfig, QueryConfig, ServiceConfig};
use actix_web::{App, HttpResponse, HttpServer, Resource, Route};
use faden_actors::Agent;
use tokio::sync::Semaphore;

pub(crate) use self::body::{Json, Upload};
use self::clients::Clients;
pub(crate) use self::problem::Problem;
pub(crate) use self::token::Operator;
use crate::settings::Settings;
use crate::shopware::{self, Shopware};
use crate::widget;

/// The agent has drained by then, so only replies are left to send.
const SHUTDOWN_SECONDS: u64 = 2;

/// What the routes share.
pub struct Site {
    pub agent: Agent,
    pub settings: Settings,
    pub shopware: Option<Arc<Shopware>>,
    pub is_demo: bool,
    clients: Clients,
    /// A permit for each kilobyte of upload that may be in memory.
    upload_room: Arc<Semaphore>,
}

impl Site {
    pub fn new(agent: Agent, settings: Settings, shopware: Option<Arc<Shopware>>, is_demo: bool) -> Self {
        let (clients, upload_room) = (Clients::new(&settings), body::upload_room(&settings.limits));
        Self { agent, settings, shopware, is_demo, clients, upload_room }
    }

    /// Keeps the memory of the rate limits in proportion to the clients of the last minutes.
    pub async fn forget_idle_clients(&self) {
        self.clients.forget_idle().await;
    }
}

pub fn serve(site: Arc<Site>, listener: TcpListener) -> std::io::Result<Server> {
    let shopware = site.shopware.clone().map(shopware::routes);
    let site = Data::from(site);
    let app = move || {
        let headers = DefaultHeaders::new().add(("x-content-type-options", "nosniff"));
        App::new()
            .wrap(headers.add(("cache-control", "no-store")))
            .app_data(site.clone())
            .app_data(QueryConfig::default().error_handler(|error, _| Problem::bad_request(error).into()))
            .app_data(PathConfig::default().error_handler(|error, _| Problem::bad_request(error).into()))
            .configure(|config| routes(config, &site))
            .configure(|config| shopware.iter().for_each(|routes| routes(config)))
            .default_service(refusal(StatusCode::NOT_FOUND, "there is no such route"))
    };
    let server = HttpServer::new(app).disable_signals().shutdown_timeout(SHUTDOWN_SECONDS).tcp_nodelay(true);
    Ok(server.listen(listener)?.run())
}

fn routes(config: &mut ServiceConfig, site: &Data<Site>) {
    shopper::routes(config, site);
    config.service(resource("/v1/percepts").post(percepts::take));
    config.service(resource("/healthz").get(health::alive).head(health::alive));
    config.service(resource("/readyz").get(health::ready).head(health::ready));
    config.service(resource("/openapi.json").get(openapi::document));
    operator::routes(config);
    widget::routes(config);
    if site.is_demo {
        widget::demo_routes(config);
    }
    crate::console::routes(config);
}

/// A resource that refuses other methods with a problem detail.
pub(crate) fn resource(path: &str) -> Resource {
    web::resource(path).default_service(refusal(StatusCode::METHOD_NOT_ALLOWED, "this route takes another method"))
}

fn refusal(status: StatusCode, detail: &'static str) -> Route {
    web::to(move || async move { Err::<HttpResponse, _>(Problem::new(status, detail)) })
}

pub(crate) fn site_of(request: &actix_web::HttpRequest) -> Data<Site> {
    request.app_data::<Data<Site>>().expect("the app is built with its site").clone()
}
