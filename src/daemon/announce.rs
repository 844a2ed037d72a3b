//! Telling a webhook of proposals that wait for approval. Each is announced at least once.

use std::sync::Arc;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use chrono::Utc;
use faden_actors::Agent;
use faden_actors::ports::store::Write;
use faden_actors::store::keys;
use faden_actors::supervision::Component;
use faden_bdi::intention::Intention;
use faden_bdi::reconsider::strategy::Discount;
use itertools::Itertools;
use secrecy::SecretString;
use serde_json::{Value, json};

use crate::adapters::webhook;
use crate::explain::Explainer;
use crate::explain::forecast::signed;
use crate::explain::words::{Language, say};
use crate::web::Site;

/// The proposals of one price file come within moments, and share a message.
const LOOK_EVERY: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(5 * 60);
const PROPOSALS_A_MESSAGE: usize = 100;
const PROPOSALS_IN_TEXT: usize = 10;

pub(crate) async fn run(site: Arc<Site>) {
    let (agent, settings, link) = (&site.agent, &site.settings.announce, site.settings.http.console_url("proposals"));
    let Some(url) = &settings.url else { return };
    let pauses =
        ExponentialBuilder::new().with_min_delay(2 * LOOK_EVERY).with_max_delay(LONGEST_PAUSE).without_max_times();
    let attempt = || async {
        if agent.is_leading() { announce(agent, url, settings.language, link.as_deref()).await } else { Ok(()) }
    };
    let report =
        |error: &anyhow::Error, _| agent.report(Component::Announcements, Some(format!("announce.url: {error:#}")));
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        _ = attempt.retry(pauses).notify(report).await;
        agent.report(Component::Announcements, None);
    }
}

async fn announce(agent: &Agent, url: &SecretString, language: Language, link: Option<&str>) -> anyhow::Result<()> {
    let world = agent.world();
    let ids = world.strategy.proposals().map(|proposal| proposal.id.as_str().into()).collect_vec();
    if ids.is_empty() {
        return Ok(());
    }
    let are_known = agent.store().are_marked(keys::ANNOUNCED, &ids).await?;
    let new = world.strategy.proposals().zip(are_known).filter(|(_, is_known)| !is_known).map(|(proposal, _)| proposal);
    let new = new.take(PROPOSALS_A_MESSAGE).collect_vec();
    if new.is_empty() {
        return Ok(());
    }
    let message = message(&new, Explainer { language, beliefs: &world.beliefs }, link);
    webhook::post(url, &message).await?;
    let members = new.iter().map(|proposal| (proposal.id.as_str().into(), proposal.deadline.timestamp_millis()));
    let writes = vec![
        Write::UnmarkThrough { key: keys::ANNOUNCED.to_owned(), score: Utc::now().timestamp_millis() },
        Write::Mark { key: keys::ANNOUNCED.to_owned(), members: members.collect() },
    ];
    agent.store().commit(writes.into()).await?;
    Ok(())
}

fn message(new: &[&Intention<Discount>], explainer: Explainer, link: Option<&str>) -> Value {
    let lines = new.iter().take(PROPOSALS_IN_TEXT);
    let lines = lines.map(|proposal| {
        let gain = proposal.plan.forecast.as_ref().map(|it| format!(" ({})", signed(it.gain, explainer.currency())));
        let grounds = explainer.market(proposal, &proposal.committed_on.threat, proposal.committed_on.room_percent);
        format!("• {}{}. {grounds}", explainer.discount(&proposal.plan), gain.unwrap_or_default())
    });
    let text = [say!(explainer.language, "announce", count = new.len())].into_iter().chain(lines).join("\n");
    // Chats read `<…>` as a link or a mention, and a competitor's name comes from a file.
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let proposals = new.iter().map(|proposal| {
        let threat = &proposal.committed_on.threat;
        json!({
            "id": proposal.id,
            "product": proposal.plan.product,
            "title": explainer.title(&proposal.plan.product),
            "percent": proposal.plan.percent,
            "competitor": threat.competitor,
            "competitor_price": threat.theirs.value(),
            "expected_gain": proposal.plan.forecast.as_ref().map(|forecast| forecast.gain),
            "deadline": proposal.deadline,
        })
    });
    let text = [text.as_str()].into_iter().chain(link).join("\n");
    json!({"text": text, "link": link, "proposals": proposals.collect_vec()})
}
