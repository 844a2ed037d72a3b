//! Readiness and the watchdog for systemd. Without systemd, each notification does nothing.

use std::time::Duration;

use faden_actors::Agent;
use sd_notify::NotifyState;

const LOOK_EVERY: Duration = Duration::from_secs(1);

fn notify(states: &[NotifyState]) {
    if let Err(error) = sd_notify::notify(states) {
        tracing::debug!(%error, "systemd was not notified");
    }
}

/// The start counts as done once the actors run: a shop can only register with a daemon that has started.
pub(super) async fn keep_notifying(agent: Agent) {
    if std::env::var_os("NOTIFY_SOCKET").is_none() {
        return;
    }
    let every = sd_notify::watchdog_enabled().map_or(LOOK_EVERY, |patience| LOOK_EVERY.min(patience / 4));
    let status = async {
        loop {
            let status = agent.readiness().await.map_or_else(|error| error.to_string(), |()| "serving".to_owned());
            notify(&[NotifyState::Status(&status.replace('\n', " "))]);
            tokio::time::sleep(LOOK_EVERY).await;
        }
    };
    let watchdog = async {
        loop {
            if agent.liveness().is_ok() {
                notify(&[NotifyState::Ready, NotifyState::Watchdog]);
            }
            tokio::time::sleep(every).await;
        }
    };
    tokio::join!(status, watchdog);
}

pub(super) fn announce_stop() {
    notify(&[NotifyState::Stopping]);
}
