//! Settings: where they come from, and how a wrong one stops the start.

use std::fs;
use std::path::Path;

use faden::settings::Settings;
use secrecy::ExposeSecret;

use crate::daemon::faden;

const SHIPPED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/settings.toml");
const NO_ENVIRONMENT: [(&str, &str); 0] = [];

#[test]
fn the_shipped_file_holds_every_setting_with_its_default() {
    let [shipped, defaults] =
        [Some(Path::new(SHIPPED)), None].map(|file| Settings::from_layers(file, NO_ENVIRONMENT).unwrap());
    assert_eq!(format!("{shipped:#?}"), format!("{defaults:#?}"));
    let (text, mut section) = (fs::read_to_string(SHIPPED).unwrap(), "");
    let field = regex::Regex::new(r"^( {4}| {8})([a-z_]+): ").unwrap();
    for found in format!("{defaults:#?}").lines().filter_map(|line| field.captures(line)) {
        let name = &found[2];
        if found[1].len() == 4 {
            section = text.split_once(&format!("\n[{name}]\n")).expect(name).1.split("\n[").next().unwrap();
        } else {
            assert!(
                section.lines().any(|line| line.trim_start_matches("# ").starts_with(&format!("{name} = "))),
                "{name}"
            );
        }
    }
}

#[test]
fn the_environment_overrides_the_file_whose_paths_start_at_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("faden.toml");
    let text = "[http]\nadmin_token_file = 'token'\n[shop]\ncatalog = 'p.csv'\nvat_percent = 19\n\
                [strategy]\nmargin_floor_percent = 30\nmargin_floor_by_category = { 'Zubehör > 3.5 mm' = 35.5 }";
    fs::write(&file, text).unwrap();
    fs::write(folder.path().join("token"), "from-file\n").unwrap();
    let environment = [
        ("FADEN_STRATEGY__MARGIN_FLOOR_PERCENT", "25.5"),
        ("FADEN_STRATEGY__LEAVE_ALONE", r#"["A", "B"]"#),
        ("FADEN_SHOPWARE__APP_SECRET", "00123"),
        ("FADEN_HTTP__LISTEN", "[::1]:80"),
        ("FADEN_URL", "no setting"),
    ];
    let Settings { http, shop, strategy, shopware, .. } = Settings::from_layers(Some(&file), environment).unwrap();
    assert_eq!((http.admin_token.unwrap().expose_secret(), http.listen.port()), ("from-file", 80));
    assert_eq!((shop.catalog.unwrap(), shop.vat_percent), (folder.path().join("p.csv"), 19.into()));
    assert_eq!((strategy.margin_floor_percent.to_string(), strategy.leave_alone.len()), ("25.5".into(), 2));
    assert_eq!(strategy.margin_floor_by_category["Zubehör > 3.5 mm"].to_string(), "35.5");
    assert_eq!(shopware.app_secret.unwrap().expose_secret(), "00123");
}

fn refusal(mut command: std::process::Command) -> String {
    let output = command.arg("serve").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_wrong_or_unknown_setting_stops_the_start_and_is_named() {
    let wrong = [
        ("strategy.mode", "sometimes"),
        ("strategy.margin_flor_percent", "20"),
        ("strategy.margin_floor_percent", "a lot"),
        ("strategy.margin_floor_percent", "120"),
        ("http.listen", "8484"),
        ("http.trusted_proxies", r#"["nginx"]"#),
        ("http.admin_token_file", "/no/such/file"),
        ("store.url", "postgres://user:s3cret@127.0.0.1"),
        ("amqp.url", "user:s3cret@127.0.0.1"),
        ("limits.per_client", "perhaps"),
        ("limits.in_flight", "0"),
        ("limits.batch", "-1"),
        ("chat.max_products", "0"),
        ("retention.sessions", "7"),
        ("supervision.log_every", "0s"),
        ("shop.catalog", "/no/such/file.csv"),
        ("shop.catalog", ""),
        ("shop.faq", "/no/such/faq.toml"),
        ("shopware.url", "http://127.0.0.1"),
    ];
    for (key, value) in wrong {
        let message = refusal(faden(&[(key, value)]));
        assert!(message.contains(key) && !message.contains("s3cret"), "{key} = {value}: {message}");
    }
    assert!(refusal(faden(&[("stratgy.mode", "auto")])).contains("stratgy"));
}

#[test]
fn a_broken_file_is_named_with_its_line_and_without_its_secret() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "\u{feff}[http]\r\nadmin_token = s3cret\r\n").unwrap();
    let mut command = faden(&[]);
    command.arg("--config").arg(file.path());
    let message = refusal(command);
    assert!(message.contains("line 2, at `admin_token`") && !message.contains("s3cret"), "{message}");
}
