//! The four built-in languages, the catalogue's own, and those that a merchant adds.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use faden_text::language::Languages;

use crate::shop::{KITCHEN, OUTDOOR, Shop, cards};

const DUTCH: &str = "stemmer = 'Dutch'\nordinals.2 = 'tweede'\n\
    [cues]\nseek = 'ik zoek'\ntake = 'ik neem'\ndefinite = 'de, het'\nindefinite = 'een'\nnot = 'niet'\n\
    [glossary]\nde = 'mes = messer'";

fn add_dutch(folder: &Path) {
    fs::create_dir(folder.join("nl")).unwrap();
    fs::write(folder.join("nl/words.toml"), DUTCH).unwrap();
    fs::write(folder.join("nl/replies.ftl"), "list-matches = Dit heb ik:").unwrap();
}

#[test]
fn the_reply_follows_the_shoppers_language_and_keeps_the_region() {
    let mut chat = Shop::of(OUTDOOR).chat("de-CH");
    assert!(chat.say("Bonjour, je cherche une lampe frontale").text.starts_with("Voici"));
    assert!(chat.say("Glimmer Mini").text.contains("panier"));
    assert!(chat.say("Quanto costa la seconda, per favore?").text.contains("costa CHF"));
    assert!(chat.say("Olá, gostaria de comprar uma lanterna").text.contains("English"));
}

#[test]
fn compounds_work_where_the_descriptions_are_filler() {
    let rows = ["A,Reisekoffer Luna,Reisen", "B,Gartenschere Flink,Garten", "C,Kinderfahrrad mit Klingel,Freizeit"];
    let rows = rows.map(|row| format!("{row},Lorem ipsum dolor sit amet at vero eos et accusam a justo in duo\n"));
    let shop = Shop::of(&format!("id,title,product_type,description\n{}", rows.concat()));
    assert_eq!(cards(&shop.chat("de").say("Ich suche einen Koffer")), ["A"]);
}

#[test]
fn a_new_language_is_a_folder_of_data() {
    let folder = tempfile::tempdir().unwrap();
    add_dutch(folder.path());
    let mut chat = Shop::with(KITCHEN, Some(folder.path()), &[]).chat("nl-NL");
    let list = chat.say("Ik zoek een mes");
    assert!(list.text.starts_with("Dit heb ik"), "{}", list.text);
    chat.say("ik neem de tweede niet");
    assert_eq!(chat.cart(), []);
    chat.say("Ik neem de tweede");
    assert_eq!(chat.cart(), [(cards(&list)[1], 1)]);
}

#[test]
fn a_new_language_learns_its_kinds_from_examples() {
    let folder = tempfile::tempdir().unwrap();
    add_dutch(folder.path());
    let examples = folder.path().join("nl/examples");
    fs::create_dir(&examples).unwrap();
    let lines =
        "## need\nik zoek een [mes]\nik zoek een [pan]\n## human\nik wil een medewerker spreken\nmedewerker graag\n";
    fs::write(examples.join("mine.txt"), lines).unwrap();
    let reply = Shop::with(KITCHEN, Some(folder.path()), &[]).chat("nl").say("een medewerker spreken graag");
    assert!(reply.text.contains("on to our team"), "{}", reply.text);
    fs::write(examples.join("mine.txt"), "## need\nik zoek een [mes]\n## chitchat\nhoi").unwrap();
    let error = Languages::load(Some(folder.path()), Default::default()).err().unwrap().to_string();
    assert!(error.contains("mine.txt: line 3") && error.contains("chitchat"), "{error}");
}

#[test]
fn a_faulty_language_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("de")).unwrap();
    fs::write(folder.path().join("de/words.toml"), "stemmer = 'German'\ncues.tkae = 'nimm'").unwrap();
    let error = Languages::load(Some(folder.path()), Default::default()).err().unwrap().to_string();
    assert!(error.contains("de/words.toml") && error.contains("tkae"), "{error}");
}

#[test]
fn the_built_in_languages_have_the_same_replies() {
    let ids = |code: &str| {
        let path = format!("{}/actors/text/languages/{code}/replies.ftl", env!("CARGO_MANIFEST_DIR"));
        let text = fs::read_to_string(path).unwrap();
        let ids =
            text.lines().filter(|line| line.starts_with(char::is_alphabetic)).filter_map(|it| it.split(' ').next());
        ids.filter(|id| !id.starts_with("axis-") && *id != "sharp-s").map(str::to_owned).collect::<BTreeSet<_>>()
    };
    ["de", "fr", "it"].into_iter().for_each(|code| assert_eq!(ids(code), ids("en"), "{code}"));
}
