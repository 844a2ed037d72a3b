//! Mail to the shop's staff. Its sender and recipients come from the settings alone.

use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use lettre::message::Mailbox;
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

/// For a whole exchange, since the transport limits only the connecting.
const SEND_LIMIT: Duration = Duration::from_secs(30);

pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
    to: Vec<Mailbox>,
}

pub struct Mail {
    /// The same for a mail that is sent again, so that a mailbox can drop the repeat.
    pub id: String,
    pub follows: Option<String>,
    pub subject: String,
    pub text: String,
}

impl Mailer {
    pub fn new(smtp: &SecretString, from: Option<&str>, to: &[String]) -> anyhow::Result<Self> {
        let malformed =
            || anyhow!("handover.smtp must be like smtps://user:password@host or smtp://host:587?tls=required");
        let url = Url::parse(smtp.expose_secret()).map_err(|_| malformed())?;
        let is_encrypted =
            url.scheme() == "smtps" || url.query_pairs().any(|pair| pair == ("tls".into(), "required".into()));
        let is_local = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        ensure!(
            is_encrypted || is_local || url.password().is_none(),
            "handover.smtp would send its password unencrypted: use smtps:// or add ?tls=required"
        );
        let transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(url.as_str()).map_err(|_| malformed())?.build();
        let mailbox = |key: &str, text: &str| {
            text.parse::<Mailbox>().with_context(|| format!("handover.{key}: {text:?} is no e-mail address"))
        };
        let to = to.iter().map(|text| mailbox("to", text)).collect::<Result<Vec<_>, _>>()?;
        let from = from.map(|text| mailbox("from", text)).transpose()?.or(to.first().cloned());
        Ok(Self { transport, from: from.context("handover.to is empty")?, to })
    }

    pub async fn send(&self, Mail { id, follows, subject, text }: Mail) -> anyhow::Result<()> {
        let message_id = |id: String| format!("<{id}@{}>", self.from.email.domain());
        let automatic = HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into());
        let mut message =
            Message::builder().from(self.from.clone()).message_id(Some(message_id(id))).raw_header(automatic);
        message = self.to.iter().cloned().fold(message, |message, to| message.to(to));
        if let Some(first) = follows.map(message_id) {
            message = message.in_reply_to(first.clone()).references(first);
        }
        let message = message.subject(subject).header(ContentType::TEXT_PLAIN).body(text)?;
        in_time(self.transport.send(message)).await.map(drop)
    }

    /// Connects and logs in, and sends nothing.
    pub async fn probe(&self) -> anyhow::Result<String> {
        ensure!(in_time(self.transport.test_connection()).await?, "the mail server hung up");
        Ok("the server answers".to_owned())
    }
}

async fn in_time<T>(exchange: impl Future<Output = Result<T, lettre::transport::smtp::Error>>) -> anyhow::Result<T> {
    let outcome = tokio::time::timeout(SEND_LIMIT, exchange).await.context("the mail server does not answer")?;
    outcome.map_err(|error| anyhow!("cannot send mail: {error}"))
}
