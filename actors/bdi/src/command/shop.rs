//! Commands that change the shop for everyone.

use serde::{Deserialize, Serialize};

use crate::id::{IntentionId, ProductId};
use crate::policy::Audience;
use crate::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum ShopCommand {
    StartPromotion {
        intention: IntentionId,
        product: ProductId,
        percent: u8,
        until: Time,
        #[serde(default, skip_serializing_if = "Audience::is_default")]
        audience: Audience,
    },
    EndPromotion {
        intention: IntentionId,
        product: ProductId,
    },
}

impl ShopCommand {
    pub fn intention(&self) -> &IntentionId {
        let (Self::StartPromotion { intention, .. } | Self::EndPromotion { intention, .. }) = self;
        intention
    }

    pub fn product(&self) -> &ProductId {
        let (Self::StartPromotion { product, .. } | Self::EndPromotion { product, .. }) = self;
        product
    }
}
