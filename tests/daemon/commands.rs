//! `faden demo`, `faden chat` and `faden doctor`.

use std::io::{Seek, Write};
use std::process::{Command, Output};

use crate::TRAIL_SHOES;
use crate::daemon::{Daemon, faden};
use crate::redis_server::{Redis, free_port};

fn text(output: &Output) -> String {
    String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap()
}

#[tokio::test]
async fn the_demo_needs_nothing_tells_the_examples_and_then_serves_a_chat() {
    let (mut demo, nowhere) = (Command::new(env!("CARGO_BIN_EXE_faden")), tempfile::tempdir().unwrap());
    let demo =
        Daemon::launch_as(demo.args(["demo", "--listen", "127.0.0.1:0"]).env_clear().current_dir(&nowhere)).await;
    let (story, mut rest) = (demo.log(), 0);
    let told = [
        "stays active",
        "259",
        "is now achieved",
        "219.00 → CHF 199.00",
        "Rejected: it has no value",
        "protect margin",
        "No change",
        "on Gratläufer 2026, until",
        "1. Gratläufer 2026",
        "Steer away from Gratläufer 2026 (43)” is now active",
        "blocked    No discount on Gratläufer 2026: it would contradict steering",
        "on Kammflug Pro, until",
        "3. Gratläufer 2026",
        "What would you like to look at",
        "I would take Gratläufer 2026",
    ];
    for part in told {
        rest += story[rest..].find(part).unwrap_or_else(|| panic!("{part:?} is missing or out of order"));
    }
    let mut typed = tempfile::tempfile().unwrap();
    writeln!(typed, "{TRAIL_SHOES}\n\nIch nehme den Gratläufer.").and_then(|()| typed.rewind()).unwrap();
    let chat = faden(&[]).args(["chat", "--url", &demo.url]).stdin(typed).output().unwrap();
    assert!(chat.status.success() && text(&chat).contains("[cart: 1 × GRAT-43]"), "{}", text(&chat));
    demo.stop().await;
}

#[test]
fn a_chat_without_a_daemon_says_where_it_looked() {
    let listen = format!("127.0.0.1:{}", free_port());
    let chat = faden(&[("http.listen", &listen)]).arg("chat").output().unwrap();
    assert!(!chat.status.success() && text(&chat).contains(&format!("no faden answers at http://{listen}")));
}

#[test]
fn the_doctor_passes_a_sound_set_up_and_says_how_to_mend_a_dead_redis() {
    let mut redis = Redis::start();
    let mut doctor = faden(&[("store.url", &redis.url)]);
    let sound = doctor.arg("doctor").output().unwrap();
    assert!(sound.status.success() && text(&sound).contains("ok    Product file"), "{}", text(&sound));
    redis.kill();
    let dead = doctor.output().unwrap();
    assert!(!dead.status.success() && text(&dead).contains("FAIL  Redis") && text(&dead).contains("correct store.url"));
}

#[test]
fn the_doctor_names_the_catalogues_language_and_refuses_one_that_faden_lacks() {
    for (settings, line) in [
        (&[][..], "de. If the products' texts are in another, set shop.language"),
        (&[("shop.language", "fr-CH")], "fr, by shop.language"),
        (&[("shop.language", "xx")], "does not speak \"xx\""),
    ] {
        let report = text(&faden(settings).arg("doctor").output().unwrap());
        assert!(report.contains(line), "{report}");
    }
}
