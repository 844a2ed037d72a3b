//! Running the leader's tasks.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::task::JoinSet;

use crate::Error;
use crate::shared::Shared;
use crate::supervision::Monitor;

const LOOK_FOR_ROOM_EVERY: Duration = Duration::from_secs(1);

/// Work that runs as long as the leadership, with the part whose health a panic in it counts against.
pub(crate) type Task = (Arc<Monitor>, BoxFuture<'static, Result<(), Error>>);

/// Until one of them ends. One that a full store has stopped starts again once there is room.
pub(super) async fn run(shared: &Arc<Shared>, tasks: &impl Fn() -> Vec<Task>) -> Result<(), Error> {
    let (mut running, mut started) = (JoinSet::new(), HashMap::new());
    for (place, (part, task)) in tasks().into_iter().enumerate() {
        started.insert(running.spawn(task).id(), (place, part));
    }
    let outcome = loop {
        match running.join_next_with_id().await {
            Some(Ok((id, Err(error)))) if error.is_store_full() => {
                let Some((place, part)) = started.remove(&id) else { break Err(error) };
                let (_, task) = tasks().swap_remove(place);
                started.insert(running.spawn(room(shared.clone()).then(|()| task)).id(), (place, part));
            }
            Some(Ok((_, outcome))) => break outcome,
            Some(Err(panic)) => {
                started[&panic.id()].1.count_restart();
                shared.supervisor.count_restart();
                break Ok(());
            }
            None => break Ok(()),
        }
    };
    running.shutdown().await;
    outcome
}

async fn room(shared: Arc<Shared>) {
    loop {
        tokio::time::sleep(LOOK_FOR_ROOM_EVERY).await;
        if shared.store().check_room().await.is_ok() {
            return;
        }
    }
}
