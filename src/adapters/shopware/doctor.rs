//! The Shopware checks of `faden doctor`. They write nothing to the shop.

use faden_actors::ports::shop::ShopError;
use serde::Serialize;
use serde::de::IgnoredAny;

use super::admin::page;
use super::audit::dead_webhooks;
use super::registration::Credentials;
use super::store::passer_by;
use super::{Shopware, active, cart, orders, remedy, row, webhook};

const OLDEST_VERSION: [u32; 2] = [6, 6];

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub finding: String,
    /// How to mend it. `None` if all is well.
    pub mend: Option<String>,
}

impl Check {
    fn passed(name: &'static str, finding: impl Into<String>) -> Self {
        Self { name, finding: finding.into(), mend: None }
    }

    fn failed(name: &'static str, finding: impl ToString, mend: &str) -> Self {
        Self { name, finding: finding.to_string(), mend: Some(mend.into()) }
    }
}

impl Shopware {
    /// Ends at the first failure that the later checks would only repeat.
    pub async fn doctor(&self) -> Vec<Check> {
        let mut checks = vec![self.check_registration().await];
        let is_well = |checks: &[Check]| checks.last().is_some_and(|check| check.mend.is_none());
        if is_well(&checks) {
            checks.push(self.check_admin_api().await);
        }
        if is_well(&checks) {
            checks.extend([self.check_permissions().await, self.check_webhooks().await, self.check_channel().await]);
        }
        if is_well(&checks) {
            checks.push(self.check_store_api().await);
        }
        checks
    }

    async fn check_registration(&self) -> Check {
        let (name, app) = ("Shopware registration", &self.settings.app_name);
        match self.registry.credentials().await {
            Ok(Some(shop)) if shop.is_uninstalled => Check::failed(
                name,
                "the app is uninstalled",
                &format!("While `faden serve` runs, {}.", remedy::install(app)),
            ),
            Ok(Some(Credentials { shop_url: Some(url), .. })) if !self.registry.is_the_shop(&url) => Check::failed(
                name,
                format!("the shop registered as {url}, and shopware.url is another"),
                &format!("If the shop has moved, {} while `faden serve` runs.", remedy::MOVE),
            ),
            Ok(Some(shop)) => Check::passed(name, format!("shop {} is registered", shop.shop_id)),
            Ok(None) => Check::failed(name, "no shop has registered", &remedy::register(app)),
            Err(error) => Check::failed(name, error, "Check store.url."),
        }
    }

    /// What an app that an earlier faden wrote goes without. All else works with it.
    pub async fn what_a_refresh_adds(&self) -> Option<String> {
        let mut gains = Vec::new();
        if self.read_a_product(true).await.is_err_and(|error| row::lacks_main_categories(&error)) {
            gains.push("products' main categories (the deepest is taken now)");
        }
        if dead_webhooks(self, &[webhook::ORDER_EDITS]).await.is_ok_and(|dead| !dead.is_empty()) {
            gains.push("the stock after an edited or reopened order, at once");
        }
        let more = "the console in the Administration, and a widget that knows its storefront and sees each login";
        (!gains.is_empty())
            .then(|| format!("a refreshed app would add {}, {more}. {}", gains.join(", "), remedy::REFRESH))
    }

    async fn read_a_product(&self, with_main_categories: bool) -> Result<(), ShopError> {
        let criteria = row::criteria(page(1, 0, None), with_main_categories);
        self.admin.search_with::<IgnoredAny>("product", &criteria, &[("sw-inheritance", "1")]).await.map(drop)
    }

    async fn check_admin_api(&self) -> Check {
        let name = "Shopware Admin API";
        let version = match self.admin.version().await {
            Ok(version) => version,
            Err(ShopError::NotConnected(_)) => {
                let mend = format!("In the shop, {}.", remedy::activate(&self.settings.app_name));
                return Check::failed(name, "Shopware refuses the app's credentials", &mend);
            }
            Err(error) => {
                return Check::failed(name, error, "Check shopware.url, and that this machine reaches its /api.");
            }
        };
        let numbers: Vec<u32> = version.split('.').map_while(|part| part.parse().ok()).collect();
        if numbers.len() >= 2 && numbers[..2] < OLDEST_VERSION[..] {
            return Check::failed(name, format!("Shopware {version} is too old"), "Update the shop to 6.7.");
        }
        Check::passed(name, format!("Shopware {version} answers"))
    }

    async fn check_permissions(&self) -> Check {
        let (name, admin) = ("Shopware permissions", &*self.admin);
        let outcomes = [
            self.read_a_product(false).await,
            orders::search(admin, page(1, 0, None)).await.map(drop),
            active::names(admin).await.map(drop),
        ];
        let errors: Vec<_> = outcomes.into_iter().filter_map(Result::err).map(|error| error.to_string()).collect();
        if errors.is_empty() {
            return Check::passed(name, "products, orders and promotions can be read; writing is not tried");
        }
        let is_about_rights = errors.iter().any(|error| error.contains("MISSING_PRIVILEGE"));
        Check::failed(name, errors.join("; "), if is_about_rights { remedy::REFRESH } else { "See the shop's log." })
    }

    async fn check_webhooks(&self) -> Check {
        let name = "Shopware webhooks";
        match dead_webhooks(self, &webhook::EVENTS).await {
            Ok(dead) if dead.is_empty() => Check::passed(name, "all are active and point here"),
            Ok(dead) => {
                let finding = format!("switched off, missing or pointing elsewhere: {}", dead.join(", "));
                Check::failed(name, finding, &remedy::revive_webhooks())
            }
            Err(error) => Check::failed(name, error, &remedy::revive_webhooks()),
        }
    }

    async fn check_channel(&self) -> Check {
        let name = "Shopware sales channel";
        let channel = match self.channels.refresh().await {
            Ok(channel) => channel,
            Err(error) => return Check::failed(name, error, "Name one storefront in shopware.sales_channel."),
        };
        let (title, urls) = (channel.translated.text(), channel.urls().map(String::from).collect::<Vec<_>>());
        if !channel.active || urls.is_empty() {
            let finding = format!("{title:?} is inactive or has no domain");
            Check::failed(
                name,
                finding,
                "Activate it and give it a domain, under Sales Channels in the Administration.",
            )
        } else if self.public_url.scheme() == "http" && urls.iter().any(|url| url.starts_with("https:")) {
            let finding = format!("{title:?} is served over HTTPS, so browsers block a widget that is not");
            Check::failed(name, finding, "Put faden behind HTTPS, set http.public_url, and write the app again.")
        } else {
            Check::passed(name, format!("{title:?} sells in {} at {}", channel.currency.iso_code, urls.join(", ")))
        }
    }

    async fn check_store_api(&self) -> Check {
        let name = "Shopware Store API";
        match cart::read(&self.store, &passer_by()).await {
            Ok(_) => Check::passed(name, "a cart can be read"),
            Err(error) if self.channels.known().is_some_and(|channel| channel.maintenance) => Check::failed(
                name,
                error,
                "End the sales channel's maintenance mode, or allow this machine's address in it.",
            ),
            Err(error) => {
                Check::failed(name, error, "Make sure that no firewall or proxy blocks the shop's /store-api.")
            }
        }
    }
}
