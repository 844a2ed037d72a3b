//! What the discounts that have ended earned, against what was expected without them.

use faden_actors::Error;
use faden_bdi::forecast::Outcome;
use faden_bdi::time::Time;
use itertools::Itertools;
use maud::{Markup, html};
use rust_decimal::Decimal;

use crate::explain::Explainer;
use crate::explain::forecast::signed;
use crate::explain::strategy::outcome_of;
use crate::explain::words::say;
use crate::web::api::operator::intentions::MAX_ENDED;
use crate::web::console::request::ConsoleRequest;

pub(super) async fn summary(request: &ConsoleRequest, since: Time) -> Result<Markup, Error> {
    let (l, world) = (request.language, request.agent().world());
    let all = request.agent().inspector.strategy_intentions(MAX_ENDED).await?;
    let ended = all.iter().filter(|it| it.transitions().last().is_some_and(|last| last.at >= since));
    let outcomes = ended.filter_map(outcome_of).collect_vec();
    let sum = |figure: fn(&Outcome) -> Decimal| {
        outcomes.iter().map(|it| figure(it)).fold(Decimal::ZERO, Decimal::saturating_add)
    };
    let currency = Explainer { language: l, beliefs: &world.beliefs }.currency();
    let (gain, losers) = (sum(Outcome::gain), outcomes.iter().filter(|it| it.gain() < Decimal::ZERO).count());
    Ok(html! {
        section.card {
            h2 { (say!(l, "campaigns")) }
            @if outcomes.is_empty() { p.empty { (say!(l, "campaigns-none")) } } @else {
                dl.facts {
                    div { dt { (say!(l, "campaigns-ended")) } dd.figure { (outcomes.len()) } }
                    div {
                        dt { (say!(l, "campaigns-units")) }
                        dd.figure { (sum(|it| it.units)) }
                        dd { small { (say!(l, "campaigns-without", value = sum(|it| it.units_without).round())) } }
                    }
                    div {
                        dt { (say!(l, "campaigns-profit")) }
                        dd.figure { (currency) " " (sum(|it| it.gross_profit)) }
                        dd { small { (say!(l, "campaigns-without", value = sum(|it| it.gross_profit_without))) } }
                    }
                    div {
                        dt { (say!(l, "campaigns-gain")) }
                        dd.figure.good[gain > Decimal::ZERO].bad[gain < Decimal::ZERO] { (signed(gain, currency)) }
                        dd { small {
                            @let lost = signed(sum(|it| it.gain().min(Decimal::ZERO)), currency);
                            (say!(l, "campaigns-losses", count = losers, lost = lost))
                        } }
                    }
                }
                small { (say!(l, "campaigns-about")) }
            }
        }
    })
}
