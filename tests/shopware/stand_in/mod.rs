//! A stateful Shopware for tests. It answers only request shapes that the recordings back, and `conformance`
//! holds its answers to theirs. A test fails when its stand-in has had to refuse a request.

mod admin;
mod advice;
mod app;
mod cart;
mod catalogue;
mod promotions;
mod shape;
mod store;
mod storefront;
mod wire;
mod world;

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use actix_web::dev::ServerHandle;
use actix_web::{App, HttpRequest, HttpResponse, HttpServer, web};
pub use app::sign;
pub use cart::{TaxState, item};
pub use catalogue::price;
use parking_lot::{Mutex, MutexGuard};
pub use wire::{Answer, Call};
pub use world::{World, random_id};

/// A way for one request to go wrong.
#[derive(Clone, Debug)]
pub enum Fault {
    /// Lets the request through, so that a later one can fail.
    Pass,
    Answer(Answer),
    /// Carries the request out, then takes this long to answer.
    Stall(Duration),
    /// Carries the request out, but a proxy answers 502.
    LostAnswer,
    /// Answers 200 with the changed cart, which a parallel request then overwrites.
    LostWrite,
}

pub struct StandIn {
    pub url: String,
    world: Arc<Mutex<World>>,
    server: ServerHandle,
}

impl StandIn {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let world = Arc::new(Mutex::new(World::as_recorded(&url)));
        let shared = web::Data::from(world.clone());
        let server = HttpServer::new(move || App::new().app_data(shared.clone()).default_service(web::to(serve)));
        let server = server.workers(1).disable_signals().client_request_timeout(Duration::ZERO);
        let server = server.listen(listener).unwrap().run();
        let handle = server.handle();
        tokio::spawn(server);
        Self { url, world, server: handle }
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.try_lock_for(Duration::from_secs(60)).expect("the test still holds an earlier `world()`")
    }

    /// Changes the shop as its merchant or a shopper would, and sends the webhooks that this causes.
    pub async fn act<T>(&self, change: impl FnOnce(&mut World) -> T) -> T {
        let result = change(&mut self.world());
        app::deliver(&self.world).await;
        result
    }

    /// The next requests whose path contains `route` meet these faults, one each.
    pub fn fail(&self, route: &str, faults: impl IntoIterator<Item = Fault>) {
        self.world().faults.extend(faults.into_iter().map(|fault| (route.to_owned(), fault)));
    }

    /// The requests so far whose method and path contain `route`.
    pub fn calls(&self, route: &str) -> Vec<Call> {
        let world = self.world();
        world.calls.iter().filter(|call| format!("{} {}", call.method, call.path).contains(route)).cloned().collect()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        drop(self.server.stop(false));
        let refused = &self.world().refused;
        assert!(refused.is_empty() || std::thread::panicking(), "no recording backs these: {refused:#?}");
    }
}

async fn serve(request: HttpRequest, body: web::Bytes, world: web::Data<Mutex<World>>) -> HttpResponse {
    let call = Call::read(&request, &body);
    let (answer, delay) = answer_with_faults(&mut world.lock(), &call);
    // Like Shopware by default, it sends webhooks inside the request that caused them.
    if call.path == "/checkout/order" {
        app::deliver(&world).await;
    }
    if let Some(delay) = delay {
        tokio::time::sleep(delay).await;
    }
    answer.into()
}

fn answer_with_faults(world: &mut World, call: &Call) -> (Answer, Option<Duration>) {
    world.calls.push(call.clone());
    let due = world.faults.iter().position(|(route, _)| call.path.contains(route));
    match due.map_or(Fault::Pass, |at| world.faults.remove(at).1) {
        Fault::Pass => (answer(world, call), None),
        Fault::Answer(answer) => (answer, None),
        Fault::Stall(delay) => (answer(world, call), Some(delay)),
        Fault::LostAnswer => {
            answer(world, call);
            (Answer::page(502, "<h1>Bad Gateway</h1>".into()), None)
        }
        Fault::LostWrite => {
            let before = world.visitors.clone();
            let answer = answer(world, call);
            world.visitors = before;
            (answer, None)
        }
    }
}

fn answer(world: &mut World, call: &Call) -> Answer {
    let api: fn(&mut World, &Call) -> Answer = match call.path.split('/').nth(1) {
        Some("api") => admin::answer,
        Some("store-api") => store::answer,
        _ => return storefront::answer(world, call),
    };
    match shape::check(call) {
        Ok(()) => api(world, call),
        Err(shape) => world.refuse(shape),
    }
}
