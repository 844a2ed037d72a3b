//! The shop's active promotions, and how they bear on faden's.

use std::collections::{BTreeSet, HashMap};

use faden_actors::ports::shop::{Promotion, ShopError};
use faden_bdi::belief::quotes::Displacement;
use serde::Deserialize;
use serde_json::json;

use super::Shopware;
use super::admin::Admin;
use super::ids::Ids;
use super::row::Name;
use super::terms::{self, Terms};

pub(super) struct Active {
    /// The id of the sales channel.
    pub channel: String,
    names: HashMap<String, Name>,
    own: Vec<Terms>,
    merchants: Vec<Terms>,
}

pub(super) async fn names(admin: &Admin) -> Result<HashMap<String, Name>, ShopError> {
    #[derive(Deserialize)]
    struct Listed {
        id: String,
        translated: Name,
    }
    let filter = json!([{"type": "equals", "field": "active", "value": true}]);
    let listed =
        admin.search_all("promotion", json!({"filter": filter, "includes": {"promotion": ["id", "translated"]}}));
    Ok(listed.await?.into_iter().map(|Listed { id, translated }| (id, translated)).collect())
}

impl Active {
    /// Its own are left out unless `with_own`: there may be a thousand.
    pub async fn read(shop: &Shopware, with_own: bool) -> Result<Self, ShopError> {
        let (channel, names) = (shop.channels.current().await?.id.clone(), names(&shop.admin).await?);
        let mut ids: Vec<_> = names.keys().filter(|id| with_own || !shop.ids.is_own(id)).cloned().collect();
        ids.sort();
        let mut all = terms::read(&shop.admin, &ids).await?;
        let own = all.extract_if(.., |it| shop.ids.is_own(&it.id)).collect();
        // An exclusion is written to both sides, and would change the promotion of another storefront's faden.
        all.retain(|it| !Ids::is_of_the_family(&it.id) || it.is_in(&channel));
        Ok(Self { channel, names, own, merchants: all })
    }

    pub fn own(&self) -> &[Terms] {
        &self.own
    }

    pub fn name(&self, id: &str) -> &str {
        self.names.get(id).map_or("", Name::text)
    }

    /// Excluding free shipping would silence faden's promotion in every cart.
    pub fn exclusions(&self) -> BTreeSet<&str> {
        self.merchants.iter().filter(|it| !it.is_for_delivery()).map(|it| it.id.as_str()).collect()
    }

    /// The ids of promotions that the merchant's exclude, and that are not active.
    pub fn excluded_in_vain(&self) -> BTreeSet<&String> {
        self.merchants.iter().flat_map(|it| &it.exclusion_ids).filter(|id| !self.names.contains_key(*id)).collect()
    }

    /// Those that faden's give way to.
    fn rivals(&self) -> impl Iterator<Item = &Terms> {
        let running = self.merchants.iter().filter(|it| it.is_in(&self.channel) && it.has_discounts() && !it.is_over());
        running.filter(|it| it.prevent_combination || !it.is_for_delivery())
    }

    pub fn displacement(&self) -> Displacement {
        let automatic = self.rivals().filter(|it| !it.use_codes && it.has_begun());
        let reach = |it: &Terms| match it.has_conditions() || (it.priority <= 0 && !it.prevent_combination) {
            true => Displacement::InSome,
            false => Displacement::Everywhere,
        };
        automatic.map(reach).max().unwrap_or_default()
    }

    /// What the merchant should know about their promotions that overlap with this one.
    pub fn conflicts(&self, own: &Promotion) -> Vec<String> {
        let mut warnings = Vec::new();
        for rival in self.rivals().filter(|it| it.valid_from.is_none_or(|from| from < own.until)) {
            let name = self.name(&rival.id);
            if !rival.use_codes {
                let mend =
                    if rival.is_for_delivery() { "Let it be combined" } else { "Give it a cart condition or a code" };
                warnings.push(format!(
                    "Your promotion {name:?} needs no code, so it silences faden's discounts in every cart that meets \
                     its conditions, even if it discounts something else. {mend}."
                ));
            }
            if rival.priority <= 0 && !rival.prevent_combination {
                warnings.push(format!(
                    "Your promotion {name:?} has priority {}, so faden's discounts may displace it. Raise it to 1.",
                    rival.priority
                ));
            }
        }
        warnings
    }
}
