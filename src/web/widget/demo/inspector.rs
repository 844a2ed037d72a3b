//! The live view: what faden believes, desires and intends, read from its world and its journals.

use faden_actors::ports::store::{EntryId, Take};
use faden_actors::store::journal::{self, SessionStep, ShopEntry, ShopStep};
use faden_actors::world::World;
use faden_actors::{Agent, Error};
use faden_bdi::belief::product::Product;
use faden_bdi::belief::session::SessionBeliefs;
use faden_bdi::desire::Ranking;
use faden_bdi::id::SessionId;
use faden_bdi::intention::{Intention, Plan};
use faden_bdi::reconsider::strategy::StrategyIntention;
use faden_bdi::step::session::SessionState;
use itertools::Itertools;
use maud::{Markup, html};

use super::examples::EXAMPLES;
use crate::explain::Explainer;
use crate::explain::words::Language;

const JOURNAL_ENTRIES: usize = 40;
const ENDED_SHOWN: usize = 1;
const PURCHASES_SHOWN: usize = 2;
const STEPS_SHOWN: usize = 6;

/// The steps are in order, the latest last.
pub(super) struct Seen {
    shopper: SessionState,
    session_steps: Vec<SessionStep>,
    shop_steps: Vec<ShopStep>,
    strategy: Vec<StrategyIntention>,
}

impl Seen {
    pub async fn read(agent: &Agent, session: Option<&SessionId>) -> Result<Self, Error> {
        let (store, mut shopper, mut session_steps) = (agent.store().as_ref(), SessionState::default(), Vec::new());
        // The browser may remember a session of an earlier run.
        if let Some(id) = session
            && let Ok(session) = agent.sessions.record(id).await
        {
            shopper = session.state;
            session_steps.extend(journal::of_session(store, id).await?.into_iter().flat_map(|(_, entry)| entry.steps));
        }
        let entries = journal::of_shop(store, EntryId::MIN, Take::Last(JOURNAL_ENTRIES)).await?.into_iter().rev();
        let shop_steps =
            entries.flat_map(|(_, entry)| if let ShopEntry::Steps(steps) = entry { steps } else { Vec::new() });
        let strategy = agent.inspector.strategy_intentions(ENDED_SHOWN).await?;
        Ok(Self { shopper, session_steps, shop_steps: shop_steps.collect(), strategy })
    }

    pub fn trace(&self, world: &World) -> Markup {
        let explainer = Explainer { language: Language::En, beliefs: &world.beliefs };
        let of_shop = self.shop_steps.iter().map(|step| (step.now, explainer.narrate_shop(step)));
        let of_session = self.session_steps.iter().map(|step| (step.now, explainer.narrate_session(step)));
        let steps = of_shop.chain(of_session).filter(|(_, lines)| !lines.is_empty()).sorted_by_key(|(now, _)| *now);
        html! {
            @if steps.len() == 0 { p.quiet { "Nothing yet. Press a button above, or write in the chat." } }
            @for (_, lines) in steps.rev().take(STEPS_SHOWN) {
                dl { @for (label, text) in lines { dt class=(label) { (label) } dd { (text) } } }
            }
        }
    }

    pub fn inspector(&self, world: &World) -> Markup {
        let flagship = world.beliefs.product(EXAMPLES.flagship.as_str());
        let title = flagship.map(|product| product.listing().title.as_str()).unwrap_or_default();
        let mut rankings = self.shop_steps.iter().flat_map(|step| &step.decision.desires);
        let for_flagship = rankings.rfind(|(product, _)| *product == EXAMPLES.flagship);
        let explainer = Explainer { language: Language::En, beliefs: &world.beliefs };
        let purchases = self.shopper.agenda.intentions();
        html! {
            section.belief {
                h2 { "Beliefs " small { "what it holds to be true" } }
                h3 { "This shopper" }
                (shopper_beliefs(&self.shopper.beliefs, explainer))
                h3 { (title) }
                @if let Some(product) = flagship { (product_beliefs(product)) }
            }
            section.desires {
                h2 { "Desires " small { "what it wants, the strongest first" } }
                h3 { "This shopper" }
                (desires(self.session_steps.last().map(|step| &step.decision.desires)))
                h3 { (title) }
                (desires(for_flagship.map(|(_, ranking)| ranking)))
            }
            section.intention {
                h2 { "Intentions " small { "what it has committed to" } }
                h3 { "This shopper" }
                @for purchase in purchases.iter().rev().take(PURCHASES_SHOWN) {
                    (intention(purchase, &explainer.purchase(&purchase.subject)))
                }
                @if purchases.is_empty() { p.quiet { "None yet." } }
                h3 { "The shop" }
                @for held in &self.strategy {
                    @match held {
                        StrategyIntention::Steer(steer) => (intention(steer, &explainer.intention(held))),
                        StrategyIntention::Discount(discount) => (intention(discount, &explainer.intention(held))),
                    }
                }
                @if self.strategy.is_empty() { p.quiet { "None yet." } }
            }
        }
    }
}

fn shopper_beliefs(beliefs: &SessionBeliefs, explainer: Explainer) -> Markup {
    let (cart, views) = (Some(beliefs.cart()).filter(|cart| !cart.lines.is_empty()), beliefs.views().latest_first());
    let facts = [
        ("wants", beliefs.wish().map(|wish| explainer.need(wish.value())).unwrap_or_default()),
        ("size", beliefs.sizes().join(", ")),
        ("cart", cart.map(|cart| explainer.cart(cart)).unwrap_or_default()),
        ("viewed", views.iter().take(4).map(|view| explainer.title(view.value())).join(", ")),
    ];
    let facts = facts.iter().filter(|(_, value)| !value.is_empty()).collect_vec();
    html! {
        dl { @for (name, value) in &facts { dt { (name) } dd { (value) } } }
        @if facts.is_empty() { p.quiet { "Nothing yet." } }
    }
}

fn product_beliefs(product: &Product) -> Markup {
    html! {
        dl {
            @if let Some(price) = product.variants().iter().find_map(|variant| variant.price()) {
                dt { "price" }
                dd { (price.value()) " " span.quiet { "from " (price.source()) } }
            }
            @for rival in product.rivals() {
                @if let Some(price) = rival.price() { dt { (rival.name()) } dd { (price.value()) } }
            }
            dt { "stock" }
            dd { ul.chips {
                @for variant in product.variants() {
                    @if let Some(stock) = variant.stock() {
                        li { span.quiet { (variant.options().values().join(" ")) ":" } " " b { (stock.value()) } }
                    }
                }
            } }
        }
    }
}

fn desires(ranking: Option<&Ranking>) -> Markup {
    let ranked = ranking.map_or(&[][..], |ranking| &ranking.0);
    html! {
        @for ranked in ranked {
            label.desire { (Language::En.term("desire", &ranked.desire)) meter value=(ranked.priority) {} (format!("{:.2}", ranked.priority)) }
        }
        @if ranked.is_empty() { p.quiet { "None at the moment." } }
    }
}

fn intention<P: Plan>(intention: &Intention<P>, title: &str) -> Markup {
    let status = Language::En.term("status", &intention.status());
    html! {
        div.held data-status=(status) {
            strong { (title) }
            span.status { (status) }
            span.quiet { "Because " (Language::En.term("reason", &intention.reason())) "." }
        }
    }
}
