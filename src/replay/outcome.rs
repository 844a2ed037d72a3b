//! What became of each strategy intention in the record and in a trial, and where the two part.

use std::collections::BTreeMap;

use faden_bdi::intention::{Kind, Reason, Status};
use faden_bdi::reconsider::strategy::{Blocker, StrategyIntention};
use faden_bdi::time::Time;
use serde::Serialize;

use super::run::Run;
use super::trial::Trial;

/// An intention without what is incidental to it, such as its id.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Course {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub percent: Option<u8>,
    pub proposed_at: Time,
    pub started_at: Option<Time>,
    /// When an open discount is to end.
    pub deadline: Option<Time>,
    pub ended_at: Option<Time>,
    pub status: Status,
    pub reason: Reason,
}

#[derive(Debug, Serialize)]
pub(super) struct Divergence {
    pub kind: Kind,
    pub subject: String,
    pub recorded: Option<Course>,
    pub replayed: Option<Course>,
    /// What kept a recorded discount from coming about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked_by: Option<Blocker>,
}

impl Course {
    fn of(intention: &StrategyIntention) -> Option<Self> {
        let transitions = intention.transitions();
        let (first, last) = (transitions.first()?, transitions.last()?);
        let discount = match intention {
            StrategyIntention::Discount(discount) => Some(discount),
            StrategyIntention::Steer(_) => None,
        };
        Some(Self {
            percent: discount.map(|discount| discount.plan.percent),
            proposed_at: first.at,
            started_at: transitions.iter().find(|turn| turn.status == Status::Active).map(|turn| turn.at),
            deadline: discount.filter(|discount| discount.is_active()).map(|discount| discount.deadline),
            ended_at: (!last.status.is_open()).then_some(last.at),
            status: last.status,
            reason: last.reason,
        })
    }

    fn overlaps(&self, other: &Self) -> bool {
        let outlasts = |one: &Self, other: &Self| one.ended_at.is_none_or(|end| end > other.proposed_at);
        self.proposed_at == other.proposed_at || (outlasts(self, other) && outlasts(other, self))
    }
}

/// Each with the step that began it.
type Courses = Vec<(Course, Option<u64>)>;

/// By subject, and by whether they are discounts.
fn courses(run: &Run) -> BTreeMap<(String, bool), Courses> {
    let mut courses = BTreeMap::<_, Vec<_>>::new();
    for intention in run.intentions() {
        let key = match &intention {
            StrategyIntention::Steer(steer) => (steer.subject.clone(), false),
            StrategyIntention::Discount(discount) => (discount.subject.clone(), true),
        };
        let origin = run.origins.get(intention.id()).copied();
        courses.entry(key).or_default().extend(Course::of(&intention).map(|course| (course, origin)));
    }
    courses
}

/// The earliest first. Two intentions on one subject at one time count as one that went differently.
pub(super) fn divergences(recorded: &Run, trial: &Trial) -> Vec<Divergence> {
    let (mut recorded, mut replayed) = (courses(recorded), courses(&trial.run));
    for key in replayed.keys() {
        recorded.entry(key.clone()).or_default();
    }
    let mut divergences = Vec::new();
    for (key, mut was) in recorded {
        let mut would_be = replayed.remove(&key).unwrap_or_default();
        let mut take = |fits: &dyn Fn(&Course) -> bool| {
            would_be.iter().position(|(course, _)| fits(course)).map(|place| would_be.remove(place).0)
        };
        was.retain(|(course, _)| take(&|other| other == course).is_none());
        let (subject, kind) = (key.0, if key.1 { Kind::Discount } else { Kind::Steer });
        let divergence = |recorded, replayed, blocked_by| Divergence {
            kind,
            subject: subject.clone(),
            recorded,
            replayed,
            blocked_by,
        };
        for (course, origin) in was {
            let other = take(&|other| other.overlaps(&course));
            let blocker = origin.and_then(|step| trial.blockers.get(&(step, subject.as_str().into())));
            let blocker = blocker.filter(|_| other.is_none() && kind == Kind::Discount).cloned();
            divergences.push(divergence(Some(course), other, blocker));
        }
        divergences.extend(would_be.into_iter().map(|(course, _)| divergence(None, Some(course), None)));
    }
    divergences.sort_by_key(|found| found.recorded.as_ref().or(found.replayed.as_ref()).map(|one| one.proposed_at));
    divergences
}
