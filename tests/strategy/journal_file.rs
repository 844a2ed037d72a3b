//! `faden journal export`, and replay from its file.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::command::{Ran, run};
use crate::replay::{Recording, SAME, TRAIL_SHOES, a_busy_day};

fn replay_of(text: &str) -> Ran {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    run(&[], &["replay", file.path().to_str().unwrap()])
}

#[tokio::test]
async fn an_export_replays_like_the_store_and_holds_sessions_only_on_request() {
    let mut shop = Recording::start(&[]).await;
    a_busy_day(&shop.daemon).await;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal.jsonl");
    let (name, floor) = (path.to_str().unwrap(), [("strategy.margin_floor_percent", "25")]);
    shop.run(&[], &["journal", "export", name, "--sessions"]).says(0, &[]);
    assert_eq!(
        run(&floor, &["replay", name]).says(1, &["KAMM", "of 1 session"]).out,
        shop.run(&floor, &["replay"]).out
    );
    let whole = fs::read_to_string(&path).unwrap();
    assert!(whole.contains(TRAIL_SHOES) && fs::metadata(&path).unwrap().permissions().mode() & 0o77 == 0);
    let impersonal = shop.run(&[], &["journal", "export"]).out;
    assert!(!impersonal.contains("Franken") && !impersonal.contains("\"c-1\""));
    replay_of(&format!("\u{feff}{}\r\n", impersonal.replace('\n', "\r\n"))).says(0, &[SAME]);

    shop.run(&[], &["journal", "export", &format!("{name}/inside")]).says(1, &["cannot write"]);
    shop.redis.kill();
    shop.run(&[], &["journal", "export", name]).says(1, &[]);
    assert_eq!((fs::read_to_string(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (whole, 1));
}

#[tokio::test]
async fn a_changed_decision_is_found_and_a_damaged_file_is_named() {
    let shop = Recording::start(&[]).await;
    let session = a_busy_day(&shop.daemon).await;
    let text = shop.run(&[], &["journal", "export", "--sessions"]).out;
    let phrases = ["This step could not be reproduced", "GRAT: competitor price", "\"percent\":14", "\"percent\":15"];
    replay_of(&text.replacen("\"percent\":14", "\"percent\":15", 1)).says(1, &phrases);
    let other_reason = text.replace("\"reason\":\"stated_need\"", "\"reason\":\"second_need\"");
    replay_of(&other_reason).says(1, &["could not be reproduced", &session.id]);

    let lines: Vec<_> = text.lines().collect();
    let without = |place: usize| [&lines[..place], &lines[place + 1..]].concat().join("\n");
    let cut = lines.iter().position(|line| line.contains("start_promotion")).unwrap();
    let damaged = [
        (String::new(), "it is empty"),
        ("id,title\n".to_owned(), "not what `faden journal export` writes"),
        (text.replacen("\"faden_journal\":1", "\"faden_journal\":2", 1), "upgrade faden"),
        (text.replacen("\"format\":3", "\"format\":4", 1), "upgrade faden"),
        (format!("{}\n{}", lines[0], &lines[1][..40]), "line 2 is damaged or cut off"),
        (without(lines.len() - 1), "it is cut off"),
        (without(lines.len() - 2), "where its last line counts"),
        (without(1), "beginning is missing"),
        (without(cut), "has a gap"),
        (text.repeat(2), "more follows"),
    ];
    for (text, cause) in damaged {
        replay_of(&text).says(2, &[cause]);
    }
    run(&[], &["replay", "no-such-file"]).says(2, &["cannot read no-such-file"]);
}
