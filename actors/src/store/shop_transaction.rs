//! A change to the shop's beliefs and strategy. It holds only on top of the world that it began with.

use std::collections::BTreeSet;
use std::time::Duration;

use chrono::Utc;
use faden_bdi::id::ProductId;

use super::journal::{self, ShopEntry};
use super::keys;
use super::record::encode;
use crate::ports::store::{EntryId, Guard, Transaction, Write};
use crate::random_hex;
use crate::world::World;

/// For the other replicas. One that is further behind loads all products.
const REPEATS_KEPT: usize = 128;
const REPEATS_LAST: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(crate) struct ShopTransaction {
    /// As it will be.
    pub world: World,
    pub touched: BTreeSet<ProductId>,
    /// The products of which a figure was reported again, once for each report.
    pub repeated: Vec<ProductId>,
    pub entry: Option<ShopEntry>,
    /// It is written to a full store too.
    pub is_urgent: bool,
    /// Besides those of the lease and the shop's version.
    pub guards: Vec<Guard>,
    pub writes: Vec<Write>,
}

impl ShopTransaction {
    pub fn on(world: &World) -> Self {
        Self { world: world.clone(), ..Self::default() }
    }

    /// Moves the head on, and gives all that is to be written if the lease still has this `holder`.
    pub fn seal(&mut self, holder: Option<&[u8]>) -> Transaction {
        let (mut guards, mut writes) = (std::mem::take(&mut self.guards), std::mem::take(&mut self.writes));
        let Self { world, touched, repeated, entry, is_urgent, .. } = self;
        let head = &mut world.head;
        let version = (head.version > 0).then(|| head.version.to_string());
        guards.push(Guard::holds(keys::LEASE, keys::HOLDER, holder));
        guards.push(Guard::holds(keys::SHOP, keys::VERSION, version.as_deref().map(str::as_bytes)));
        head.pauses += u64::from(head.is_paused != world.beliefs.is_paused());
        (head.version, head.is_paused) = (head.version + 1, world.beliefs.is_paused());
        head.response = world.beliefs.response().cloned();
        head.store_id.get_or_insert_with(|| random_hex(8));
        if !repeated.is_empty() {
            head.repeats += 1;
            let (id, products) = (Some(EntryId(head.repeats, 0)), BTreeSet::from_iter(&*repeated));
            let fields = vec![(journal::TOUCHED, encode(&products))];
            writes.push(Write::Append { log: keys::REPEATS.into(), id, fields, keep: Some(REPEATS_KEPT) });
            writes.push(Write::expire(keys::REPEATS, REPEATS_LAST));
        }
        if let Some(entry) = entry {
            head.journal = EntryId::at(Utc::now()).max(head.journal.next());
            let fields = vec![(journal::TOUCHED, encode(&touched)), entry.as_field()];
            // It is the one write that can be refused for its content, and a script does not roll back.
            writes.insert(0, Write::Append { log: keys::JOURNAL.into(), id: Some(head.journal), fields, keep: None });
        }
        if *is_urgent {
            writes.insert(0, Write::EvenIfFull);
        }
        let fields = vec![(keys::VERSION.into(), head.version.to_string().into()), (keys::HEAD.into(), encode(head))];
        writes.push(Write::Set { key: keys::SHOP.into(), fields });
        Transaction { guards, writes }
    }
}
