//! What a notice says, in each of its forms.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

use crate::approver::links::hold_path;
use crate::approver::summary::Summary;
use crate::decision::Hold;
use crate::support::text::{clip, escape, escape_markup, shell_word};

const VERSION: u32 = 1;
/// Past the first many holds of a burst only ids are sent, and past those only the count.
const MOST_IN_FULL: usize = 100;
const MOST_IDS: usize = 10_000;
const ARGUMENT_BYTES: usize = 4096;
/// Slack cuts a message at 40,000 characters.
const IN_FULL_IN_SLACK: usize = 10;
const ARGUMENT_BYTES_IN_SLACK: usize = 400;
const IDS_IN_SLACK: usize = 200;
const ON_THE_DESKTOP: usize = 3;

#[derive(Serialize)]
pub(super) struct Notice {
    id: String,
    summary: String,
    tool: String,
    upstream: String,
    environment: String,
    agent: String,
    session: String,
    rule: String,
    why: String,
    /// Masked. Long ones are the start of their JSON, as text.
    arguments: Value,
    expires_ts: jiff::Timestamp,
    /// To the team's console, or else the one on the gateway's machine. It carries no token.
    link: String,
    command: String,
    approvals_needed: u8,
}

impl Notice {
    /// `console` is its origin.
    pub(super) fn of(hold: &Hold, console: &str) -> Self {
        let Summary {
            id, tool, upstream, environment, agent, session, rule, why, call, expires, approvals_needed, ..
        } = Summary::of(hold);
        let (arguments, text) = (Summary::arguments(hold), Summary::arguments(hold).to_string());
        let several =
            if approvals_needed > 1 { format!(", needs {approvals_needed} approvers") } else { String::new() };
        Self {
            summary: format!("{tool} on {upstream} ({environment}{several}): {call}"),
            approvals_needed,
            arguments: if text.len() > ARGUMENT_BYTES {
                format!("{}…", clip(&text, ARGUMENT_BYTES)).into()
            } else {
                arguments
            },
            expires_ts: expires,
            link: format!("{console}{}", hold_path(&hold.id)),
            command: format!("reeflex-mcp holds show {}", shell_word(&id)),
            id,
            tool,
            upstream,
            environment,
            agent,
            session,
            rule,
            why,
        }
    }
}

/// The holds that go in one notice.
#[derive(Default)]
pub(super) struct Burst {
    pub count: usize,
    first: Vec<Arc<Notice>>,
    more_ids: Vec<String>,
}

impl Burst {
    pub(super) fn add(&mut self, notice: Arc<Notice>) {
        self.count += 1;
        if self.first.len() < MOST_IN_FULL {
            self.first.push(notice);
        } else if self.more_ids.len() < MOST_IDS {
            self.more_ids.push(notice.id.clone());
        }
    }

    pub(super) fn title(&self) -> String {
        match self.count {
            1 => "reeflex-mcp is holding a call for your approval".into(),
            count => format!("reeflex-mcp is holding {count} calls for your approval"),
        }
    }

    pub(super) fn as_json(&self) -> Value {
        json!({"version": VERSION, "event": "holds.raised", "count": self.count, "holds": self.first, "more_ids": self.more_ids})
    }

    pub(super) fn as_slack(&self) -> Value {
        let mut lines = vec![self.title()];
        for notice in self.first.iter().take(IN_FULL_IN_SLACK) {
            let Notice { summary, agent, session, why, rule, arguments, command, link, .. } = &**notice;
            let arguments = escape(clip(&arguments.to_string(), ARGUMENT_BYTES_IN_SLACK)).into_owned();
            lines.push(format!("\n{summary}\nWhy: {why} [{rule}]\nAgent: {agent}, in session {session}\nArguments: {arguments}\n{command}\n{link}"));
        }
        if self.count > IN_FULL_IN_SLACK {
            let rest = self.first.iter().skip(IN_FULL_IN_SLACK).map(|notice| &notice.id).chain(&self.more_ids);
            let ids = Vec::from_iter(rest.take(IDS_IN_SLACK).map(String::as_str)).join(", ");
            lines.push(format!("\nAnd {} more (reeflex-mcp holds list): {ids}", self.count - IN_FULL_IN_SLACK));
        }
        // With these three spelt out and no markup, an argument can mention nobody and hide no link.
        let text = escape_markup(&lines.join("\n"));
        json!({"text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false})
    }

    pub(super) fn as_text(&self) -> String {
        let entry = |notice: &Arc<Notice>| format!("{}\n{}\n{}", notice.summary, notice.command, notice.link);
        Vec::from_iter(self.first.iter().take(ON_THE_DESKTOP).map(entry)).join("\n\n")
    }
}
