//! Using the console in a browser, as a merchant does.
#![allow(dead_code, reason = "each test crate uses a part")]

use fantoccini::Locator;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::daemon::{ADMIN_TOKEN, Daemon, PATIENCE, eventually};

impl Browser {
    pub async fn type_into(&self, selector: &str, text: &str) {
        self.find(Locator::Css(selector)).await.unwrap().send_keys(text).await.unwrap();
    }

    /// Clicks a button or link, and waits until the next page is there.
    pub async fn press(&self, label: &str) {
        let path = format!("//*[self::button or self::a][starts-with(normalize-space(), '{label}')]");
        let element = self.wait().at_most(PATIENCE).for_element(Locator::XPath(&path)).await.expect(label);
        self.evaluate("window.isOld = true").await;
        element.click().await.unwrap();
        let is_new = "return !window.isOld && document.readyState === 'complete'";
        eventually("the next page is there", async || {
            self.execute(is_new, Vec::new()).await.ok().filter(|is| *is == true)
        })
        .await;
    }

    pub async fn evaluate(&self, expression: &str) -> Value {
        self.execute(&format!("return {expression}"), Vec::new()).await.unwrap()
    }

    pub async fn read(&self) -> String {
        self.evaluate("document.querySelector('main').innerText").await.as_str().unwrap().replace('\u{a0}', " ")
    }

    pub async fn log_in(&self, daemon: &Daemon) {
        self.goto(&format!("{}/console/language?language=en&to=/console", daemon.url)).await.unwrap();
        self.type_into("[name=admin_token]", ADMIN_TOKEN).await;
        self.press("Log in").await;
    }

    /// Checks what must hold on every page.
    pub async fn inspect(&self, name: &str) {
        let faults = r#"[
            document.documentElement.scrollWidth > document.documentElement.clientWidth && "it is wider than the screen",
            !document.querySelector("h1") && "it has no heading",
            document.querySelector("main img:not([src$='icon.svg']), main b:not(.legend b)") && "markup was run",
            performance.getEntriesByType("resource").find(it => !it.name.startsWith(location.origin))?.name,
            performance.getEntriesByType("navigation").find(it => it.responseStatus >= 500) && "it failed",
            [...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
                .find(it => !it.labels.length && !it.ariaLabel)?.name,
            document.body.innerText.match(/\{\$\w+\}|Invalid Date|NaN/)?.[0],
        ].filter(Boolean)"#;
        self.snap(name).await;
        assert_eq!(self.evaluate(faults).await, json!([]), "{name}");
    }
}
