//! The values of `--since` and `--until`.

use jiff::civil::{DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

pub(super) fn since(text: &str) -> Result<Timestamp, &'static str> {
    moment(text.trim(), Time::MIN)
}

/// A date stands for the whole of that day.
pub(super) fn until(text: &str) -> Result<Timestamp, &'static str> {
    moment(text.trim(), Time::MAX)
}

fn moment(text: &str, time_of_day: Time) -> Result<Timestamp, &'static str> {
    let in_utc = || {
        let written: DateTime = text.parse().ok()?;
        let has_a_time = text.contains(['T', 't', ' ']);
        TimeZone::UTC.to_timestamp(if has_a_time { written } else { written.date().to_datetime(time_of_day) }).ok()
    };
    let ago = || Timestamp::now().to_zoned_datetime(TimeZone::UTC).checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    text.parse().ok().or_else(in_utc).or_else(|| Some(ago()?.timestamp())).ok_or(
        "expected a date such as 2026-11-30, a time such as 2026-11-30T14:00 or 2026-11-30T14:00+01:00, \
         or an age such as 90min, 12h or 30d",
    )
}
