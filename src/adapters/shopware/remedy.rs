//! What a merchant is told to do about a broken connection. The log, the doctor and refusals share these.

pub(super) const REFRESH: &str =
    "Write the app again with `faden shopware app`, then run `bin/console app:refresh --force`.";
pub(super) const MOVE: &str = "run `bin/console app:shop-id:change move-shop-permanently`";

pub(super) fn install(app: &str) -> String {
    format!("run `bin/console app:install --activate {app}`")
}

pub(super) fn register(app: &str) -> String {
    format!(
        "While `faden serve` runs, write the app with `faden shopware app <shop>/custom/apps`, then {}. \
         If it is installed already: `bin/console app:secret:rotate {app}`",
        install(app)
    )
}

pub(super) fn activate(app: &str) -> String {
    format!("run `bin/console app:activate {app}`, or if `bin/console app:list` does not show it, {}", install(app))
}

pub(super) fn revive_webhooks() -> String {
    format!("Make sure that the shop reaches http.public_url. {REFRESH}")
}

/// For webhooks that look active and do not arrive.
pub(super) fn silence(app: &str) -> String {
    format!(
        "Start the shop's `bin/console messenger:consume async`, if it uses a worker. After a new APP_URL, correct \
         shopware.url and {MOVE}. If the shop has lost the app's secret, run `faden shopware forget` and \
         `bin/console app:secret:rotate {app}`. The next webhook ends this warning."
    )
}
