//! What is believed about one shopper during one session. Nothing here can touch a shop belief.

use serde::{Deserialize, Serialize};

use super::customer::Views;
use super::{Belief, Verdict, Why};
use crate::act::Act;
use crate::cart::Cart;
use crate::need::{Need, SIZE};
use crate::percept::{Percept, SessionEvent};
use crate::summary::Summary;
use crate::time::Time;

/// The bound that holds even while the Summarizer is away.
const MAX_UNFOLDED_TURNS: usize = 64;
const MAX_TURN_CHARS: usize = 300;
/// A shopper has one size for each kind of thing.
const MAX_SIZES: usize = 4;

/// A message that has not been folded into the summary yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub number: u64,
    pub text: String,
    pub acts: Vec<Act>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionBeliefs {
    cart: Option<Belief<Cart>>,
    sizes: Vec<Belief<String>>,
    /// The latest wish, as stated.
    wish: Option<Belief<Need>>,
    /// The code of the language that the shopper writes in, where that is not the locale's.
    #[serde(skip_serializing_if = "Option::is_none")]
    language: Option<Belief<String>>,
    views: Views,
    turn_count: u64,
    turns: Vec<Turn>,
    summary: Option<Belief<Summary>>,
    /// Messages in a row that were not understood or found nothing.
    setbacks: u32,
}

impl SessionBeliefs {
    /// τ.
    pub fn revise(&mut self, percept: &Percept<SessionEvent>, now: Time) -> Verdict {
        match &percept.content {
            SessionEvent::Message { text, acts, cart } => {
                self.see_cart(cart.as_ref(), percept, now);
                self.hear(text, acts, percept, now)
            }
            SessionEvent::CartWritten { cart, .. } => self.see_cart(cart.as_ref(), percept, now),
            SessionEvent::CartRead { cart } => self.see_cart(Some(cart), percept, now),
            SessionEvent::Found { findings } => {
                self.setbacks = if findings.unmet.is_empty() { 0 } else { self.setbacks.saturating_add(1) };
                Verdict::Adopted(Why::Outcome)
            }
            SessionEvent::Viewed { product } => self.views.note(Belief::from_percept(product.clone(), percept, now)),
            SessionEvent::Ordered { lines } => {
                let mut cart = self.cart().clone();
                lines.iter().for_each(|line| cart.take_out(&line.sku, line.quantity));
                self.see_cart(Some(&cart), percept, now)
            }
            SessionEvent::Summarized { summary } => {
                if self.summary().is_some_and(|known| known.through_turn > summary.through_turn) {
                    return Verdict::Rejected(Why::OlderObservation);
                }
                self.turns.retain(|turn| turn.number > summary.through_turn);
                self.summary = Some(Belief::from_percept(summary.clone(), percept, now));
                Verdict::Adopted(Why::Outcome)
            }
            SessionEvent::DeliveryQuoted { .. } | SessionEvent::OrdersRead { .. } => Verdict::Adopted(Why::Outcome),
            SessionEvent::Due | SessionEvent::EndedByHand { .. } | SessionEvent::Closed { .. } => {
                Verdict::Unchanged(Why::NoClaim)
            }
        }
    }

    fn see_cart(&mut self, cart: Option<&Cart>, percept: &Percept<SessionEvent>, now: Time) -> Verdict {
        let Some(cart) = cart else { return Verdict::Rejected(Why::NoValue) };
        if cart == self.cart() {
            return Verdict::Unchanged(Why::SameValue);
        }
        self.cart = Some(Belief { source: "shop".into(), ..Belief::from_percept(cart.clone(), percept, now) });
        Verdict::Adopted(Why::ShopSaysSo)
    }

    fn hear(&mut self, text: &str, acts: &[Act], percept: &Percept<SessionEvent>, now: Time) -> Verdict {
        self.turn_count += 1;
        let text = text.chars().take(MAX_TURN_CHARS).collect();
        self.turns.push(Turn { number: self.turn_count, text, acts: acts.to_vec() });
        self.turns.drain(..self.turns.len().saturating_sub(MAX_UNFOLDED_TURNS));
        let mut verdict = Verdict::Unchanged(Why::NoClaim);
        for act in acts {
            let options = match act {
                Act::Seek { need, .. } => {
                    self.wish = Some(Belief::from_percept(need.clone(), percept, now));
                    verdict = Verdict::Adopted(Why::ShopperSaysSo);
                    &need.options
                }
                Act::Add { item, .. } | Act::Swap { to: item, .. } | Act::Point { item } if !item.is_guess => {
                    &item.options
                }
                Act::SwitchLanguage { code } => {
                    self.language = Some(Belief::from_percept(code.clone(), percept, now));
                    verdict = Verdict::Adopted(Why::ShopperSaysSo);
                    continue;
                }
                _ => continue,
            };
            if let Some(size) = options.get(SIZE) {
                self.sizes.retain(|known| known.value != *size);
                self.sizes.insert(0, Belief::from_percept(size.clone(), percept, now));
                self.sizes.truncate(MAX_SIZES);
                verdict = Verdict::Adopted(Why::ShopperSaysSo);
            }
        }
        if acts.iter().all(|act| matches!(act, Act::Unclear | Act::SwitchLanguage { .. } | Act::OnPage { .. })) {
            self.setbacks = self.setbacks.saturating_add(1);
        } else if !acts.iter().any(|act| matches!(act, Act::Seek { .. })) {
            self.setbacks = 0;
        }
        verdict
    }

    pub fn cart(&self) -> &Cart {
        static EMPTY: Cart = Cart { lines: Vec::new(), total: None, bill: None };
        self.cart.as_ref().map_or(&EMPTY, Belief::value)
    }

    /// The sizes that the shopper has stated, the latest first.
    pub fn sizes(&self) -> impl Iterator<Item = &String> {
        self.sizes.iter().map(Belief::value)
    }

    /// The session's locale, with the language that the shopper writes in.
    pub fn locale(&self, given: &str) -> String {
        let region = given.find(['-', '_']).map_or("", |at| &given[at..]);
        self.language.as_ref().map_or_else(|| given.to_owned(), |code| format!("{}{region}", code.value))
    }

    pub fn wish(&self) -> Option<&Belief<Need>> {
        self.wish.as_ref()
    }

    /// These beliefs after the shopper has withdrawn her consent.
    pub fn without_views(&self) -> Self {
        Self { views: Views::default(), ..self.clone() }
    }

    pub fn views(&self) -> &Views {
        &self.views
    }

    pub fn turn_count(&self) -> u64 {
        self.turn_count
    }

    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    pub fn summary(&self) -> Option<&Summary> {
        self.summary.as_ref().map(Belief::value)
    }

    pub fn setbacks(&self) -> u32 {
        self.setbacks
    }
}
