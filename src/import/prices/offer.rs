//! The words for an offer's availability, condition and free shipping.

use crate::import::table::Names;

#[rustfmt::skip]
const AVAILABLE: Names = &[
    "instock", "available", "limitedavailability", "limitedstock", "lowstock", "onlineonly", "yes", "y", "true", "x",
    "lieferbar", "sofortlieferbar", "verfügbar", "sofortverfügbar", "verfuegbar", "auflager", "anlager", "ablager",
    "amlager", "lagernd", "vorrätig", "ja", "j", "wahr", "enstock", "disponible", "oui", "disponibile", "inmagazzino",
    "si", "sì",
];
#[rustfmt::skip]
const UNAVAILABLE: Names = &[
    "outofstock", "oos", "soldout", "unavailable", "discontinued", "preorder", "presale", "backorder", "onbackorder",
    "no", "n", "false", "ausverkauft", "vergriffen", "vorbestellbar", "vorbestellung", "nachbestellt", "nein", "falsch",
    "épuisé", "rupturedestock", "enrupture", "enrupturedestock", "indisponible", "précommande", "non", "esaurito",
];
const NEGATIONS: Names = &["not", "nolonger", "nicht", "nichtmehr", "non", "pas", "plus"];
const MEANWHILE: Names = &["currently", "temporarily", "derzeit", "zurzeit", "momentan", "aktuell"];
const NEW: Names = &["new", "newcondition", "brandnew", "neu", "neuware", "neuf", "nuovo"];
#[rustfmt::skip]
const FREE: Names = &[
    "free", "freeshipping", "freedelivery", "included", "gratis", "kostenlos", "kostenloserversand", "frei",
    "versandkostenfrei", "portofrei", "inkl", "inklusive", "gratuit", "offert", "gratuita", "gratuito",
];

/// Its letters alone, and without schema.org's address in front.
fn word(text: &str) -> String {
    let name = text.rsplit("schema.org/").next().unwrap_or(text);
    name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

/// `None` where it is not understood.
pub(super) fn is_available(text: &str) -> Option<bool> {
    if let Ok(units) = text.trim_matches(['>', '+', ' ']).replace(',', ".").parse::<f64>() {
        return units.is_finite().then_some(units > 0.0);
    }
    let word = word(text);
    let word = MEANWHILE.iter().find_map(|start| word.strip_prefix(start)).unwrap_or(&word);
    let is_negated = NEGATIONS.iter().any(|not| word.strip_prefix(not).is_some_and(|rest| AVAILABLE.contains(&rest)));
    (AVAILABLE.contains(&word).then_some(true)).or((is_negated || UNAVAILABLE.contains(&word)).then_some(false))
}

pub(super) fn is_new(text: &str) -> bool {
    NEW.contains(&word(text).as_str())
}

pub(super) fn is_free(text: &str) -> bool {
    FREE.contains(&word(text).as_str())
}
