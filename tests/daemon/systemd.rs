//! What the daemon tells systemd.

use tokio::net::UnixDatagram;

use crate::daemon::{Daemon, PATIENCE, faden};

async fn hears(socket: &UnixDatagram, state: &str) {
    let listen = async {
        let mut buffer = [0; 512];
        loop {
            let length = socket.recv(&mut buffer).await.unwrap();
            if String::from_utf8_lossy(&buffer[..length]).lines().any(|line| line == state) {
                return;
            }
        }
    };
    tokio::time::timeout(PATIENCE, listen).await.unwrap_or_else(|_| panic!("{state} never came"));
}

#[tokio::test]
async fn readiness_the_watchdog_and_the_stop_are_notified() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notify");
    let socket = UnixDatagram::bind(&path).unwrap();
    let daemon = Daemon::launch_as(faden(&[]).env("NOTIFY_SOCKET", &path).arg("serve")).await;
    for state in ["READY=1", "STATUS=serving", "WATCHDOG=1"] {
        hears(&socket, state).await;
    }
    tokio::join!(daemon.stop(), hears(&socket, "STOPPING=1"));
}
