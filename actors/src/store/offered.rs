//! A session's journal holds the offers that ρ has read. Those of a product with many variants are nearly the same in
//! every turn and session, so they are stored once, under their digest.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use faden_bdi::offer::{Offer, OfferedVariant};
use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
use itertools::Itertools;

use super::journal::SessionEntry;
use super::keys;
use super::record::{decode, encode};
use crate::Error;
use crate::digest_hex;
use crate::ports::store::{Bytes, Store, Write};

const MAX_VARIANTS_IN_A_JOURNAL: usize = 24;
/// A short field, to tell whether the record is there.
const SIZE: &str = "size";

/// Records of variants, by their digests.
pub type Records = BTreeMap<String, Bytes>;

/// Calls `change` on each offer that `is_meant`. Steps that have read the same offers share the work.
fn change_offers(entry: &mut SessionEntry, is_meant: fn(&Offer) -> bool, mut change: impl FnMut(&mut Offer)) {
    for steps in entry.steps.chunk_by_mut(|one, other| one.offers == other.offers) {
        let mut offers = steps[0].offers.clone();
        if offers.iter().any(is_meant) {
            Arc::make_mut(&mut offers).iter_mut().filter(|offer| is_meant(offer)).for_each(&mut change);
            steps.iter_mut().for_each(|step| step.offers = offers.clone());
        }
    }
}

fn is_wide(offer: &Offer) -> bool {
    offer.variants.len() > MAX_VARIANTS_IN_A_JOURNAL
}

/// Takes the variants of wide products out of `entry`, and returns the writes that keep them.
pub(crate) async fn set_aside(
    store: &dyn Store,
    entry: &mut SessionEntry,
    kept: Duration,
) -> Result<Vec<Write>, Error> {
    let mut records = Records::new();
    change_offers(entry, is_wide, |offer| {
        let record = encode(&std::mem::take(&mut offer.variants));
        let digest = digest_hex(&record, 12);
        records.insert(keys::offered(offer.stored_variants.insert(digest)), record);
    });
    let sizes = store.fields(&records.keys().map(|key| (key.as_str(), SIZE)).collect_vec()).await?;
    let mut writes = Vec::new();
    for ((key, record), size) in records.into_iter().zip(sizes) {
        if size.is_none() {
            let packed = read_all(DeflateEncoder::new(&record[..], Compression::default()))?;
            let fields = vec![(SIZE.into(), record.len().to_string().into()), (keys::RECORD.into(), packed)];
            writes.push(Write::Set { key: key.clone(), fields });
        }
        writes.push(Write::Expire { key, after: kept });
    }
    Ok(writes)
}

/// For readers other than a replay: an entry of an earlier format holds all variants itself.
pub(super) fn drop_variants(entry: &mut SessionEntry) {
    change_offers(entry, is_wide, |offer| (offer.variants, offer.stored_variants) = (Vec::new(), Some(String::new())));
}

/// Those of the records that `entries` name which are still kept.
pub async fn read(store: &dyn Store, entries: &[SessionEntry]) -> Result<Records, Error> {
    let offers = entries.iter().flat_map(|entry| &entry.steps).flat_map(|step| step.offers.iter());
    let mut records = Records::new();
    for digest in offers.filter_map(|offer| offer.stored_variants.as_ref()).unique() {
        if let Some(packed) = store.fields(&[(&keys::offered(digest), keys::RECORD)]).await?.pop().flatten() {
            records.insert(digest.clone(), read_all(DeflateDecoder::new(&packed[..]))?);
        }
    }
    Ok(records)
}

/// Puts the variants back. Returns whether all were there.
pub fn fill(entry: &mut SessionEntry, records: &Records) -> Result<bool, Error> {
    let mut outcome = Ok(true);
    let fill = |offer: &mut Offer| match offer
        .stored_variants
        .take()
        .and_then(|digest| records.get(&digest))
        .map(|it| decode::<Vec<OfferedVariant>>(it))
    {
        Some(Ok(variants)) => offer.variants = variants,
        Some(Err(error)) => outcome = Err(error),
        None => outcome = outcome.clone().and(Ok(false)),
    };
    change_offers(entry, |offer| offer.stored_variants.is_some(), fill);
    outcome
}

fn read_all(mut reader: impl Read) -> Result<Bytes, Error> {
    let mut bytes = Bytes::new();
    reader.read_to_end(&mut bytes).map_err(|error| Error::Unreadable(error.to_string()))?;
    Ok(bytes)
}
