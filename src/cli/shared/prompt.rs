//! Questions to the person at the terminal.

use std::io::Write;

use crate::support::error::{Context, Error, Result};

/// The answer, trimmed and in lower case.
pub(crate) fn ask(question: &str) -> Result<String> {
    let _ = write!(std::io::stderr(), "{question} ");
    let mut answer = String::new();
    match std::io::stdin().read_line(&mut answer).context("cannot read the answer")? {
        0 => Err(Error::new("no answer was given, so nothing was changed").with_hint("pass --non-interactive")),
        _ => Ok(answer.trim().to_lowercase()),
    }
}

/// Anything but yes is no.
pub(crate) fn confirm(question: &str) -> Result<bool> {
    Ok(matches!(ask(&format!("{question} [y/N]"))?.as_str(), "y" | "yes"))
}
