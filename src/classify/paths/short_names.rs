//! The second name that Windows gives a file whose own does not fit in eight letters and three, such as `PROGRA~1`.
//!
//! Only the disk knows which file has it. We can tell which names it could stand for.

/// Whether `short` could stand for `long`, which may be a glob. Both are in lower case.
pub(super) fn could_stand_for(short: &str, long: &str) -> bool {
    let (stem, ending) = short.split_once('.').unwrap_or((short, ""));
    let Some((start, number)) = stem.rsplit_once('~') else { return false };
    if start.is_empty() || stem.len() > 8 || ending.len() > 3 || number.parse::<u32>().is_err() {
        return false;
    }
    let long = long.trim_start_matches('.');
    let (long_stem, long_ending) = long.rsplit_once('.').unwrap_or((long, if long.ends_with('*') { "*" } else { "" }));
    // After a few names with one start, Windows keeps two letters and adds four hexadecimal digits.
    let is_hashed = |(_, hash): &(&str, &str)| hash.chars().all(|digit| digit.is_ascii_hexdigit());
    let start =
        start.split_at_checked(2).filter(|_| start.len() == 6).filter(is_hashed).map_or(start, |(kept, _)| kept);
    let ends_alike =
        could_start(long_ending, ending) && (ending.len() == 3 || known_start(long_ending).0.len() <= ending.len());
    could_start(long_stem, start) && ends_alike
}

fn could_start(long: &str, start: &str) -> bool {
    let (known, goes_on) = known_start(long);
    known.starts_with(start) || goes_on && start.starts_with(&known)
}

/// As much of `long` as we can spell in a short name's letters, and whether more follows.
fn known_start(long: &str) -> (String, bool) {
    let end = long.find(|each: char| matches!(each, '*' | '?') || !each.is_ascii());
    let known = long.get(..end.unwrap_or(long.len())).unwrap_or_default();
    (known.replace([' ', '.'], "").replace(['+', ',', ';', '=', '[', ']'], "_"), end.is_some())
}
