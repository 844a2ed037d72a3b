//! The report as one page that needs nothing else.

use maud::{DOCTYPE, PreEscaped, html};

use super::{CAVEAT, Report};

const STYLE: &str = "
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 66rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.05rem; margin: 2.5rem 0 .5rem }
svg { max-width: 100%; height: auto; margin-top: 1.5rem }
div, pre { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .7rem; text-align: right; border-bottom: 1px solid #d9dee5; white-space: pre }
th:first-child, td:first-child { text-align: left }
details, dl { margin-top: 2.5rem }
dl { display: grid; grid-template-columns: max-content auto; gap: .2rem 1rem }
dt { font-weight: 600 }
dd { margin: 0 }
";

impl Report {
    pub fn html(&self) -> anyhow::Result<String> {
        let (plots, scenario) = (self.plots()?, toml::to_string(&self.scenario)?);
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "faden simulation" }
                    style { (PreEscaped(STYLE)) }
                }
                body {
                    h1 { "faden simulation" }
                    p { (self.summary()) " " (CAVEAT) }
                    @for figures in self.figures() {
                        h2 { (figures.title) }
                        div { table {
                            tr { @for name in &figures.header { th { (name) } } }
                            @for row in &figures.rows { tr { @for cell in row { td { (cell) } } } }
                        } }
                    }
                    @for plot in &plots { (PreEscaped(&plot.svg)) }
                    dl { @for outcome in &self.policies { dt { (outcome.name.name()) } dd { (outcome.name.meaning()) } } }
                    details { summary { "The scenario" } pre { (scenario) } }
                }
            }
        };
        Ok(page.into_string())
    }
}
