//! A mail server of the test's own, on loopback, which keeps what it gets in a Maildir.
#![allow(dead_code, reason = "each test crate uses a part")]

use std::net::TcpStream;
use std::process::{Child, Command};

use mail_parser::{Message, MessageParser};
use tempfile::TempDir;

use crate::daemon::eventually;
use crate::redis_server::free_port;

pub struct Smtp {
    pub url: String,
    port: u16,
    folder: TempDir,
    process: Option<Child>,
}

impl Smtp {
    /// It has an address, and does not listen yet.
    pub fn away() -> Self {
        let port = free_port();
        Self { url: format!("smtp://127.0.0.1:{port}"), port, folder: tempfile::tempdir().unwrap(), process: None }
    }

    pub async fn start() -> Self {
        let mut smtp = Self::away();
        smtp.listen().await;
        smtp
    }

    pub async fn listen(&mut self) {
        let (mut command, address) = (Command::new("aiosmtpd"), format!("127.0.0.1:{}", self.port));
        command.args(["--nosetuid", "--listen", &address, "--class", "aiosmtpd.handlers.Mailbox"]);
        let process = command.arg(self.folder.path().join("mail")).spawn();
        self.process = Some(process.expect("this test needs a mail server: install the package python3-aiosmtpd"));
        eventually("the mail server listens", async || TcpStream::connect(&address).ok()).await;
    }

    /// The oldest first. The header `X-RcptTo` has the envelope's recipients.
    pub fn mails(&self) -> Vec<Message<'static>> {
        let files = self.folder.path().join("mail/new").read_dir().into_iter().flatten();
        let mut files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
        files.sort_by_key(|path| path.metadata().unwrap().modified().unwrap());
        files
            .iter()
            .map(|path| MessageParser::default().parse(&std::fs::read(path).unwrap()).unwrap().into_owned())
            .collect()
    }

    /// Waits for a mail whose subject or text has these words.
    pub async fn mail_with(&self, words: &str) -> Message<'static> {
        let has = |mail: &Message| mail.subject().unwrap().contains(words) || text(mail).contains(words);
        eventually(&format!("a mail has {words:?}"), async || self.mails().into_iter().find(has)).await
    }
}

pub fn text(mail: &Message) -> String {
    mail.body_text(0).unwrap().replace("\r\n", "\n")
}

impl Drop for Smtp {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }
}
