//! What a server's command or URL tells us: its starter mapping, whether it starts slowly, and its credentials.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Seconds to connect, for a launcher that may download the server first.
pub(crate) const SLOW_START: f64 = 120.0;

const DOWNLOADERS: [&str; 11] = ["npx", "npm", "pnpm", "pnpx", "yarn", "bunx", "uv", "uvx", "pipx", "docker", "podman"];

/// Each starter mapping, and the packages, programs, images and hosts that it was written for.
const STARTERS: [(&str, &[&str]); 10] = [
    ("filesystem", &["server-filesystem", "mcp-server-filesystem", "mcp/filesystem"]),
    ("github", &["server-github", "mcp-server-github", "github-mcp-server", "mcp/github", "api.githubcopilot.com"]),
    ("postgres", &["postgres-mcp", "server-postgres", "mcp-server-postgres", "mcp/postgres"]),
    ("git", &["mcp-server-git", "mcp/git"]),
    ("memory", &["server-memory", "mcp-server-memory", "mcp/memory"]),
    ("slack", &["server-slack", "mcp-server-slack", "slack-mcp-server", "mcp/slack"]),
    ("kubernetes", &["mcp-server-kubernetes", "kubernetes-mcp-server", "mcp/kubernetes"]),
    ("playwright", &["@playwright/mcp", "playwright/mcp", "mcp-server-playwright", "mcp/playwright"]),
    ("stripe", &["@stripe/mcp", "mcp/stripe", "mcp.stripe.com"]),
    ("reflex-vla", &["reflex-vla", "reflex"]),
];

/// A word without its version, tag or Windows extension, or a URL's host.
fn bare(word: &str) -> String {
    if let Some(host) = url::Url::parse(word).ok().as_ref().and_then(url::Url::host_str) {
        return host.to_owned();
    }
    let word = word.to_lowercase().replace('\\', "/").replace('_', "-");
    let (folder, name) = word.split_at(word.rfind('/').map_or(0, |at| at + 1));
    let name = name.split(['@', ':', '=', '[']).next().unwrap_or(name);
    format!("{folder}{}", name.trim_end_matches(".exe").trim_end_matches(".cmd"))
}

/// Whether `word` is the program, package, image or host `name`.
pub(super) fn is_named(word: &str, name: &str) -> bool {
    bare(word).strip_suffix(name).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
}

pub(crate) fn starts_slowly(command: &[String]) -> bool {
    // `cmd /c npx` and `wsl npx` put the launcher a little further on.
    command.iter().take(3).any(|word| DOWNLOADERS.iter().any(|name| is_named(word, name)))
}

/// The starter mapping for the server that `words` start or reach.
pub(crate) fn starter(words: &[String]) -> Option<&'static str> {
    let is_data =
        |index: usize, word: &str| index > 0 && word.starts_with(['/', '.', '~']) && !word.contains("node_modules/");
    words.iter().enumerate().filter(|(index, word)| !is_data(*index, word)).find_map(|(_, word)| {
        let word = word.split("/dist/").next().unwrap_or(word);
        STARTERS.iter().find(|(_, names)| names.iter().any(|name| is_named(word, name))).map(|(system, _)| *system)
    })
}

#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static URL_SECRET: LazyLock<Regex> = LazyLock::new(|| {
    let login = r"://([^/?#]+)@";
    let host = r"://[^/?#]*";
    let named = r"[?&#][^=&]*(?:key|token|secret|auth|sig|pass|pwd|cred|jwt|code|session)[^=&]*=([^&#]+)";
    let random = r"[/=]([\w.~%+-]{20,})";
    Regex::new(&format!("(?i){login}[^/?#]*|{host}|{named}|{random}")).unwrap()
});

/// The parts of a URL that look like credentials.
pub(super) fn secrets_in_url(url: &str) -> Vec<Range<usize>> {
    let is_random =
        |part: &regex::Match<'_>| part.as_str().contains(|each: char| each.is_ascii_digit() || each.is_uppercase());
    let found = URL_SECRET
        .captures_iter(url)
        .filter_map(|found| found.get(1).or(found.get(2)).or(found.get(3).filter(is_random)));
    found.map(|part| part.range()).collect()
}

/// Whether a command or URL may hold a credential.
pub(super) fn may_hold_secret(words: &[String]) -> bool {
    words.iter().any(|word| {
        let lower = word.to_lowercase();
        let is_setting = word.starts_with('-') || word.contains(['=', ':']);
        is_setting && ["key", "token", "secret", "passw", "bearer"].iter().any(|hint| lower.contains(hint))
            || word.contains("://") && !secrets_in_url(word).is_empty()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_a_server_however_it_is_launched() {
        for (command, expected) in [
            ("npx -y @modelcontextprotocol/server-filesystem@1.2 /srv/mcp/git", Some("filesystem")),
            ("docker run -i ghcr.io/github/github-mcp-server:v1", Some("github")),
            ("python3 -m mcp_server_git", Some("git")),
            ("uvx postgres-mcp==0.3", Some("postgres")),
            ("npx @playwright/mcp@latest", Some("playwright")),
            ("https://mcp.stripe.com/v1", Some("stripe")),
            ("node server.js /srv/mcp/git", None),
            ("npx mcp-server-gitlab", None),
        ] {
            let words: Vec<_> = command.split(' ').map(str::to_owned).collect();
            assert_eq!(starter(&words), expected, "{command}");
        }
    }

    #[test]
    fn finds_credentials_in_a_url() {
        for (url, expected) in [
            ("https://me:pw@a.test/mcp?team=web&api_key=abc#x", vec!["me:pw", "abc"]),
            ("https://a.test/s/ZjQ5OTk5LTk5OTktOTk5OS05/mcp", vec!["ZjQ5OTk5LTk5OTktOTk5OS05"]),
            ("https://a-long-host-name-number-1.test/infrastructure-reporting/mcp", vec![]),
        ] {
            assert_eq!(secrets_in_url(url).into_iter().map(|range| &url[range]).collect::<Vec<_>>(), expected);
        }
    }
}
