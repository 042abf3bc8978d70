//! When a monitor's ticks are. Every process works out the same times, in milliseconds since 1970.

use croner::{
    Cron,
    parser::{CronParser, FixedTimeRule},
};
use jiff::{Span, SpanRelativeTo, Timestamp, tz::TimeZone};
use ring::digest::{SHA256, digest};
use schemars::JsonSchema;
use serde::Deserialize;
use std::iter::successors;
use ts_rs::TS;

const LONGEST_PERIOD_MS: i64 = 366 * 86_400_000;
/// A tick that is later than this is left out, so that an outage is not made up for.
const GRACE_MS: i64 = 10_000;
const GRACE_OF_CRON_MS: i64 = 30_000;

/// A length of time, such as `20s`, `5m` or `1h 30m`.
#[derive(Clone, Debug, Deserialize, JsonSchema, TS)]
#[serde(try_from = "String")]
#[schemars(inline, with = "String")]
#[ts(type = "string")]
pub struct Period {
    pub ms: i64,
    text: String,
}

impl TryFrom<String> for Period {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let duration = text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
        let ms = duration.ok().and_then(|duration| i64::try_from(duration.as_millis()).ok());
        let ms = ms.filter(|ms| (1..=LONGEST_PERIOD_MS).contains(ms));
        Ok(Self { ms: ms.ok_or(r#"must be a time of up to 366 days, such as "30s", "5m" or "1d""#)?, text })
    }
}

pub enum Schedule {
    Every { period: Period, offset_ms: i64 },
    Cron { cron: Box<Cron>, zone: TimeZone },
}

impl Schedule {
    /// The name decides where in the period its ticks lie, which spreads monitors out.
    pub fn every(period: Period, name: &str) -> Self {
        let hash = digest(&SHA256, name.as_bytes());
        let number = hash.as_ref().iter().take(7).fold(0, |number, byte| number << 8 | i64::from(*byte));
        Self::Every { offset_ms: number % period.ms, period }
    }

    pub fn cron(pattern: &str, zone: TimeZone) -> Result<Self, String> {
        // As in Vixie cron, a listed time runs once on a day when the clocks change.
        let parser = CronParser::builder().fixed_time_rule(FixedTimeRule::NoWildcard).build();
        Ok(Self::Cron { cron: parser.parse(pattern).map_err(|error| error.to_string())?.into(), zone })
    }

    pub fn next_after(&self, time: i64) -> Option<i64> {
        match self {
            Self::Every { period, offset_ms } => Some(time + period.ms - (time - offset_ms).rem_euclid(period.ms)),
            Self::Cron { cron, zone } => {
                let start = Timestamp::from_second(time.div_euclid(1000)).ok()?.to_zoned_datetime(zone.clone());
                Some(cron.find_next_occurrence(&start, false).ok()?.timestamp().as_millisecond())
            }
        }
    }

    /// How many ticks there are after `start` and up to `end`. Those of a cron are counted up to `enough`.
    pub fn count(&self, start: i64, end: i64, enough: usize) -> usize {
        let first = || self.next_after(start).filter(|first| *first <= end);
        match self {
            Self::Every { period, .. } => first().map_or(0, |first| (1 + (end - first) / period.ms) as usize),
            Self::Cron { .. } if enough == 0 => 0,
            Self::Cron { .. } => {
                successors(first(), |tick| self.next_after(*tick).filter(|next| *next <= end)).take(enough).count()
            }
        }
    }

    pub fn grace_ms(&self) -> i64 {
        match self {
            Self::Every { period, .. } => period.ms.min(GRACE_MS),
            Self::Cron { .. } => GRACE_OF_CRON_MS,
        }
    }

    /// How far back a process that starts looks. Few monitors have a tick there, so they make no rush.
    pub fn lookback_ms(&self) -> i64 {
        match self {
            Self::Every { period, .. } => (period.ms / 100).min(GRACE_MS),
            Self::Cron { .. } => GRACE_OF_CRON_MS,
        }
    }

    pub fn words(&self) -> String {
        match self {
            Self::Every { period, .. } => format!("every {}", period.text),
            Self::Cron { cron, zone } => format!("{} ({})", cron.as_str(), zone.iana_name().unwrap_or("UTC")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn ticks(pattern: &str, from: &str, count: usize) -> Vec<String> {
        let schedule = Schedule::cron(pattern, TimeZone::get("Europe/Oslo").unwrap()).unwrap();
        let start = schedule.next_after(from.parse::<Timestamp>().unwrap().as_millisecond());
        let all = successors(start, |tick| schedule.next_after(*tick)).take(count);
        all.map(|tick| Timestamp::from_millisecond(tick).unwrap().strftime("%d %H:%M").to_string()).collect()
    }

    #[test]
    fn a_time_of_day_comes_once_when_the_clocks_change() {
        assert_eq!(ticks("30 2 * * *", "2027-03-27T12:00Z", 2), ["28 01:00", "29 00:30"]);
        assert_eq!(ticks("30 2 * * *", "2027-10-30T12:00Z", 2), ["31 00:30", "01 01:30"]);
    }

    #[test]
    fn an_interval_goes_on_through_the_repeated_hour() {
        assert_eq!(ticks("*/30 * * * *", "2027-10-31T00:10Z", 3), ["31 00:30", "31 01:00", "31 01:30"]);
    }

    #[test]
    fn monitors_are_spread_over_their_period() {
        let mut by_second = [0; 60];
        for number in 0..1000 {
            let schedule = Schedule::every("1m".to_owned().try_into().unwrap(), &format!("monitor {number}"));
            by_second[(schedule.next_after(0).unwrap() / 1000 % 60) as usize] += 1;
        }
        assert!(by_second.iter().all(|count| (5..35).contains(count)), "{by_second:?}");
    }

    proptest! {
        #[test]
        fn ticks_are_the_same_from_any_start(seconds in 1..100_000_i64, start in 0..4_000_000_000_000_i64) {
            let schedule = Schedule::every(format!("{seconds}s").try_into().unwrap(), "a");
            let tick = schedule.next_after(start).unwrap();
            prop_assert_eq!(schedule.next_after(tick - 1), Some(tick));
            prop_assert_eq!(schedule.count(start, tick + seconds * 1000, 0), 2);
        }
    }
}
