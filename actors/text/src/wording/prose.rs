//! A language model's advice, with its placeholders filled from the offers.

use faden_bdi::command::Say;
use faden_bdi::id::ProductId;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Writer;

pub struct Prose {
    /// The place in the speech of what it puts into words.
    pub at: usize,
    pub pieces: Vec<Piece>,
    pub sources: Vec<Source>,
}

/// A placeholder has the place of its product among those that are shown.
#[derive(Debug, PartialEq)]
pub enum Piece {
    Text(String),
    Product(usize),
    Price(usize),
    Stock(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Source {
    #[schema(value_type = String)]
    pub product: ProductId,
    pub text: String,
}

impl Writer<'_> {
    /// A numbered list stays, since the shopper counts in it.
    pub(super) fn prose(&mut self, say: &Say, prose: &Prose) {
        match say {
            Say::List { .. } => self.say(say),
            Say::Comparison { items } => self.numbered(items),
            _ => {}
        }
        let items = say.showings();
        let filled = prose.pieces.iter().filter_map(|piece| match piece {
            Piece::Text(text) => Some(text.clone()),
            Piece::Product(at) => Some(self.title(&items.get(*at)?.product)),
            Piece::Price(at) => Some(self.price(items.get(*at)?)),
            Piece::Stock(at) => {
                let item = items.get(*at)?;
                let release =
                    self.offer(&item.product).and_then(|offer| self.release(offer)).filter(|_| item.is_buyable);
                Some(
                    release
                        .unwrap_or_else(|| self.fill(if item.is_buyable { "in-stock" } else { "out-of-stock" }, &[])),
                )
            }
        });
        self.push(&filled.collect::<String>());
    }
}
