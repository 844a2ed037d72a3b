//! `faden simulate`, on short scenarios.

use std::fs;

use serde_json::Value;

use crate::command::{Ran, run};

const SHORT: &str = "days = 60\nsessions.count = 40\n";

/// The files are in a folder of their own, and `arguments` name them as `./file`.
fn simulate_with(settings: &[(&str, &str)], files: &[(&str, &str)], arguments: &str) -> (Ran, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let in_folder = |word: &str| word.strip_prefix("./").map_or(word.into(), |name| folder.path().join(name));
    let arguments: Vec<_> = format!("simulate {arguments}").split_whitespace().map(in_folder).collect();
    (run(settings, &arguments.iter().map(|word| word.to_str().unwrap()).collect::<Vec<_>>()), folder)
}

fn simulate(scenario: &str, arguments: &str) -> Ran {
    simulate_with(&[], &[("scenario.toml", scenario)], &format!("--scenario ./scenario.toml {arguments}")).0
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|one| one["name"] == name).unwrap_or_else(|| panic!("no {name} in {list}"))
}

fn figure(report: &Value, policy: &str, figure: &str) -> f64 {
    named(&report["policies"], policy)[figure].as_f64().unwrap()
}

#[test]
fn a_seed_gives_the_same_figures_again_whichever_policies_run_beside() {
    let all = simulate(SHORT, "--seed 7 --json");
    assert_eq!(all.out, simulate(SHORT, "--seed 7 --json").out);
    let all = all.json();
    for policy in ["nothing", "rules", "rules-guarded", "replan", "blind", "single-minded", "faden"] {
        assert!(figure(&all, policy, "gross_profit") > 0.0);
    }
    let alone = |seed| {
        figure(&simulate(SHORT, &format!("--seed {seed} --policy faden --json")).json(), "faden", "gross_profit")
    };
    assert!(alone(7) == figure(&all, "faden", "gross_profit") && alone(8) != alone(7));
    assert!(figure(&all, "replan", "deliberations") > 2.0 * figure(&all, "faden-match", "deliberations"));
    assert!(figure(&all, "replan", "campaigns_abandoned") > figure(&all, "faden-match", "campaigns_abandoned"));
}

#[test]
fn policies_that_do_nothing_meet_the_very_same_market() {
    let scenario = format!("{SHORT}rules.undercut_percent = 90\nfeed.garbled_share = 0");
    let idle = [("desires.defend_market_share", "0"), ("desires.avoid_stock_out", "0")];
    let arguments = "--scenario ./s.toml --runs 2 --policy faden,rules --json";
    let report = simulate_with(&idle, &[("s.toml", &scenario)], arguments).0.json();
    for policy in ["faden", "rules"] {
        let gain = &named(&report["policies"], policy)["over_nothing"];
        assert_eq!((gain["mean"].as_f64(), gain["plus_minus"].as_f64()), (Some(0.0), Some(0.0)), "{policy}");
    }
}

#[test]
fn commitment_keeps_threads_that_replanning_loses() {
    let report = simulate("days = 1\nsessions.count = 200", "--seed 1 --policy nothing --json").json();
    let mean = |name, figure: &str| named(&report["sessions"], name)[figure]["mean"].as_f64().unwrap();
    assert!(mean("replan", "abandoned") > 3.0 * mean("single-minded", "abandoned"));
    assert!(mean("replan", "achieved") < mean("single-minded", "achieved"));
    assert!(mean("blind", "expired") > mean("single-minded", "expired"));
    assert_eq!(mean("single-minded", "threads_lost"), 0.0);
}

#[test]
fn a_sweep_fills_tables_plots_and_a_page_that_needs_nothing_else() {
    let arguments = "--scenario ./s.toml --runs 2 --sweep --policy faden,blind --html ./report.html --plots ./plots";
    let (ran, folder) = simulate_with(&[], &[("s.toml", "days = 8\nsessions.count = 5")], arguments);
    ran.says(0, &["seeds 1001 to 1002", " ± ", "× 0.25", "× 8", "per 1,000 sessions", "forecast no shop's revenue"]);
    let page = fs::read_to_string(folder.path().join("report.html")).unwrap().replace("http://www.w3.org/2000/svg", "");
    assert_eq!((page.matches("<svg").count(), fs::read_dir(folder.path().join("plots")).unwrap().count()), (4, 4));
    assert!(!["http", "<script", "src=", "NaN"].iter().any(|outside| page.contains(outside)));
}

#[test]
fn tuning_prints_a_scenario_and_the_default_scenario_reads_back() {
    let files = [("p.csv", "id,title,price,cost_of_goods_sold,quantity\nA,Lamp,100,50,9"), ("s.toml", "days = 10")];
    let tuned = simulate_with(&[], &files, "--catalog ./p.csv --scenario ./s.toml --tune --runs 1").0;
    tuned.says(0, &["[rules_guarded]", "[faden_tuned]"]);
    simulate(&tuned.out, "--seed 1 --policy nothing").says(0, &[]);
    simulate(&run(&[], &["simulate", "--print-scenario"]).out, "--seed 1 --policy nothing").says(0, &["365 days"]);
}

#[test]
fn any_catalogue_with_a_price_and_a_cost_will_do() {
    let with = |catalog: &str, settings: &[(&str, &str)]| {
        simulate_with(
            settings,
            &[("p.csv", catalog), ("s.toml", SHORT)],
            "--catalog ./p.csv --scenario ./s.toml --seed 1",
        )
        .0
    };
    let untracked = "Artikelnummer;Name;Preis;Einkaufspreis\nA;Tee;12,50;5\nB;Kanne;49;\nC;Tasse;neun;3\nD;Sieb;4;9\n";
    let phrases = ["2 products", "in EUR", "line 4", "1 of 3 products", "Sessions were not simulated"];
    with(untracked, &[("shop.currency", "EUR")]).says(0, &phrases);
    with("id,title,price\nA,Tee,12.50\n", &[]).says(1, &["cost_of_goods_sold"]);
}

#[test]
fn a_bad_scenario_is_refused_with_its_key() {
    let cases = [
        ("dayz = 3", "dayz"),
        ("days = 0", "days is 0, but must be between 1 and 3650"),
        ("days = -1", "days"),
        ("days = 1.5", "days"),
        ("days = \"soon\"", "days"),
        ("[shoppers]\nflexible_share = 50", "shoppers.flexible_share is 50, but must be between 0 and 1"),
        ("[shoppers]\nflexible_share = nan", "shoppers.flexible_share"),
        ("[shopper]\nflexible_share = 1", "shopper"),
        ("competitors.min_cut_percent = 40", "above max_cut_percent"),
        ("\nfeed.null_share = 0,1", "line 2"),
    ];
    for (scenario, cause) in cases {
        simulate(scenario, "--seed 1").says(1, &["scenario.toml", cause]);
    }
    simulate(SHORT, "--html ./no/such/folder.html").says(1, &["cannot write"]);
}

#[test]
fn it_learns_to_answer_bargain_hunters_and_to_leave_the_loyal_alone() {
    let rows = (0..8).map(|at| format!("P{at},Lamp {at},Light > {},{},{},400\n", at % 2, 80 + 9 * at, 40 + 4 * at));
    let catalog = format!("id,title,product_type,price,cost_of_goods_sold,quantity\n{}", rows.collect::<String>());
    let gains = |shoppers: &str| {
        let scenario = format!("days = 150\nsessions.count = 1\n[shoppers]\n{shoppers}");
        let arguments = "--catalog ./p.csv --scenario ./s.toml --runs 2 --policy faden,faden-match,oracle --json";
        let report = simulate_with(&[], &[("p.csv", &catalog), ("s.toml", &scenario)], arguments).0.json();
        let share = |name| figure(&report, name, "gross_profit") / figure(&report, "nothing", "gross_profit") - 1.0;
        ["faden", "faden-match", "oracle"].map(share)
    };
    let [faden, matching, oracle] = gains("comparing_share = 0.95\nloyalty_percent = 2");
    assert!(faden > matching && faden > 0.6 * oracle && oracle > 0.05, "{faden} {matching} {oracle}");
    let [faden, matching, _] = gains("comparing_share = 0.1\nbudget_median = 1.5");
    assert!(faden > -0.01 && matching < faden - 0.005, "{faden} {matching}");
}
