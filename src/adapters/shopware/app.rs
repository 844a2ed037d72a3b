//! Writes the app that connects a shop to this daemon.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use maud::Render;
use secrecy::ExposeSecret;
use url::Url;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::Settings;
use super::settings::{DEFAULT_APP_NAME, check_url};

/// A snippet file serves only the very locale in its name.
const FILES: [(&str, &str); 9] = [
    ("manifest.xml", include_str!("app/manifest.xml")),
    ("Resources/views/storefront/base.html.twig", include_str!("app/base.html.twig")),
    ("Resources/snippet/faden.de-CH.json", include_str!("app/faden.de-DE.json")),
    ("Resources/snippet/faden.de-DE.json", include_str!("app/faden.de-DE.json")),
    ("Resources/snippet/faden.en-GB.json", include_str!("app/faden.en-GB.json")),
    ("Resources/snippet/faden.fr-CH.json", include_str!("app/faden.fr-CH.json")),
    ("Resources/snippet/faden.fr-FR.json", include_str!("app/faden.fr-CH.json")),
    ("Resources/snippet/faden.it-CH.json", include_str!("app/faden.it-CH.json")),
    ("Resources/snippet/faden.it-IT.json", include_str!("app/faden.it-CH.json")),
];

/// Writes the app's folder into `directory` and returns its path. The same lies beside it as a zip, for an upload.
pub fn write_app(settings: &Settings, public_url: &Url, directory: &Path) -> anyhow::Result<PathBuf> {
    check_url("http.public_url", public_url)?;
    let secret = settings.app_secret()?.expose_secret();
    let is_plain = !secret.chars().any(|char| char.is_whitespace() || char.is_control());
    ensure!(is_plain, "shopware.app_secret must hold no spaces or line breaks");
    // Only a higher version makes `app:refresh` revive webhooks that Shopware has switched off.
    let version = format!("1.0.{}", chrono::Utc::now().timestamp());
    let (url, secret) = (super::base(public_url).render().0, secret.render().0);

    let name = &settings.app_name;
    let label = if name == DEFAULT_APP_NAME { "faden" } else { name };
    let values =
        [("%VERSION%", version.as_str()), ("%NAME%", name), ("%LABEL%", label), ("%URL%", &url), ("%SECRET%", &secret)];

    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (file, template) in FILES {
        let text = values.iter().fold(template.to_owned(), |text, (mark, value)| text.replace(mark, value));
        write(&directory.join(name).join(file), text.as_bytes())?;
        zip.start_file(format!("{name}/{file}"), SimpleFileOptions::default())?;
        zip.write_all(text.as_bytes())?;
    }
    write(&directory.join(format!("{name}.zip")), zip.finish()?.get_ref())?;
    Ok(directory.join(name))
}

fn write(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
    written.with_context(|| format!("cannot write {}", path.display()))
}
