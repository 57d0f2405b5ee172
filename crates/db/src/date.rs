//! The forms in which databases record when they were made, in local time.

use chrono::{Local, NaiveDateTime};

/// `Dec 31, 2026  3:28 PM`, as in an index.
pub fn long_now() -> String {
    Local::now().format("%b %-d, %Y  %-I:%M %p").to_string()
}

/// `12/31/2026 15:28:07`, as in logs and alias files.
pub fn numeric_now() -> String {
    Local::now().format("%m/%d/%Y %H:%M:%S").to_string()
}

fn parse(date: &str) -> Option<NaiveDateTime> {
    NaiveDateTime::parse_from_str(date, "%b %d, %Y %I:%M %p").ok()
}

/// An index's date as `2026-12-31T15:28:00`.
pub fn iso(date: &str) -> String {
    parse(date).map_or(date.into(), |time| time.format("%FT%T").to_string())
}

pub fn latest<'a>(dates: impl Iterator<Item = &'a str>) -> &'a str {
    dates.max_by_key(|date| parse(date)).unwrap_or_default()
}
