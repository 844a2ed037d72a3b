//! The signed link by which the Administration opens the app's module.

use std::collections::BTreeMap;

use actix_web::ResponseError;
use actix_web::http::StatusCode;

use super::registration::Refusal;
use super::{Shopware, is_id};

const SIGNATURE: &str = "&shopware-shop-signature=";
/// The caller chooses the address that is signed, so a key beyond these, or one that stands twice, may be theirs.
const KEYS: [&str; 9] = [
    "shop-id",
    "shop-url",
    "timestamp",
    "sw-version",
    "app-version",
    "in-app-purchases",
    "sw-context-language",
    "sw-user-language",
    "sw-user-id",
];

/// Shopware vouches for who it is, and says nothing of what they may do.
pub struct AdminUser {
    pub id: String,
    /// Such as `de-DE`.
    pub locale: String,
}

impl Shopware {
    /// `query` is as it came. The error is the status and the cause.
    pub async fn admin_user(&self, query: &str) -> Result<AdminUser, (StatusCode, String)> {
        self.read_link(query).await.map_err(|refusal| (refusal.status_code(), refusal.to_string()))
    }

    async fn read_link(&self, query: &str) -> Result<AdminUser, Refusal> {
        let (signed, signature) = query.rsplit_once(SIGNATURE).ok_or(Refusal::WrongSignature)?;
        let shop = self.registry.credentials().await?;
        let shop = shop.filter(|shop| !shop.is_uninstalled && shop.has_signed(signed.as_bytes(), signature));
        let (shop, mut values) = (shop.ok_or(Refusal::WrongSignature)?, BTreeMap::new());
        for (key, value) in url::form_urlencoded::parse(signed.as_bytes()) {
            if !KEYS.contains(&&*key) || values.insert(key, value).is_some() {
                return Err(Refusal::Malformed("its query has a key that is unknown, or repeated".into()));
            }
        }
        let value = |key: &str| values.get(key).map_or("", AsRef::as_ref);
        self.registry.check_sender(value("shop-url"), value("timestamp"))?;
        if value("shop-id") != shop.shop_id || !is_id(value("sw-user-id")) {
            return Err(Refusal::Malformed("it names no user of the registered shop".into()));
        }
        Ok(AdminUser { id: value("sw-user-id").to_owned(), locale: value("sw-user-language").to_owned() })
    }
}
