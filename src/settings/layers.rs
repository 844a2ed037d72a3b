//! Where settings come from: a file, then the environment. In both, `key_file` names a file that holds `key`.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use config::{Config, ConfigError, File, FileFormat};
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::import::catalog::file::is_url;

const PREFIX: &str = "FADEN_";
const FROM_FILE: &str = "_file";
/// In a settings file, these are relative to its folder.
const PATHS: [(&str, &str); 5] =
    [("shop", "catalog"), ("shop", "faq"), ("shop", "languages"), ("embeddings", "folder"), ("embeddings", "cache")];

pub(super) fn merge<T: DeserializeOwned>(
    file: Option<&Path>,
    environment: impl Iterator<Item = (OsString, OsString)>,
) -> anyhow::Result<T> {
    let layers = [file.map(from_file).transpose()?.unwrap_or_default(), from_environment(environment)?];
    let sources = layers.map(|layer| File::from_str(&layer.to_string(), FileFormat::Toml));
    let merged = Config::builder().add_source(Vec::from(sources)).build()?;
    serde_path_to_error::deserialize(merged).map_err(|error| {
        let key = error.path().to_string();
        anyhow!("the setting {key} is wrong: {}", cause(error.into_inner()))
    })
}

/// The library's own message names the key a second time.
fn cause(error: ConfigError) -> String {
    match error {
        ConfigError::At { error, .. } => cause(*error),
        ConfigError::Type { unexpected, expected, .. } => format!("expected {expected}, found {unexpected}"),
        other => other.to_string(),
    }
}

fn from_file(path: &Path) -> anyhow::Result<Table> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read the settings in {}", path.display()))?;
    // The parser's full message quotes the line, which may hold a secret.
    let mut layer = text.parse::<Table>().map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let number = before.matches('\n').count();
        let key = text.lines().nth(number).and_then(|line| line.split_once('=')).map(|(key, _)| key.trim());
        let at_key = key.map(|key| format!(", at `{key}`")).unwrap_or_default();
        anyhow!("{}, line {}{at_key}: {}", path.display(), number + 1, error.message())
    })?;
    let folder = path.parent().unwrap_or(Path::new(""));
    for (section, key) in PATHS {
        if let Some(Value::String(path)) = layer.get_mut(section).and_then(|section| section.get_mut(key))
            && !is_url(path)
        {
            *path = folder.join(&*path).to_string_lossy().into_owned();
        }
    }
    read_named_files(layer, folder)
}

fn from_environment(variables: impl Iterator<Item = (OsString, OsString)>) -> anyhow::Result<Table> {
    let mut layer = Table::new();
    for (name, value) in variables.filter(|(_, value)| !value.is_empty()) {
        let name = name.to_string_lossy();
        let Some((section, key)) = name.strip_prefix(PREFIX).and_then(|name| name.split_once("__")) else { continue };
        let text = value.into_string().map_err(|_| anyhow!("{name} is not UTF-8"))?;
        // All else stays text, so that a secret made of digits keeps its leading zeros.
        let list_or_table = text.parse::<Value>().ok().filter(|value| value.is_array() || value.is_table());
        if let Value::Table(section) = layer.entry(section.to_lowercase()).or_insert(Table::new().into()) {
            section.insert(key.to_lowercase(), list_or_table.unwrap_or(text.into()));
        }
    }
    read_named_files(layer, Path::new(""))
}

fn read_named_files(mut layer: Table, folder: &Path) -> anyhow::Result<Table> {
    for (name, section) in layer.iter_mut().filter_map(|(name, section)| Some((name, section.as_table_mut()?))) {
        let keys: Vec<_> = section.keys().filter_map(|key| key.strip_suffix(FROM_FILE)).map(str::to_owned).collect();
        for key in keys {
            let Some(Value::String(path)) = section.remove(&format!("{key}{FROM_FILE}")) else {
                bail!("{name}.{key}{FROM_FILE} must be a path");
            };
            let text = fs::read_to_string(folder.join(&path));
            let text = text.with_context(|| format!("{name}.{key}{FROM_FILE}: cannot read {path}"))?;
            let replaced = section.insert(key.clone(), text.trim().into());
            ensure!(replaced.is_none(), "{name}.{key} and {name}.{key}{FROM_FILE} are both set: keep one");
        }
    }
    Ok(layer)
}
