//! The running daemon: an agent, its HTTP server and the tasks that feed it, from start to exit.

mod announce;
pub mod assembly;
mod handover;
pub mod log;
mod systemd;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use actix_web::dev::ServerHandle;
use anyhow::{Context, anyhow};
use backon::{ConstantBuilder, Retryable};
use faden_actors::supervision::Component;
use faden_actors::{Agent, Dependencies};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::assembly::AnyShop;
use self::handover::Staff;
use crate::adapters::{amqp, store};
use crate::import::poll;
use crate::settings::Settings;
use crate::web::{self, Site};

pub struct Daemon {
    pub site: Arc<Site>,
    pub address: SocketAddr,
    server: JoinHandle<std::io::Result<()>>,
    server_handle: ServerHandle,
    signals: [Signal; 2],
    tasks: TaskTracker,
    stopping: CancellationToken,
}

pub async fn serve(settings: Settings) -> anyhow::Result<()> {
    let store = store::open(&settings.store)?;
    let shop = AnyShop::open(&settings, &store)?;
    let dependencies = assembly::dependencies(&settings, store, &shop)?;
    if settings.http.admin_token.is_none() {
        tracing::warn!("http.admin_token is not set, so the operator routes and the console are closed");
    }
    let daemon = Daemon::start(settings, dependencies, shop, false)?;
    daemon.beside(warn_of_risks(daemon.site.agent.clone()));
    daemon.run().await
}

impl Daemon {
    pub fn start(settings: Settings, dependencies: Dependencies, shop: AnyShop, is_demo: bool) -> anyhow::Result<Self> {
        let (listen, mailer) = (settings.http.listen, settings.handover.mailer()?);
        let listener = TcpListener::bind(listen).with_context(|| format!("cannot listen on {listen} (http.listen)"))?;
        let (address, signals) =
            (listener.local_addr()?, [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]);
        let site = Arc::new(Site::new(Agent::start(dependencies), settings, shop.shopware(), is_demo));
        let server = web::serve(site.clone(), listener)?;
        tracing::info!(version = env!("CARGO_PKG_VERSION"), %address, "listening");
        let (server_handle, (tasks, stopping)) = (server.handle(), Default::default());
        let daemon = Self { site, address, server: tokio::spawn(server), server_handle, signals, tasks, stopping };
        daemon.start_tasks(shop);
        let by_webhook = daemon.site.settings.handover.url.clone().map(Staff::ByWebhook);
        for staff in mailer.map(|mailer| Staff::ByMail(mailer.into())).into_iter().chain(by_webhook) {
            daemon.beside(handover::run(daemon.site.clone(), staff));
        }
        Ok(daemon)
    }

    fn start_tasks(&self, shop: AnyShop) {
        let (site, agent) = (self.site.clone(), &self.site.agent);
        let intake = Arc::new(agent.queue().clone());
        self.beside(async move { site.forget_idle_clients().await });
        self.beside(systemd::keep_notifying(agent.clone()));
        self.beside(crate::adapters::models::report_indexing(agent.clone()));
        self.beside(crate::adapters::models::keep_loaded(agent.clone()));
        self.beside(poll::run(
            agent.clone(),
            self.site.settings.prices.clone(),
            self.site.settings.limits.upload_megabytes.get().into(),
        ));
        self.beside(announce::run(self.site.clone()));
        match shop {
            AnyShop::File(shop) => self.beside(shop.watch(intake.clone())),
            AnyShop::Shopware(shop) => self.beside(shop.watch(self.stopping.clone())),
        }
        if self.site.settings.amqp.url.is_some() {
            let (status, mut statuses) = watch::channel(Ok(()));
            self.tasks.spawn(amqp::run(self.site.settings.amqp.clone(), intake, status, self.stopping.clone()));
            let agent = agent.clone();
            self.beside(async move {
                while statuses.changed().await.is_ok() {
                    let trouble = statuses.borrow_and_update().clone().err();
                    agent.report(
                        Component::Amqp,
                        trouble.map(|cause| format!("the AMQP queue is not being read: {cause}")),
                    );
                }
            });
        }
    }

    /// Runs `task` until it ends or the daemon does.
    pub fn beside(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(task));
    }

    /// Serves until a signal comes or the supervisor gives up, and then drains.
    pub async fn run(mut self) -> anyhow::Result<()> {
        let (agent, [terminate, interrupt]) = (&self.site.agent, &mut self.signals);
        let outcome = tokio::select! {
            _ = terminate.recv() => Ok(()),
            _ = interrupt.recv() => Ok(()),
            cause = agent.given_up() => Err(anyhow!("the supervisor has given up: {cause}")),
            ended = &mut self.server => Err(anyhow!("the HTTP server has ended: {ended:?}")),
        };
        tracing::info!("draining");
        systemd::announce_stop();
        self.stopping.cancel();
        self.tasks.close();
        // The server goes last, since turns run on its threads, and until then it tells a balancer to stay away.
        tokio::join!(agent.drain(), self.tasks.wait());
        self.server_handle.stop(true).await;
        outcome
    }
}

async fn warn_of_risks(agent: Agent) {
    let risks = (|| agent.store().risks()).retry(ConstantBuilder::new().without_max_times()).await;
    risks.iter().flatten().for_each(|risk| tracing::warn!("{risk}"));
}
