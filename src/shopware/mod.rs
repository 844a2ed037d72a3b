//! The connection to Shopware 6.
