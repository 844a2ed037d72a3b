//! Which of a file's further columns shoppers may see. In doubt a column stays out.

use itertools::Itertools;

use crate::import::cell::{self, Notation};
use crate::import::table::Table;

/// Anywhere in a column's name, these mark money, suppliers, logistics, advertising or office notes.
const INTERNAL_PARTS: &str = "cost kosten cogs margin marge markup aufschlag profit gewinn deckungsbeitrag einkauf \
    einstand purchas buying wholesale grosshandel price preis rabatt discount provision commission revenue umsatz \
    absatz sales sold verkauf supplier lieferant vendor distributor dealer händler intern privat secret geheim \
    confidential vertraulich notiz bemerkung anmerkung kommentar comment remark customlabel competitor konkurren \
    wettbewerb mitbewerb inventory bestand warehouse lagerort lagerplatz quantity reorder shipping versand handling \
    adwords destination promotion identifier redirect availability installment loyalty unitpricing mwst steuersatz \
    imagelink taxcategory taxrate customs zolltarif password passwort retour return created updated modified \
    einkäufer einkaeufer bezugsquelle kreditor creditor kondition skonto handelsspanne rohertrag beschaffung disponent \
    sachbearbeiter feedlabel";
/// As whole words, these do.
const INTERNAL_WORDS: &str = "ek ep vk vp uvp msrp rrp db hek net netto brutto vat tax ust id nr no mpn code sku link \
    url bild image ads note notes memo todo status stock qty lager date datum adult pause rank score priority owner \
    buyer contact kontakt email source abc spanne ertrag db1 db2";
/// A column of bare numbers could be anything, a cost too, unless its name says what it measures.
const MEASURES: &str = "weight gewicht length länge width breite height höhe depth tiefe diameter durchmesser volume \
    inhalt capacity kapazität power leistung watt volt lumen liter litre gramm multipack pieces teile personen \
    persons year jahr temperat speicher storage zoll inch sprengung";
const UNITS: &str = "mm cm m g kg ml l w v gb tb mah";

pub(super) struct Extra {
    pub column: usize,
    /// The label in lower case, with spaces between its words.
    pub name: String,
    /// It holds whole numbers of an unknown kind, which are shown only where a variant cannot be chosen otherwise.
    pub is_last_resort: bool,
}

pub(super) fn fit_for_shoppers(table: &Table, known: &[usize]) -> Vec<Extra> {
    let others = (0..table.columns.len()).filter(|column| !known.contains(column));
    others.filter_map(|column| examine(table, column)).unique_by(|extra| extra.name.clone()).collect()
}

fn examine(table: &Table, column: usize) -> Option<Extra> {
    let header = &table.columns[column];
    let label = header.label.to_lowercase();
    let label = label.strip_prefix("g:").or(label.strip_prefix("c:")).unwrap_or(&label);
    let words = label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect_vec();
    let names = |parts: &str, whole: &str| {
        parts.split(' ').any(|part| header.key.contains(part)) || whole.split(' ').any(|word| words.contains(&word))
    };
    if words.is_empty() || header.currency.is_some() || names(INTERNAL_PARTS, INTERNAL_WORDS) {
        return None;
    }
    let values = table.cells(Some(column)).filter_map(cell::stated).collect_vec();
    let notation = Notation::of(values.iter().copied());
    let amounts = values.iter().filter_map(|value| notation.amount(value.trim_end_matches('%')).ok()).collect_vec();
    let has_money =
        amounts.iter().filter_map(|amount| amount.currency).any(|code| cell::common_currency(code.as_str()).is_some());
    let is_unknown_figure = amounts.len() * 2 > values.len() && !names(MEASURES, UNITS);
    if values.is_empty() || has_money || (is_unknown_figure && amounts.iter().any(|amount| amount.value.scale() > 0)) {
        return None;
    }
    Some(Extra { column, name: words.join(" "), is_last_resort: is_unknown_figure })
}
