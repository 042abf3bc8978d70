//! Holds each step of a replay to the requests that followed it in the recording.

use super::{
    evidence::{Casebook, Effect, StatusClass},
    requests::{Site, is_among, is_same_request, is_write, may_replace},
};
use kit_browser::{Class, Ending, Exchange, Failure, Forbids, Kind, Window};
use parking_lot::Mutex;
use std::{collections::VecDeque, sync::Arc, time::Duration};
use tokio::time::Instant;

/// How long a write may take to begin, beyond twice what it took in the recording.
const START_PATIENCE: Duration = Duration::from_secs(3);

/// A step that has acted.
pub struct Debtor {
    /// The action of its block that it is, or is part of.
    pub action: usize,
    pub effects: Vec<Effect>,
    pub began: Instant,
    pub ended: Instant,
    pub timeout: Duration,
    /// Whether its element is beyond doubt, so that it may write to another address, and the run need not wait for that.
    pub is_sure: bool,
}

/// A failure, with the action that caused it.
pub struct Cause {
    pub action: usize,
    pub failure: Failure,
}

/// Which of a step's writes must have ended.
#[derive(Clone, Copy, PartialEq)]
enum Due {
    None,
    /// Those that had ended before the next step in the recording.
    Prompt,
    All,
}

struct Account {
    debtor: Debtor,
    /// When the next action began. What starts later is that action's doing.
    closed: Option<Instant>,
}

/// The accounts of one window.
pub struct Ledger {
    site: Site,
    casebook: Arc<Casebook>,
    accounts: Mutex<Vec<Account>>,
}

enum Standing {
    Paid,
    /// Until when, and what to say if that time passes.
    Waiting(Instant, String),
    Failed(String),
}

/// What went wrong with a request, if anything has. The page may cancel its own. A mock's answer is what the test asked for.
fn fault_of(exchange: &Exchange) -> Option<(StatusClass, String)> {
    match (exchange.status, &exchange.ended) {
        _ if exchange.is_mocked => None,
        (Some(status @ 400..), _) => Some((StatusClass::of(Some(status)), format!("got {status}"))),
        (None, Some((_, Ending::Failed(why)))) => Some((StatusClass::NoAnswer, format!("got no answer ({why})"))),
        _ => None,
    }
}

/// What a write still lacks, beside the one in the recording. Any write `since` the step began may bring a text.
fn shortfall(effect: &Effect, is_sent: bool, since: &[(String, &Exchange)]) -> Option<String> {
    let request = &effect.request;
    if !is_sent {
        return Some(format!("The step did not send {request}, as it did in the recording"));
    }
    let writes = since.iter().filter(|(_, exchange)| is_write(&exchange.method));
    let is_lost = |field: &&String| writes.clone().all(|(_, it)| it.cargo.lacks.iter().any(|it| *it.field == **field));
    let field = effect.carries.iter().find(is_lost)?;
    Some(format!("{request} did not hold the text typed into {field}, as it did in the recording"))
}

impl Ledger {
    pub fn new(site: Site, casebook: Arc<Casebook>) -> Self {
        Self { site, casebook, accounts: Mutex::default() }
    }

    /// The rule for a step on probation: it may send no write that it did not send in the recording.
    pub fn probation(&self, effects: &[Effect]) -> Forbids {
        let recorded = effects.iter().map(|effect| effect.request.clone());
        let (site, allowed): (_, Vec<_>) =
            (self.site.clone(), recorded.chain(self.casebook.background.clone()).collect());
        Arc::new(move |method, url, has_credentials| {
            is_write(method) && site.name(method, url, has_credentials).is_some_and(|name| !is_among(&name, &allowed))
        })
    }

    /// To be called as any action begins.
    pub fn close_latest(&self, at: Instant) {
        if let Some(latest) = self.accounts.lock().last_mut() {
            latest.closed.get_or_insert(at);
        }
    }

    /// Opens a step's account, and waits for the writes that had ended before the next step in the recording.
    pub async fn open(&self, window: &Window, debtor: Debtor) -> Result<(), Cause> {
        self.accounts.lock().push(Account { debtor, closed: None });
        self.settle(window, Due::Prompt).await
    }

    /// Fails for what has gone wrong so far, and waits for nothing.
    pub async fn review(&self, window: &Window) -> Result<(), Cause> {
        self.settle(window, Due::None).await
    }

    /// Waits for every write that is still owed.
    pub async fn close(&self, window: &Window) -> Result<(), Cause> {
        self.settle(window, Due::All).await
    }

    /// For the end of a block. Its faults are not the next one's.
    pub fn forget(&self) {
        self.accounts.lock().clear();
    }

    /// A read that the latest action made with success in the recording, and that has now failed.
    pub fn failed_read(&self, window: &Window, since: Instant) -> Option<String> {
        let accounts = self.accounts.lock();
        let latest = accounts.last().map(|account| &account.debtor);
        let effects = latest.into_iter().flat_map(|debtor| &debtor.effects);
        let had_status = |name: &str, is_good: bool| {
            is_among(name, effects.clone().filter(|it| it.status.is_good() == is_good).map(|it| &it.request))
        };
        let since = latest.map_or(since, |debtor| debtor.began);
        window.read_traffic(|traffic| {
            let recent = traffic.iter().filter(|it| it.started >= since && it.kind == Kind::Data);
            let mut failed = recent.filter_map(|it| Some((self.site.name_of(it)?, fault_of(it)?)));
            // With no action before it, all that is known of a read is that it had finished.
            let was_good = |name: &str, class| match latest {
                Some(_) => had_status(name, true) && !had_status(name, false),
                None => is_among(name, &self.casebook.known_requests) && class > StatusClass::Refusal,
            };
            failed.find(|(name, (class, _))| was_good(name, *class)).map(|(name, (_, what))| format!("{name} {what}"))
        })
    }

    async fn settle(&self, window: &Window, due: Due) -> Result<(), Cause> {
        if self.accounts.lock().is_empty() {
            return Ok(());
        }
        let mut fault = None;
        let audit = |traffic: &VecDeque<Exchange>| {
            let (mut accounts, now, mut until) = (self.accounts.lock(), Instant::now(), None::<Instant>);
            accounts.retain(|account| {
                let action = account.debtor.action;
                match self.standing(account, traffic, due) {
                    Standing::Failed(why) => drop(fault.get_or_insert((action, why))),
                    Standing::Waiting(time, why) if time <= now => drop(fault.get_or_insert((action, why))),
                    Standing::Waiting(time, _) => until = Some(until.map_or(time, |other| other.min(time))),
                    Standing::Paid => {}
                }
                account.closed.is_none() || !matches!(self.standing(account, traffic, Due::All), Standing::Paid)
            });
            until.filter(|_| fault.is_none())
        };
        tokio::select! {
            biased;
            () = window.request_stopped() => {}
            _ = window.wait_on_traffic(audit) => {}
        }
        if let Some((method, url)) = window.take_stopped_request() {
            let name = self.site.name(&method, &url, true).unwrap_or(method);
            let action = self.accounts.lock().last().map_or(0, |account| account.debtor.action);
            let why = format!("The element has changed, and was about to send {name}, which the recorded one did not");
            return Err(Cause {
                action,
                failure: Class::ElementNotFound.because(format!("{why}. The request was stopped")),
            });
        }
        fault.map_or(Ok(()), |(action, why)| Err(Cause { action, failure: Class::EffectFailed.because(why) }))
    }

    fn standing(&self, account: &Account, traffic: &VecDeque<Exchange>, due: Due) -> Standing {
        let debtor = &account.debtor;
        let first = traffic.partition_point(|it| it.started < debtor.began);
        let since = traffic.range(first..).filter(|it| it.kind == Kind::Page || is_write(&it.method));
        let since: Vec<_> = since.filter_map(|it| Some((self.site.name_of(it)?, it))).collect();
        let is_own = |exchange: &Exchange| account.closed.is_none_or(|closed| exchange.started < closed);
        let recorded =
            |name: &str| debtor.effects.iter().filter(|it| is_same_request(&it.request, name)).collect::<Vec<_>>();

        // A new page may be at any address. A write is judged only if the recording made it.
        for (name, exchange) in since.iter().filter(|(_, exchange)| is_own(exchange)) {
            let Some((class, what)) = fault_of(exchange) else { continue };
            let mut before = recorded(name);
            if before.is_empty() && exchange.kind == Kind::Page {
                before = debtor.effects.iter().filter(|effect| effect.page).collect();
            }
            let was_expected =
                before.iter().any(|effect| effect.status == class || effect.status == StatusClass::NoAnswer);
            if !was_expected && (exchange.kind == Kind::Page || !before.is_empty()) {
                let then = before.first().map_or("was not loaded".into(), |effect| format!("got {}", effect.status));
                return Standing::Failed(format!("{name} {what}. In the recording it {then}"));
            }
        }

        let is_new_write = |(name, exchange): &&(String, &Exchange)| {
            is_own(exchange) && is_write(&exchange.method) && !is_among(name, &self.casebook.known_requests)
        };
        let mut stand_ins: Vec<_> =
            since.iter().filter(is_new_write).filter(|(_, it)| debtor.is_sure && !it.only_reads).collect();
        let is_owed = |effect: &&Effect| effect.status <= StatusClass::Refusal && effect.is_write();
        let mut standing = Standing::Paid;
        for effect in debtor.effects.iter().filter(is_owed) {
            let is_due = due == Due::All || due == Due::Prompt && !(effect.late && debtor.is_sure);
            let is_again = |(name, it): &&(String, &Exchange)| {
                is_same_request(name, &effect.request) && (is_own(it) || effect.late)
            };
            let mut sent: Vec<_> = since.iter().filter(is_again).collect();
            sent.truncate(sent.iter().filter(|(_, it)| is_own(it)).count().max(1));
            if sent.is_empty() && effect.indirect {
                continue;
            }
            if sent.is_empty() {
                sent.extend(stand_ins.extract_if(.., |(name, _)| may_replace(&effect.request, name)).next());
            }
            let refusal = sent.iter().find_map(|(name, it)| Some((name, fault_of(it)?)));
            if let Some((name, (_, what))) =
                refusal.filter(|(name, (class, _))| recorded(name).iter().all(|it| it.status != *class))
            {
                return Standing::Failed(format!("{name} {what}. In the recording it got {}", effect.status));
            }
            let unanswered = sent.iter().find(|(_, it)| it.status.is_none() && it.ended.is_none());
            if let Some((name, exchange)) = unanswered.filter(|_| is_due) {
                let why = format!("{name} got no answer in {} ms", debtor.timeout.as_millis());
                standing = Standing::Waiting(exchange.started + debtor.timeout, why);
            } else if let Some(why) = shortfall(effect, !sent.is_empty(), &since).filter(|_| is_due) {
                let recorded_delay = Duration::from_millis(effect.after_ms.into());
                let patience = (2 * recorded_delay + START_PATIENCE).min(debtor.timeout + recorded_delay);
                standing = Standing::Waiting(debtor.ended + patience, why);
            }
        }
        standing
    }
}
