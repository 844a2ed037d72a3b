//! A headless Chromium of the test's own. With `FADEN_SCREENSHOTS=DIR`, `snap` leaves pictures there.
#![allow(dead_code, reason = "each test crate uses a part")]

use std::io::{BufRead, BufReader};
use std::ops::Deref;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::redis_server::free_port;

const NEEDS: &str = "this test needs Chromium and ChromeDriver: install the packages chromium and chromium-driver";
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server";

pub struct Browser {
    client: Client,
    _driver: Driver,
}

struct Driver {
    process: Child,
    folder: TempDir,
}

impl Browser {
    /// A desktop's.
    pub async fn start() -> Self {
        Self::showing(json!({"width": 1366, "height": 800, "pixelRatio": 1, "touch": false, "mobile": false})).await
    }

    pub async fn phone() -> Self {
        Self::showing(json!({"width": 375, "height": 700, "pixelRatio": 2, "touch": true, "mobile": true})).await
    }

    pub async fn sized(width: u32, height: u32) -> Self {
        Self::showing(json!({"width": width, "height": height, "pixelRatio": 1, "touch": true, "mobile": true})).await
    }

    async fn showing(screen: Value) -> Self {
        // Given port 0, the driver takes one that is free for IPv6, and exits if that is taken for IPv4.
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        let mut command = Command::new("chromedriver");
        command.arg(format!("--port={port}")).env("TMPDIR", folder.path()).process_group(0);
        let process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect(NEEDS);
        let mut driver = Driver { process, folder };
        let mut lines = BufReader::new(driver.process.stdout.as_mut().unwrap()).lines().map_while(Result::ok);
        assert!(lines.any(|line| line.contains("started successfully")), "ChromeDriver did not start on port {port}");

        let mut flags: Vec<_> = FLAGS.split(' ').collect();
        flags.push("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost");
        let is_root = driver.folder.path().metadata().unwrap().uid() == 0;
        flags.extend(is_root.then_some("--no-sandbox"));
        let options = json!({"args": flags, "mobileEmulation": {"deviceMetrics": screen}});
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities([("goog:chromeOptions".to_owned(), options)].into_iter().collect());
        let client = builder.connect(&format!("http://127.0.0.1:{port}")).await.expect(NEEDS);
        Self { client, _driver: driver }
    }

    pub async fn snap(&self, name: &str) {
        if let Some(folder) = std::env::var_os("FADEN_SCREENSHOTS") {
            std::fs::write(Path::new(&folder).join(format!("{name}.png")), self.screenshot().await.unwrap()).unwrap();
        }
    }
}

impl Deref for Browser {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // The browser's processes are in the driver's group.
        Command::new("sh").args(["-c", &format!("kill -KILL -{}", self.process.id())]).status().unwrap();
        self.process.wait().unwrap();
    }
}
