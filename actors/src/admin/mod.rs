//! What an operator asks and decides.

pub mod approvals;
pub mod audit;
pub mod conversations;
pub mod inbox;
pub mod inspect;
pub mod notices;
pub mod privacy;
pub mod sessions;
pub mod teaching;
