//! The form of every stored record: JSON under a format version.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::ports::store::Bytes;

/// Each format only adds fields and variants, which an older faden would drop or misread.
pub const FORMAT: u32 = 3;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: Format,
    record: T,
}

#[derive(Serialize, Deserialize)]
#[serde(try_from = "u32")]
struct Format(u32);

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(format: u32) -> Result<Self, String> {
        match format {
            1..=FORMAT => Ok(Self(format)),
            _ => Err(format!("it has format {format} and this faden reads up to format {FORMAT}, so upgrade faden")),
        }
    }
}

pub fn encode<T: Serialize>(record: &T) -> Bytes {
    serde_json::to_vec(&Versioned { format: Format(FORMAT), record }).expect("records have text for keys")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    let versioned: Versioned<T> =
        serde_json::from_slice(bytes).map_err(|error| Error::Unreadable(error.to_string()))?;
    Ok(versioned.record)
}

pub fn decode_some<T: DeserializeOwned>(bytes: Option<impl AsRef<[u8]>>) -> Result<Option<T>, Error> {
    bytes.map(|bytes| decode(bytes.as_ref())).transpose()
}
