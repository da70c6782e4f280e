//! Where an upstream's calls really go, once its variables are filled in. An approval is bound to this.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::Path;

use aws_lc_rs::pbkdf2;

use super::UpstreamConfig;
use super::endpoint::{ChildConfig, Endpoint};
use crate::config::variables::{expand, from_process};
use crate::support::masking::excerpt;
use crate::support::platform;

/// Whoever can read a hold sees the digest, and must not be able to guess a password from it cheaply.
const SLOW: NonZeroU32 = NonZeroU32::new(100_000).unwrap();
const NAMES_SHOWN: usize = 6;
/// What a terminal, a desktop, a launcher or a client sets anew each time. One that ends in `_` starts such names.
const OF_THE_SESSION: &str = "_ __CF_ ALACRITTY_ ATUIN_ CHROME_CRASHPAD_PIPE_NAME CLAUDECODE CLAUDE_CODE_ CODEX_SANDBOX COLORFGBG COLORTERM COLUMNS CURSOR_TRACE_ID
    DBUS_ DESKTOP_SESSION DESKTOP_STARTUP_ID DISPLAY EFC_ ELECTRON_ FNM_MULTISHELL_PATH GEMINI_CLI GEMINI_CLI_ GHOSTTY_ GIO_LAUNCHED_
    GIT_ASKPASS GNOME_ GPG_TTY INIT_CWD INVOCATION_ID ITERM_ JOURNAL_STREAM KITTY_ KONSOLE_ LC_ LINES LS_COLORS MANAGERPID NPM_COMMAND
    NPM_LIFECYCLE_ OLDPWD PWD REEFLEX_ SECURITYSESSIONID SESSIONNAME SESSION_MANAGER SHLVL SSH_AGENT_PID SSH_AUTH_SOCK SSH_CLIENT SSH_CONNECTION
    SSH_TTY STARSHIP_ STY SYSTEMD_EXEC_PID TERMINFO TERM_ TMPDIR TMUX TMUX_ VSCODE_ VTE_VERSION WAYLAND_DISPLAY WEZTERM_ WINDOWID
    WSL_INTEROP WT_ XAUTHORITY XDG_ACTIVATION_TOKEN XDG_RUNTIME_DIR XDG_SEAT XDG_SESSION_ XDG_VTNR XPC_ ZED_ ZELLIJ ZELLIJ_";

impl UpstreamConfig {
    /// It can take tens of milliseconds. Replicas with the same settings and variables agree on it.
    pub(crate) fn destination_digest(&self) -> String {
        let filled = |template: &String| expand(template, from_process).unwrap_or_else(|_| template.clone());
        let (words, variables) = match &self.endpoint {
            Endpoint::Child(child) => {
                let folder = child.base.join(child.cwd.as_ref().map(filled).unwrap_or_default());
                let words = child.command.iter().map(|word| if child.wrapped { word.clone() } else { filled(word) });
                (words.chain([folder.to_string_lossy().into_owned()]).collect(), variables_of(child))
            }
            Endpoint::Http(http) => {
                let header =
                    |(name, variable): &(_, String)| (format!("{name}"), std::env::var(variable).unwrap_or_default());
                (vec![filled(&http.url)], http.headers_env.iter().map(header).collect())
            }
        };
        // What is written in the file is in `upstream_sha256` already, so it gains nothing by a slow digest.
        let rounds = if self.has_references() || !variables.is_empty() { SLOW } else { NonZeroU32::MIN };
        let salt = format!("reeflex-mcp destination 1 {} {}", self.name, self.sha256);
        let (settings, mut digest) = (serde_json::to_vec(&(words, variables)).unwrap_or_default(), [0; 16]);
        pbkdf2::derive(pbkdf2::PBKDF2_HMAC_SHA256, rounds, salt.as_bytes(), &settings, &mut digest);
        hex::encode(digest)
    }

    /// Tells an approver which entry this is, by names alone. `file` is the config's.
    ///
    /// Without a profile, an entry that has no variables is left to its name.
    pub(crate) fn describe_destination(&self, file: Option<&Path>) -> Option<String> {
        let (what, names, entry) = match &self.endpoint {
            Endpoint::Child(child) => {
                let program =
                    child.command.first().and_then(|word| word.rsplit(['/', '\\']).next()).unwrap_or_default();
                (program.to_owned(), Vec::from_iter(variables_of(child).into_keys()), self.client_entry.clone())
            }
            Endpoint::Http(http) => {
                let host = url::Url::parse(&http.url).ok().map(|url| url.origin().ascii_serialization());
                (host.unwrap_or_else(|| "a URL from a variable".into()), Vec::new(), None)
            }
        };
        if names.is_empty() && !self.has_profile && !self.has_references() {
            return None;
        }
        let names = match names.len() {
            1..=NAMES_SHOWN => format!(" with {}", names.join(", ")),
            _ => String::new(),
        };
        let origin = entry.or_else(|| Some(file?.display().to_string())).unwrap_or_else(|| "`reeflex-mcp wrap`".into());
        Some(excerpt(&format!("{what}{names}, from {origin}"), 512).into_owned())
    }

    fn has_references(&self) -> bool {
        match &self.endpoint {
            Endpoint::Child(child) => child.command.iter().chain(&child.cwd).any(|word| word.contains("${")),
            Endpoint::Http(http) => http.url.contains("${") || !http.headers_env.is_empty(),
        }
    }
}

/// `wrap` has no `env` of its own. The client has put the server's variables among ours.
fn variables_of(child: &ChildConfig) -> BTreeMap<String, String> {
    if !child.wrapped {
        let filled =
            |(name, template): (&String, &String)| (name.clone(), expand(template, from_process).unwrap_or_default());
        return child.env.iter().map(filled).collect();
    }
    let chosen = std::env::vars_os().filter(|(name, _)| !platform::is_inherited_variable(name));
    let chosen =
        chosen.map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()));
    chosen.filter(|(name, _)| !is_of_the_session(&name.to_uppercase())).collect()
}

fn is_of_the_session(name: &str) -> bool {
    OF_THE_SESSION
        .split_whitespace()
        .any(|known| name == known || known.len() > 1 && known.ends_with('_') && name.starts_with(known))
}
