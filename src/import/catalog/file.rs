//! Where the product file is.

use std::path::{Path, PathBuf};

use anyhow::Context;
use faden_actors::digest_hex;
use faden_bdi::time::Time;
use secrecy::{ExposeSecret, SecretString};

use super::{Catalog, Defaults};
use crate::import::download::download;
use crate::import::{MAX_BYTES, load};

#[derive(Clone, Debug)]
pub enum ProductFile {
    At(PathBuf),
    /// It may hold a key, as that of a Shopware product export does.
    Url(SecretString),
    BuiltIn(&'static [u8]),
}

pub struct Contents {
    bytes: Vec<u8>,
    pub digest: String,
    pub saved_at: Option<Time>,
}

fn digest(bytes: &[u8]) -> String {
    digest_hex(bytes, 8)
}

impl Contents {
    fn new(bytes: Vec<u8>, saved_at: Option<Time>) -> Self {
        Self { digest: digest(&bytes), bytes, saved_at }
    }

    fn of_file(path: &Path) -> anyhow::Result<Self> {
        Ok(Self::new(load(path)?, path.metadata().and_then(|file| file.modified()).ok().map(Time::from)))
    }
}

pub fn is_url(text: &str) -> bool {
    text.starts_with("https://") || text.starts_with("http://")
}

impl ProductFile {
    /// As a setting or an argument names it.
    pub fn named(path: &Path) -> Self {
        path.to_str().filter(|text| is_url(text)).map_or_else(|| Self::At(path.to_owned()), |url| Self::Url(url.into()))
    }

    pub fn path(&self) -> Option<&Path> {
        if let Self::At(path) = self { Some(path) } else { None }
    }

    pub fn url_digest(&self) -> Option<String> {
        if let Self::Url(url) = self { Some(digest(url.expose_secret().as_bytes())) } else { None }
    }

    /// `None` for a URL.
    pub fn load_local(&self) -> Option<anyhow::Result<Contents>> {
        match self {
            Self::At(path) => Some(Contents::of_file(path)),
            Self::BuiltIn(bytes) => Some(Ok(Contents::new(bytes.to_vec(), None))),
            Self::Url(_) => None,
        }
    }

    pub async fn load(&self) -> anyhow::Result<Contents> {
        match self.clone() {
            Self::At(path) => tokio::task::spawn_blocking(move || Contents::of_file(&path)).await?,
            Self::BuiltIn(bytes) => Ok(Contents::new(bytes.to_vec(), None)),
            Self::Url(url) => {
                let file = download(url.expose_secret(), (MAX_BYTES >> 20, "the limit for a file")).await;
                let file = file.context("cannot fetch the product file")?;
                Ok(Contents::new(file.bytes, file.modified_at))
            }
        }
    }

    pub fn parse(&self, contents: &Contents, defaults: &Defaults) -> anyhow::Result<Catalog> {
        let name = || self.path().map(|path| format!(" {}", path.display())).unwrap_or_default();
        super::parse(&contents.bytes, defaults).with_context(|| format!("the product file{}", name()))
    }

    pub async fn read(&self, defaults: &Defaults) -> anyhow::Result<Catalog> {
        self.parse(&self.load().await?, defaults)
    }
}
