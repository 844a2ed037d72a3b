//! Semantic search with the real model. The first run downloads it, about 480 MB.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use hf_hub::{HFClient, split_id};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::OnceCell;

use crate::chat::{ids, printed, text};
use crate::daemon::{CATALOG, Daemon, eventually, faden, stock};

const MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
const SHELTER: &str = "eine Unterkunft zum Campen";

/// The model's folder. The download comes first, so that no daemon's patience has to cover it.
async fn downloaded() -> &'static str {
    static FOLDER: OnceCell<PathBuf> = OnceCell::const_new();
    let download = async || {
        let ((owner, name), mut path) = (split_id(MODEL), PathBuf::new());
        let repository = HFClient::new().unwrap().model(owner, name);
        for file in ["config.json", "tokenizer.json", "model.safetensors"] {
            path = repository.download_file().filename(file).send().await.expect("the model hub must be reachable");
        }
        path.with_file_name("")
    };
    FOLDER.get_or_init(download).await.to_str().unwrap()
}

async fn search(daemon: &Daemon, words: &str) -> Vec<String> {
    let query: String = url::form_urlencoded::byte_serialize(words.as_bytes()).collect();
    ids(&daemon.get(&format!("/v1/search?limit=4&q={query}")).await).into_iter().map(str::to_owned).collect()
}

#[derive(Deserialize)]
struct Paraphrases {
    sold: BTreeMap<String, Vec<String>>,
    unsold: Unsold,
}

#[derive(Deserialize)]
struct Unsold {
    requests: Vec<String>,
}

#[derive(Debug, Default)]
struct Score {
    /// The search's first four hold an answer.
    searched: usize,
    /// The chat's cards do.
    shown: usize,
    /// The chat has cards, and none is an answer.
    missed: usize,
    /// The chat has cards for what the shop does not sell.
    unsold: usize,
}

async fn score(daemon: &Daemon, Paraphrases { sold, unsold }: &Paraphrases) -> Score {
    let ask = async |request: &str| daemon.say(&daemon.open_session(None).await, &format!("Ich suche {request}")).await;
    let mut score = Score::default();
    for (request, answers) in sold {
        score.searched += usize::from(search(daemon, request).await.iter().any(|id| answers.contains(id)));
        let reply = ask(request).await;
        let is_answered = answers.iter().any(|answer| ids(&reply).contains(&answer.as_str()));
        score.shown += usize::from(is_answered);
        score.missed += usize::from(!is_answered && !ids(&reply).is_empty());
    }
    for request in &unsold.requests {
        score.unsold += usize::from(!ids(&ask(request).await).is_empty());
    }
    score
}

#[tokio::test]
async fn meaning_finds_paraphrases_within_the_hard_filters() {
    downloaded().await;
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path().join("vectors");
    let daemon = Daemon::start(&[("embeddings.model", MODEL), ("embeddings.cache", cache.to_str().unwrap())]).await;
    daemon.logged("waiting=0 encoded=").await;
    let paraphrases: Paraphrases = toml::from_str(include_str!("paraphrases.toml")).unwrap();
    let (before, after) = (score(&Daemon::start(&[]).await, &paraphrases).await, score(&daemon, &paraphrases).await);
    println!("words alone: {before:?}\nwith meaning: {after:?}");
    assert!(after.searched > before.searched && after.shown > before.shown);
    assert!(2 * after.unsold < paraphrases.unsold.requests.len());

    let session = daemon.open_session(None).await;
    let reply = daemon.say(&session, &format!("Ich suche {SHELTER}")).await;
    assert!(ids(&reply).contains(&"ZELT") && text(&reply).contains("keinen genauen Treffer"), "{reply}");
    assert!(search(&daemon, "?!").await.is_empty());
    assert_eq!(search(&daemon, "GRAT-43").await, ["GRAT"]);
    assert_eq!(search(&daemon, SHELTER).await[0], "ZELT");
    assert!(!search(&daemon, &format!("{SHELTER} bis 300 Franken")).await.contains(&"ZELT".into()));
    daemon.observe(json!([stock("ZELT", 0)])).await;
    assert!(!search(&daemon, SHELTER).await.contains(&"ZELT".into()));
    assert!(
        !ids(&daemon.say(&daemon.open_session(None).await, &format!("Ich suche {SHELTER}")).await).contains(&"ZELT")
    );
}

#[tokio::test]
async fn vectors_follow_the_catalogue_and_outlast_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let (cache, catalog) = (folder.path().join("vectors"), folder.path().join("products.csv"));
    let write = |rows: &str| fs::write(&catalog, format!("id,title,price\nPAN,Bratpfanne,40 CHF\n{rows}")).unwrap();
    let settings = [
        ("embeddings.folder", downloaded().await),
        ("embeddings.cache", cache.to_str().unwrap()),
        ("shop.catalog", catalog.to_str().unwrap()),
    ];
    write("A,Gitarre,300 CHF\nB,Regenschirm,20 CHF\n");
    let daemon = Daemon::start(&settings).await;
    daemon.logged("indexed=3 waiting=0 encoded=3").await;
    assert_eq!(search(&daemon, "Musikinstrument").await, ["A"]);
    write("B,Klavier,9000 CHF\n");
    let is_followed = async || (search(&daemon, "Musikinstrument").await == ["B"]).then_some(());
    eventually("the index follows the file", is_followed).await;
    daemon.logged("indexed=2 waiting=0 encoded=4").await;
    daemon.stop().await;

    let daemon = Daemon::start(&settings).await;
    daemon.logged("indexed=2 waiting=0 encoded=0").await;
    assert_eq!(search(&daemon, "Musikinstrument").await, ["B"]);
}

#[tokio::test]
async fn a_broken_model_shows_in_the_health_log_while_words_serve() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    let cache = format!("{path}/vectors");
    for (key, value, cause) in
        [("embeddings.folder", path, "has no config.json"), ("embeddings.model", CATALOG, "owner/model")]
    {
        let refusal = printed(&faden(&[(key, value)]).arg("serve").output().unwrap());
        assert!(refusal.contains(key) && refusal.contains(cause), "{refusal}");
    }
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        fs::write(folder.path().join(file), "{}").unwrap();
    }
    let daemon = Daemon::start(&[("embeddings.folder", path), ("embeddings.cache", &cache)]).await;
    daemon.logged("troubles=\"semantic search: config.json is not BERT's").await;
    assert_eq!(search(&daemon, "Trinkflasche").await[0], "FLASCHE");
}
