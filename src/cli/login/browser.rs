//! Opens a link in the user's browser, where there is one.

use std::process::{Command, Stdio};

use url::Url;

use crate::cli::shared::notices::warn;
use crate::config::environment;
use crate::support::platform::System;

/// Returns at once, since a browser in the terminal runs until the sign-in is over.
pub(super) fn open(link: &Url) {
    let (link, chosen) = (link.to_string(), environment::path("BROWSER"));
    let has_own_desktop = System::THIS.has_own_desktop();
    let is_set = |name: &&str| environment::path(name).is_some();
    // With no screen, a text browser might take over the terminal, and few sign-in pages work in one.
    if chosen.is_none() && !has_own_desktop && !["DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"].iter().any(is_set) {
        return;
    }
    std::thread::spawn(move || {
        // On those systems, the crate does not read the variable.
        let opened = match chosen.filter(|_| has_own_desktop) {
            Some(program) => Command::new(program).arg(&link).stdin(Stdio::null()).spawn().map(drop),
            None => webbrowser::open(&link),
        };
        if let Err(cause) = opened {
            warn(&format!("no browser could be opened: {cause}"));
        }
    });
}
