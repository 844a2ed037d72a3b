//! What faden keeps, in which form, and under which keys.

pub(crate) mod archive;
pub(crate) mod delisted;
pub mod history;
pub mod journal;
pub mod keys;
pub mod kpi;
pub mod offered;
pub(crate) mod products;
pub mod record;
pub(crate) mod shop_transaction;
pub(crate) mod unread;
mod vault;
