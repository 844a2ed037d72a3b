//! What is believed about one shopper during one session. Nothing here can touch a shop belief.

use serde::{Deserialize, Serialize};

use super::customer::Views;
use super::{Belief, Verdict, Why};
use crate::act::Act;
use crate::id::{ProductId, Sku};
use crate::money::Money;
use crate::need::{Need, SIZE};
use crate::percept::{Percept, SessionNews};
use crate::time::Time;

/// The bound that holds even while the Summarizer is away.
const MAX_UNFOLDED_TURNS: usize = 64;
const MAX_TURN_CHARS: usize = 300;
/// A shopper has one size for each kind of thing.
const MAX_SIZES: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cart {
    pub lines: Vec<CartLine>,
    /// What a connected shop would charge for the goods, after its promotions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<Money>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CartLine {
    pub sku: Sku,
    pub quantity: u32,
    /// The unit price that a connected shop charges on this line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price: Option<Money>,
}

impl Cart {
    pub fn quantity(&self, sku: &Sku) -> u32 {
        self.lines.iter().find(|line| line.sku == *sku).map_or(0, |line| line.quantity)
    }

    pub fn set(&mut self, sku: &Sku, quantity: u32) {
        match self.lines.iter_mut().find(|line| line.sku == *sku) {
            Some(line) => line.quantity = quantity,
            None => self.lines.push(CartLine { sku: sku.clone(), quantity, price: None }),
        }
        self.lines.retain(|line| line.quantity > 0);
    }
}

/// A message that has not been folded into the summary yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub number: u64,
    pub text: String,
    pub acts: Vec<Act>,
}

/// The gist of all turns up to `through_turn`. Every list in it is bounded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub through_turn: u64,
    pub sought: Vec<String>,
    /// Products that the shopper spoke of, the latest last.
    pub discussed: Vec<ProductId>,
    /// The latest first.
    pub sizes: Vec<String>,
    pub unanswered: Vec<String>,
    /// In a language model's words. No decision reads it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gist: Option<String>,
    /// For staff. Written when the visit is over.
    pub note: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionBeliefs {
    cart: Option<Belief<Cart>>,
    sizes: Vec<Belief<String>>,
    /// The latest wish, as stated.
    wish: Option<Belief<Need>>,
    views: Views,
    turn_count: u64,
    turns: Vec<Turn>,
    summary: Option<Belief<Summary>>,
    /// Messages in a row that were not understood or found nothing.
    setbacks: u32,
}

impl SessionBeliefs {
    /// τ.
    pub fn revise(&mut self, percept: &Percept<SessionNews>, now: Time) -> Verdict {
        match &percept.content {
            SessionNews::Message { text, acts, cart } => {
                self.see_cart(cart.as_ref(), percept, now);
                self.hear(text, acts, percept, now)
            }
            SessionNews::CartWritten { cart, .. } => self.see_cart(cart.as_ref(), percept, now),
            SessionNews::Found { findings } => {
                self.setbacks = if findings.unmet.is_empty() { 0 } else { self.setbacks.saturating_add(1) };
                Verdict::Adopted(Why::Outcome)
            }
            SessionNews::Viewed { product } => self.views.note(Belief::from_percept(product.clone(), percept, now)),
            SessionNews::Ordered { lines } => {
                let mut cart = self.cart().clone();
                for line in lines {
                    cart.set(&line.sku, cart.quantity(&line.sku).saturating_sub(line.quantity));
                }
                self.see_cart(Some(&cart), percept, now)
            }
            SessionNews::Summarized { summary } => {
                if self.summary().is_some_and(|known| known.through_turn > summary.through_turn) {
                    return Verdict::Rejected(Why::OlderObservation);
                }
                self.turns.retain(|turn| turn.number > summary.through_turn);
                self.summary = Some(Belief::from_percept(summary.clone(), percept, now));
                Verdict::Adopted(Why::Outcome)
            }
            SessionNews::Due | SessionNews::EndedByHand { .. } => Verdict::Unchanged(Why::NoClaim),
        }
    }

    fn see_cart(&mut self, cart: Option<&Cart>, percept: &Percept<SessionNews>, now: Time) -> Verdict {
        let Some(cart) = cart else { return Verdict::Rejected(Why::NoValue) };
        if cart == self.cart() {
            return Verdict::Unchanged(Why::SameValue);
        }
        self.cart = Some(Belief { source: "shop".into(), ..Belief::from_percept(cart.clone(), percept, now) });
        Verdict::Adopted(Why::ShopSaysSo)
    }

    fn hear(&mut self, text: &str, acts: &[Act], percept: &Percept<SessionNews>, now: Time) -> Verdict {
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
                _ => continue,
            };
            if let Some(size) = options.get(SIZE) {
                self.sizes.retain(|known| known.value != *size);
                self.sizes.insert(0, Belief::from_percept(size.clone(), percept, now));
                self.sizes.truncate(MAX_SIZES);
                verdict = Verdict::Adopted(Why::ShopperSaysSo);
            }
        }
        if acts.iter().all(|act| *act == Act::Unclear) {
            self.setbacks = self.setbacks.saturating_add(1);
        } else if !acts.iter().any(|act| matches!(act, Act::Seek { .. })) {
            self.setbacks = 0;
        }
        verdict
    }

    pub fn cart(&self) -> &Cart {
        static EMPTY: Cart = Cart { lines: Vec::new(), total: None };
        self.cart.as_ref().map_or(&EMPTY, Belief::value)
    }

    /// The sizes that the shopper has stated, the latest first.
    pub fn sizes(&self) -> impl Iterator<Item = &String> {
        self.sizes.iter().map(Belief::value)
    }

    pub fn wish(&self) -> Option<&Belief<Need>> {
        self.wish.as_ref()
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
