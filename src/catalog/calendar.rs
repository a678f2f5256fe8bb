//! When each Kubernetes version is on offer from EKS.

use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde::Deserialize;

use super::{Version, embedded};

const HOURS_PER_MONTH: f64 = 730.0;

#[derive(Clone, Debug, Deserialize)]
pub struct Calendar {
    /// The day up to which the calendar is known to be complete.
    pub updated: Date,
    hourly_price: HourlyPrice,
    /// Oldest first.
    releases: Vec<Release>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
struct HourlyPrice {
    standard: f64,
    extended: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct Release {
    pub version: Version,
    pub released: Date,
    pub standard_ends: Date,
    extended_ends: Option<Date>,
}

impl Release {
    /// The first day on which EKS does not support the version.
    pub fn retires(&self) -> Date {
        self.extended_ends.unwrap_or(self.standard_ends)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    Standard(Release),
    Extended(Release),
    Retired(Release),
    /// Older than EKS.
    NeverOffered,
    /// Newer than the calendar, or than the day in question.
    Unknown,
}

#[derive(Debug, thiserror::Error)]
#[error("not the JSON output of `aws eks describe-cluster-versions`: {0}")]
pub struct CalendarError(String);

impl Calendar {
    pub fn built_in() -> &'static Self {
        static CALENDAR: LazyLock<Calendar> = LazyLock::new(|| embedded!("calendar"));
        &CALENDAR
    }

    /// The built-in calendar, overlaid with the output of `aws eks describe-cluster-versions`.
    /// That output leaves retired versions out unless asked, so it cannot stand alone.
    pub fn from_described(json: &str) -> Result<Self, CalendarError> {
        let described: Described =
            serde_json::from_str(json).map_err(|e| CalendarError(e.to_string()))?;
        let mut calendar = Self::built_in().clone();
        for row in described.cluster_versions {
            if row.cluster_type.is_some_and(|kind| kind != "eks") {
                continue;
            }
            let release = Release {
                version: row.cluster_version,
                released: row.release_date.day()?,
                standard_ends: row.end_of_standard_support_date.day()?,
                extended_ends: row.end_of_extended_support_date.map(|end| end.day()).transpose()?,
            };
            calendar.updated = calendar.updated.max(release.released);
            calendar.releases.retain(|known| known.version != release.version);
            calendar.releases.push(release);
        }
        calendar.releases.sort_by_key(|release| release.version);
        Ok(calendar)
    }

    pub fn support(&self, version: Version, today: Date) -> Support {
        match self.releases.iter().find(|release| release.version == version) {
            Some(release) if today >= release.retires() => Support::Retired(*release),
            Some(release) if today >= release.standard_ends => Support::Extended(*release),
            Some(release) if today >= release.released => Support::Standard(*release),
            None if self.releases.first().is_some_and(|r| version < r.version) => {
                Support::NeverOffered
            }
            _ => Support::Unknown,
        }
    }

    /// The versions on which a cluster can be created, oldest first.
    pub fn supported(&self, today: Date) -> impl DoubleEndedIterator<Item = Version> {
        let is_current = move |r: &&Release| (r.released..r.retires()).contains(&today);
        self.releases.iter().filter(is_current).map(|release| release.version)
    }

    /// Whether EKS has likely released versions since: it does so about three times a year.
    pub fn is_stale(&self, today: Date) -> bool {
        today > self.updated.saturating_add(6.months())
    }

    /// Whether EKS can have the version by now, if it keeps that pace and then some.
    pub fn may_have_reached(&self, version: Version, today: Date) -> bool {
        const LEAST_DAYS_BETWEEN: i32 = 90;
        let days = (today - self.updated).get_days().max(0);
        let newest = self.releases.last().map(|release| release.version);
        newest.is_none_or(|newest| version.ahead_of(newest) <= 1 + days / LEAST_DAYS_BETWEEN)
    }

    /// US dollars for one cluster and month, in standard and in extended support.
    pub fn monthly_prices(&self) -> (f64, f64) {
        let HourlyPrice { standard, extended } = self.hourly_price;
        (standard * HOURS_PER_MONTH, extended * HOURS_PER_MONTH)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Described {
    cluster_versions: Vec<DescribedVersion>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DescribedVersion {
    cluster_version: Version,
    cluster_type: Option<String>,
    release_date: Moment,
    end_of_standard_support_date: Moment,
    end_of_extended_support_date: Option<Moment>,
}

/// Version 2 of the CLI prints local time with an offset; version 1 prints epoch seconds.
#[derive(Deserialize)]
#[serde(untagged)]
enum Moment {
    Text(Timestamp),
    Seconds(f64),
}

impl Moment {
    fn day(&self) -> Result<Date, CalendarError> {
        let timestamp = match *self {
            Moment::Text(timestamp) => timestamp,
            Moment::Seconds(seconds) => {
                Timestamp::from_second(seconds as i64).map_err(|e| CalendarError(e.to_string()))?
            }
        };
        Ok(TimeZone::UTC.to_datetime(timestamp).date())
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn a_period_is_over_on_its_end_date() {
        let support = |day| Calendar::built_in().support(Version::one(32), day);
        assert!(matches!(support(date(2026, 3, 22)), Support::Standard(_)));
        assert!(matches!(support(date(2026, 3, 23)), Support::Extended(_)));
        assert!(matches!(support(date(2027, 3, 23)), Support::Retired(_)));
        assert_eq!(support(date(2025, 1, 1)), Support::Unknown);
    }

    #[test]
    fn described_versions_are_dated_in_utc() {
        let json = r#"{"clusterVersions": [{"clusterVersion": "1.38", "clusterType": "eks",
            "releaseDate": 1801440000.0, "endOfStandardSupportDate": "2028-03-31T17:00:00-07:00"}]}"#;
        let calendar = Calendar::from_described(json).unwrap();
        let Support::Standard(release) = calendar.support(Version::one(38), date(2027, 6, 1))
        else {
            panic!("1.38 is missing");
        };
        assert_eq!((release.released, release.standard_ends), (date(2027, 2, 1), date(2028, 4, 1)));
        assert!(matches!(
            calendar.support(Version::one(21), date(2027, 6, 1)),
            Support::Retired(_)
        ));
    }
}
