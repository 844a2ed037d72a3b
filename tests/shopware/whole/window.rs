//! Using the widget as a shopper does, with real clicks and keys.

use fantoccini::elements::Element;
use fantoccini::key::Key;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::daemon::eventually;
use crate::recorded::text;

const ROOT: &str = "document.querySelector('faden-chat')?.shadowRoot";

impl Browser {
    /// `root` is the widget's shadow root. It is `null` while the page is loading.
    pub async fn eval(&self, expression: &str) -> Value {
        self.execute(&format!("const root = {ROOT}; return {expression};"), Vec::new()).await.unwrap_or_default()
    }

    pub async fn until(&self, condition: &str) {
        eventually(condition, async || (self.eval(&format!("!!({condition})")).await == true).then_some(())).await;
    }

    /// Waits for an element of the widget.
    pub async fn part(&self, selector: &str) -> Element {
        let expression = format!("root.querySelector({})", json!(selector));
        let found =
            eventually(selector, async || self.eval(&expression).await.as_object()?.values().next().cloned()).await;
        Element::from_element_id((**self).clone(), text(&found).to_owned().into())
    }

    pub async fn texts(&self, selector: &str) -> Vec<String> {
        let texts = format!("[...root.querySelectorAll({})].map(node => node.textContent)", json!(selector));
        serde_json::from_value(self.eval(&texts).await).unwrap()
    }

    pub async fn click(&self, selector: &str) {
        let part = self.part(selector).await;
        self.until("!root.querySelector('[data-settling]')").await;
        part.click().await.unwrap();
    }

    /// Taps the latest of these elements that has the label.
    pub async fn tap(&self, selector: &str, label: &str) {
        let found = format!(
            "[...root.querySelectorAll('{selector}')].findLast(it => (it.ariaLabel ?? it.textContent).includes({}))",
            json!(label)
        );
        self.until(&found).await;
        self.eval(&format!(
            "(root.querySelector('[data-next]')?.removeAttribute('data-next'), {found}.dataset.next = 1)"
        ))
        .await;
        self.click("[data-next]").await;
    }

    pub async fn open_chat(&self) {
        self.click(".launcher").await;
    }

    /// Returns the answer that follows from `action`, with its cards.
    pub async fn answer_to(&self, action: impl Future<Output = ()>) -> String {
        self.eval("root.querySelectorAll('.answer').forEach(answer => answer.dataset.old = 1)").await;
        action.await;
        self.part(".answer:not([data-old])").await;
        self.texts(".answer").await.pop().unwrap()
    }

    pub async fn write(&self, message: &str) {
        self.part("input").await.send_keys(&format!("{message}{}", Key::Enter)).await.unwrap();
    }

    pub async fn ask(&self, message: &str) -> String {
        self.answer_to(self.write(message)).await
    }

    /// The operator's route to this browser's session.
    pub async fn session_path(&self) -> String {
        self.session().await.replace("session=", "/v1/sessions/")
    }

    /// The query that names this browser's session.
    pub async fn session(&self) -> String {
        format!(
            "session={}",
            text(
                &self
                    .eval(
                        "JSON.parse(Object.entries(localStorage).find(([key]) => key.includes('session'))[1]).session"
                    )
                    .await
            )
        )
    }
}
