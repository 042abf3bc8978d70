//! Turns what happened during a run of steps into their evidence.

use super::{
    evidence::{Effect, Readiness, StatusClass, StepEvidence, TestEvidence},
    requests::{SCRIPTS, Site, is_likely_beacon, is_write},
};
use indexmap::{IndexMap, IndexSet};
use kit_browser::{Ending, Entry, Exchange, Kind, Locator};
use std::{collections::HashSet, time::Duration};
use tokio::time::Instant;

/// A request that begins this long after the last step or reply has no cause in the test.
const UNPROVOKED: Duration = Duration::from_secs(3);
/// One that recurs this long after its last start, with no step between, may be a poll.
const PAUSE_OF_POLL: Duration = Duration::from_millis(150);
/// A repeat counts two. A read that follows its own reply at once counts one, since pages also load in several turns.
const COUNT_OF_POLL: usize = 4;
/// Shorter delays are within the noise of any run.
const LEAST_DELAY_MS: u32 = 50;
/// With this many reads after its write, a step has led to another view of a single-page app.
const READS_OF_VIEW: usize = 3;
const MOST_READS: usize = 12;

/// What was noted of one step as it ran.
#[derive(Clone)]
pub struct Observation {
    pub began: Instant,
    pub ended: Instant,
    /// Whether it acts on the page, and so may be what a request follows from.
    pub acts: bool,
    /// Without its effects and requests, which are known only later.
    pub evidence: StepEvidence,
    pub healed_to: Option<Locator>,
    /// Whether the evidence that it ran with, if any, no longer fits.
    pub is_outdated: bool,
    /// Of a branch: the steps of the arm that ran, each with its place in the arms.
    pub nested: Vec<(usize, Observation)>,
}

impl Observation {
    /// The steps themselves, in the order that they ran.
    pub fn leaves_mut(&mut self) -> Vec<&mut Self> {
        if self.nested.is_empty() {
            return vec![self];
        }
        self.nested.iter_mut().flat_map(|(_, inner)| inner.leaves_mut()).collect()
    }
}

/// A request of the app's own.
struct Named<'a> {
    name: String,
    exchange: &'a Exchange,
}

pub struct Observed<'a> {
    pub site: &'a Site,
    pub exchanges: &'a [Exchange],
    /// When the first page had loaded.
    pub opened: Instant,
}

fn ended_at(exchange: &Exchange) -> Option<Instant> {
    exchange.ended.as_ref().map(|(at, _)| *at)
}

fn delay_ms(exchange: &Exchange, after: Instant) -> u32 {
    let delay = u32::try_from(exchange.started.saturating_duration_since(after).as_millis()).unwrap_or(u32::MAX);
    if delay < LEAST_DELAY_MS { 0 } else { delay.next_multiple_of(LEAST_DELAY_MS) }
}

/// Fills in each step's effects and readiness.
pub fn observe(steps: &mut [&mut Observation], Observed { site, exchanges, opened }: &Observed) -> TestEvidence {
    let name = |exchange| Some(Named { name: site.name_with_likely_beacons(exchange)?, exchange });
    let actions: Vec<_> = steps.iter().filter(|step| step.acts).map(|step| (step.began, step.ended)).collect();
    let named = without_beacons(exchanges.iter().filter_map(name).collect(), &actions);
    let (provoked, background) = split_background(named, &actions, *opened);

    let mut delivered = HashSet::new();
    for at in 0..steps.len() {
        let (began, ended) = (steps[at].began, steps[at].ended);
        let previous = at.checked_sub(1).map(|before| (steps[before].began, steps[before].ended));
        let (requests, after_ms) =
            finished_before(&provoked, began, previous.map(|it| it.0), previous.map_or(*opened, |it| it.1));
        steps[at].evidence.ready = Readiness { requests, after_ms, ..steps[at].evidence.ready };
        if steps[at].acts {
            let next_action = steps[at + 1..].iter().find(|step| step.acts).map(|step| step.began);
            let followed = between(&provoked, Some(began), next_action);
            let mut effects = effects_of(followed, ended, steps.get(at + 1).map(|step| step.began));
            note_cargo(&mut effects, followed, began, &mut delivered);
            steps[at].evidence.effects = Some(effects);
        }
    }
    TestEvidence { background }
}

/// Those that began in a span of time. They are in the order of their start.
fn between<'a, 'b>(all: &'a [Named<'b>], start: Option<Instant>, end: Option<Instant>) -> &'a [Named<'b>] {
    let first_from = |time: Instant| all.partition_point(|it| it.exchange.started < time);
    &all[start.map_or(0, first_from)..end.map_or(all.len(), first_from)]
}

/// A request that is named like a beacon is one if it ever comes with no action, or beside a write of another name.
fn without_beacons<'a>(mut all: Vec<Named<'a>>, actions: &[(Instant, Instant)]) -> Vec<Named<'a>> {
    let action_of = |request: &Named| actions.partition_point(|(began, _)| *began <= request.exchange.started);
    let is_doubtful = |request: &Named| request.exchange.kind != Kind::Page && is_likely_beacon(&request.name);
    let sure_writes = all.iter().filter(|it| is_write(&it.exchange.method) && !is_doubtful(it));
    let explained: HashSet<_> = sure_writes.map(action_of).chain([0]).collect();
    let beacons = all.iter().filter(|it| is_doubtful(it) && explained.contains(&action_of(it)));
    let beacons: HashSet<_> = beacons.map(|it| it.name.clone()).collect();
    all.retain(|request| !beacons.contains(&request.name));
    all
}

/// The requests that follow from a step or from the first page, and the names of the others.
fn split_background<'a>(
    all: Vec<Named<'a>>,
    actions: &[(Instant, Instant)],
    opened: Instant,
) -> (Vec<Named<'a>>, Vec<String>) {
    let (mut provoked, mut background) = (Vec::<Named>::new(), IndexSet::new());
    // For each name, the action that it last followed, its last exchange, and the count of its repeats.
    let mut repeats = IndexMap::<String, (usize, &Exchange, usize)>::new();
    let mut last_reply = opened;
    for request in all {
        let started = request.exchange.started;
        let action = actions.partition_point(|(began, _)| *began <= started);
        let action_ended = action.checked_sub(1).map_or(opened, |at| actions[at].1);
        let is_data = request.exchange.kind == Kind::Data;
        let (last_action, last, count) =
            repeats.entry(request.name.clone()).or_insert((usize::MAX, request.exchange, 0));
        if is_data && *last_action == action && started > action_ended.max(last.started) + PAUSE_OF_POLL {
            let follows_reply = ended_at(last).is_some_and(|at| started < at + PAUSE_OF_POLL);
            *count += if follows_reply && !is_write(&last.method) { 1 } else { 2 };
        }
        (*last_action, *last) = (action, request.exchange);
        if started > action_ended.max(last_reply) + UNPROVOKED {
            background.extend(is_data.then_some(request.name));
        } else if *count >= COUNT_OF_POLL {
            background.insert(request.name);
        } else {
            last_reply = last_reply.max(ended_at(request.exchange).unwrap_or(started));
            provoked.push(request);
        }
    }
    provoked.retain(|request| repeats[&request.name].2 < COUNT_OF_POLL);
    (provoked, background.into_iter().collect())
}

/// The names of the requests that ended since the previous step began, and how late the last of them began.
fn finished_before(
    all: &[Named],
    began: Instant,
    since: Option<Instant>,
    previous_ended: Instant,
) -> (Vec<String>, u32) {
    let earlier = between(all, None, Some(began));
    let is_open = |request: &&Named| ended_at(request.exchange).is_none_or(|at| at > began);
    // A long poll is answered and asked again. It has never finished.
    let open: Vec<_> = earlier.iter().filter(is_open).map(|request| &request.name).collect();
    let has_finished = |request: &&Named| {
        let is_in_time =
            matches!(request.exchange.ended, Some((at, Ending::Finished)) if Some(at) > since && at <= began);
        is_in_time && request.exchange.kind != Kind::Page && !open.contains(&&request.name)
    };
    let finished: Vec<_> = earlier.iter().filter(has_finished).collect();
    let delays = finished.iter().filter(|it| it.name != SCRIPTS).map(|it| delay_ms(it.exchange, previous_ended));
    let names: IndexSet<_> = finished.iter().map(|request| request.name.clone()).collect();
    (names.into_iter().collect(), delays.max().unwrap_or(0))
}

fn effects_of(followed: &[Named], step_ended: Instant, next_step: Option<Instant>) -> Vec<Effect> {
    let (mut effects, mut has_left_page) = (Vec::<Effect>::new(), false);
    let mut reads_since_write = None;
    for Named { name, exchange } in followed.iter().filter(|request| request.exchange.kind != Kind::Script) {
        let (page, writes) = (exchange.kind == Kind::Page, is_write(&exchange.method));
        let status = StatusClass::of(exchange.status);
        let is_known = effects.iter().any(|it| it.request == *name && it.status == status);
        let is_worth_keeping = writes || page || !status.is_good() || effects.len() < MOST_READS;
        let was_cancelled = exchange.status.is_none() && matches!(exchange.ended, Some((_, Ending::Cancelled)));
        if !is_known && is_worth_keeping && (writes || !was_cancelled) {
            effects.push(Effect {
                request: name.clone(),
                status,
                page,
                indirect: writes && (has_left_page && !page || exchange.only_reads || exchange.is_from_load),
                late: writes && next_step.is_some_and(|next| ended_at(exchange).is_none_or(|at| at > next)),
                after_ms: if writes { delay_ms(exchange, step_ended) } else { 0 },
                carries: Vec::new(),
            });
        }
        let is_own_write = writes && !exchange.only_reads;
        reads_since_write = if is_own_write { Some(0) } else { reads_since_write.map(|count| count + 1) };
        has_left_page |= page || reads_since_write == Some(READS_OF_VIEW);
    }
    effects
}

/// A text is owed until a step after its typing has sent it. Later writes may hold it only because they hold everything.
fn note_cargo(effects: &mut [Effect], followed: &[Named], began: Instant, delivered: &mut HashSet<Entry>) {
    let mut sent = Vec::new();
    for effect in effects.iter_mut().filter(|effect| effect.is_own_write()) {
        let entries = followed.iter().filter(|it| it.name == effect.request).flat_map(|it| &it.exchange.cargo.carries);
        let entries: IndexSet<_> = entries.filter(|entry| !delivered.contains(entry)).collect();
        effect.carries = entries.iter().map(|entry| entry.field.to_string()).collect();
        sent.extend(entries.into_iter().filter(|entry| entry.at < began).cloned());
    }
    delivered.extend(sent);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Steps that act at these times, and requests of 20 ms that begin at theirs.
    fn observed(steps: &[u64], requests: &[(u64, &str)]) -> (Vec<StepEvidence>, Vec<String>) {
        let opened = Instant::now();
        let at = |ms| opened + Duration::from_millis(ms);
        let exchange = |(number, (ms, request)): (usize, &(u64, &str))| {
            let (method, path) = request.split_once(' ').unwrap();
            let begun = Exchange::new(Kind::Data, method, &format!("http://a.test{path}"));
            Exchange {
                number,
                status: Some(200),
                started: at(*ms),
                ended: Some((at(ms + 20), Ending::Finished)),
                ..begun
            }
        };
        let step = |ms: &u64| Observation {
            began: at(*ms),
            ended: at(ms + 10),
            acts: true,
            evidence: StepEvidence::default(),
            healed_to: None,
            is_outdated: false,
            nested: Vec::new(),
        };
        let (exchanges, mut steps): (Vec<_>, Vec<_>) =
            (requests.iter().enumerate().map(exchange).collect(), steps.iter().map(step).collect());
        let observed = Observed { site: &Site::of(&"http://a.test".parse().unwrap()), exchanges: &exchanges, opened };
        let background = observe(&mut steps.iter_mut().collect::<Vec<_>>(), &observed).background;
        (steps.into_iter().map(|step| step.evidence).collect(), background)
    }

    fn effects(evidence: &StepEvidence) -> Vec<&str> {
        evidence.effects.iter().flatten().map(|effect| effect.request.as_str()).collect()
    }

    #[test]
    fn a_write_is_its_steps_effect_and_the_next_steps_readiness() {
        let (steps, _) = observed(&[1000, 2000], &[(100, "GET /list"), (1300, "POST /books/7")]);
        assert_eq!((effects(&steps[0]), effects(&steps[1])), (vec!["POST /books/*"], vec![]));
        assert_eq!((&steps[0].ready.requests[0][..], steps[1].ready.after_ms), ("GET /list", 300));
    }

    #[test]
    fn a_write_named_like_a_beacon_is_an_effect_only_if_it_stands_alone() {
        let requests =
            [(0, "POST /ping"), (1100, "POST /logs"), (1150, "POST /ping"), (2100, "POST /track"), (2110, "PUT /a")];
        let (steps, _) = observed(&[1000, 2000], &requests);
        assert_eq!((effects(&steps[0]), effects(&steps[1])), (vec!["POST /logs"], vec!["PUT /a"]));
    }

    #[test]
    fn a_write_of_the_view_that_a_write_led_to_need_not_come_again() {
        let requests = ["GET /csrf", "POST /login", "PUT /seen", "GET /a", "GET /b", "GET /c", "POST /settings"];
        let (steps, _) = observed(&[1000], &requests.map(|request| (1100, request)));
        let owed = steps[0].effects.iter().flatten().filter(|effect| effect.is_own_write());
        assert_eq!(owed.map(|effect| &effect.request).collect::<Vec<_>>(), ["POST /login", "PUT /seen"]);
    }

    #[test]
    fn a_few_reads_in_turn_are_no_poll() {
        let (steps, background) = observed(&[1000], &[0, 160, 320].map(|ms| (ms, "GET /state")));
        assert_eq!((&steps[0].ready.requests[..], background.len()), (&["GET /state".to_owned()][..], 0));
    }

    #[test]
    fn polls_and_unprovoked_requests_are_no_effects() {
        let polls = [500, 1500, 2500, 3500].map(|ms| (ms, "POST /sync"));
        let (steps, background) = observed(&[1000], &[&polls[..], &[(9000, "POST /refresh")]].concat());
        assert_eq!((effects(&steps[0]), background), (vec![], vec!["POST /sync".into(), "POST /refresh".into()]));
    }
}
