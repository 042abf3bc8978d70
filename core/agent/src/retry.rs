use crate::{AgentError, Result};
use regex::Regex;
use serde::Deserialize;
use std::{sync::LazyLock, time::Duration};
use tokio::time::sleep;
use ts_rs::TS;

const RETRYABLE_STATUSES: [i64; 10] = [408, 409, 429, 500, 502, 503, 504, 520, 524, 529];
const LONGEST_ASKED_WAIT_MS: f64 = 60_000.0;

#[derive(Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct RetryConfig {
    /// Default: 2.
    max_retries: Option<u32>,
    /// Default: 1000.
    initial_delay_ms: Option<f64>,
    /// Default: 2.
    backoff_multiplier: Option<f64>,
    /// Default: 30000.
    max_delay_ms: Option<f64>,
    /// Default: 408, 409, 429, 500, 502, 503, 504, 520, 524 and 529.
    retryable_statuses: Option<Vec<i64>>,
}

/// The wait that a response's headers ask for, in milliseconds.
pub fn asked_wait<'a>(header: impl Fn(&str) -> Option<&'a str>) -> Option<f64> {
    let millis = header("retry-after-ms").and_then(|text| text.trim().parse().ok()).filter(|millis| *millis >= 0.0);
    millis.or_else(|| Some(1000.0 * kit_util::http::retry_after(header("retry-after")?)?.as_secs_f64()))
}

/// Whether a response's headers say that another try is worthwhile.
pub fn asked_retry<'a>(header: impl Fn(&str) -> Option<&'a str>) -> Option<bool> {
    header("x-should-retry")?.trim().parse().ok()
}

impl RetryConfig {
    /// The server's word beats the default statuses, but adds nothing to a list that the user chose.
    fn heeded(&self, should_retry: Option<bool>) -> Option<bool> {
        should_retry.filter(|should| !should || self.retryable_statuses.is_none())
    }

    /// None if the error is not worth another try. Otherwise the wait that the server asked for, if it did.
    fn judge(&self, error: &AgentError) -> Option<Option<f64>> {
        static TRANSIENT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new("(?i)rate[ _]limit|too many requests|ECONNRESET|ECONNREFUSED|ETIMEDOUT|socket hang up")
                .expect("a fixed pattern")
        });
        let statuses = self.retryable_statuses.as_deref().unwrap_or(&RETRYABLE_STATUSES);
        match error {
            AgentError::ModelError { fault, .. } => match &fault.cause {
                Some(cause) => self.judge(cause),
                None => {
                    let is_listed = |status: u16| statuses.contains(&status.into());
                    let is_retryable = fault.status.map_or(fault.is_transient, is_listed);
                    self.heeded(fault.should_retry).unwrap_or(is_retryable).then_some(fault.retry_after_ms)
                }
            },
            AgentError::Thrown { thrown } if !error.ends_chain() => {
                let text = format!("{} {}", thrown.code.as_deref().unwrap_or_default(), thrown.message);
                let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
                let is_retryable = match thrown.status {
                    Some(status) => statuses.contains(&status),
                    None => {
                        TRANSIENT.is_match(&text) || words.any(|it| it.parse().is_ok_and(|n| statuses.contains(&n)))
                    }
                };
                let header = |name: &str| thrown.headers.as_ref()?.get(name).map(String::as_str);
                self.heeded(asked_retry(header)).unwrap_or(is_retryable).then(|| asked_wait(header))
            }
            _ => None,
        }
    }

    fn backoff_ms(&self, failures: u32) -> f64 {
        let growth = self.backoff_multiplier.unwrap_or(2.0).powf((failures - 1).into());
        let jitter = rand::random_range(1.0..1.1);
        (self.initial_delay_ms.unwrap_or(1000.0) * growth * jitter).min(self.max_delay_ms.unwrap_or(30_000.0))
    }

    /// `may_repeat` is asked after each failure.
    pub async fn run<T, Attempt: Future<Output = Result<T>>>(
        &self,
        attempt: impl Fn() -> Attempt,
        may_repeat: impl Fn() -> bool,
    ) -> Result<T> {
        let max_retries = self.max_retries.unwrap_or(2);
        let mut attempts = 0;
        loop {
            attempts += 1;
            let error = match attempt().await {
                Err(error) => error,
                success => return success,
            };
            let Some(asked) = self.judge(&error).filter(|_| max_retries > 0 && may_repeat()) else { return Err(error) };
            if attempts > max_retries || asked.is_some_and(|wait| wait > LONGEST_ASKED_WAIT_MS) {
                return Err(AgentError::RetryExhausted { attempts, cause: Some(error.into()) });
            }
            let wait = asked.unwrap_or_else(|| self.backoff_ms(attempts));
            tracing::info!(attempts, wait_ms = wait.round(), "waiting to try again");
            sleep(Duration::try_from_secs_f64(wait / 1000.0).unwrap_or_default()).await;
        }
    }
}

#[test]
fn the_wait_grows_with_jitter_up_to_its_cap() {
    let config = RetryConfig { initial_delay_ms: Some(100.0), max_delay_ms: Some(500.0), ..RetryConfig::default() };
    assert!((100.0..=110.0).contains(&config.backoff_ms(1)) && (400.0..=440.0).contains(&config.backoff_ms(3)));
    assert_eq!(config.backoff_ms(4000), 500.0);
}
