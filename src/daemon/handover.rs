//! Telling staff of shoppers' requests, at least once by each way. No shopper's word goes into a header or a chat's line.

use std::sync::Arc;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use faden_actors::admin::inbox::Held;
use faden_actors::random_hex;
use faden_actors::settings::Way;
use faden_actors::supervision::Component;
use itertools::Itertools;
use secrecy::SecretString;
use serde_json::{Value, json};

use crate::adapters::mail::{Mail, Mailer};
use crate::adapters::webhook;
use crate::explain::request::Item;
use crate::explain::words::say;
use crate::web::Site;

const LOOK_EVERY: Duration = Duration::from_millis(300);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(super) enum Staff {
    ByMail(Box<Mailer>),
    ByWebhook(SecretString),
}

pub(super) async fn run(site: Arc<Site>, staff: Staff) {
    let (way, component, setting) = match staff {
        Staff::ByMail(_) => (Way::Mail, Component::HandoverMail, "handover.smtp"),
        Staff::ByWebhook(_) => (Way::Webhook, Component::HandoverWebhook, "handover.url"),
    };
    let (agent, per_hour) = (&site.agent, site.settings.handover.messages_per_hour);
    let send_all = || async {
        while agent.is_leading()
            && let Some(notice) = agent.inbox.next_notice(way, per_hour).await?
        {
            match &staff {
                _ if notice.requests.is_empty() => {}
                Staff::ByMail(mailer) => mailer.send(mail(&notice.requests, &site)).await?,
                Staff::ByWebhook(url) => webhook::post(url, &message(&notice.requests, &site)).await?,
            }
            agent.inbox.settled(way, notice).await?;
        }
        anyhow::Ok(())
    };
    let pauses = ExponentialBuilder::new().with_max_delay(LONGEST_PAUSE).without_max_times();
    let report = |error: &anyhow::Error, _| agent.report(component, Some(format!("{setting}: {error:#}")));
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        _ = send_all.retry(pauses).notify(report).await;
        agent.report(component, None);
    }
}

fn items(requests: &[Held], site: &Site) -> Vec<Item> {
    requests.iter().map(|held| Item::of(held, &site.agent, site.settings.handover.language)).collect()
}

fn headline(items: &[Item], site: &Site) -> String {
    match items {
        [item] => item.headline(site.settings.handover.language),
        _ => say!(site.settings.handover.language, "handover-many", count = items.len()),
    }
}

fn mail(requests: &[Held], site: &Site) -> Mail {
    let (l, items) = (site.settings.handover.language, items(requests, site));
    let (id, follows) = match requests {
        [Held { request, .. }] => {
            let notices = request.plan.notices;
            (format!("{}.{notices}", request.id), (notices > 1).then(|| format!("{}.1", request.id)))
        }
        _ => (format!("handover-{}", random_hex(8)), None),
    };
    let link = site.settings.http.console_url("inbox").unwrap_or_default();
    let end = format!("{} {link}", say!(l, "handover-footer"));
    let text = items.iter().map(|item| item.letter(l)).chain([end.trim_end().to_owned()]).join("\n\n");
    Mail { id, follows, subject: headline(&items, site), text }
}

fn message(requests: &[Held], site: &Site) -> Value {
    let (items, link) = (items(requests, site), site.settings.http.console_url("inbox"));
    let mut message = match &items[..] {
        [item] => json!(item),
        items => json!({"kind": "handovers", "items": items}),
    };
    message["text"] = [headline(&items, site)].into_iter().chain(link.clone()).join("\n").into();
    message["link"] = link.into();
    message
}
