//! What the Planner asks of the other actors. Commands state a target, so repeating one is harmless.

mod session;
mod shop;

pub use self::session::*;
pub use self::shop::*;
