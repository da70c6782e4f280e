//! The MCP clients that we know, and how their files differ.

use super::document::Syntax;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Client {
    ClaudeDesktop,
    ClaudeCode,
    /// Claude Code's settings files, where it does not look for servers.
    ClaudeSettings,
    Cursor,
    VsCode,
    Windsurf,
    Cline,
    Gemini,
    Codex,
    Zed,
    /// An unknown file with `mcpServers`, read in the manner of `.mcp.json`.
    Other,
}

/// How a client writes a reference to an environment variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Variables {
    None,
    /// `${VAR}` and `${VAR:-default}`.
    Braced,
    /// Those, and `$VAR`.
    Shell,
    /// `${env:VAR}`, beside the editor's own, such as `${workspaceFolder}`.
    Editor,
}

impl Client {
    pub(crate) fn id(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => "claude-desktop",
            Self::ClaudeCode => "claude-code",
            Self::ClaudeSettings => "claude-settings",
            Self::Cursor => "cursor",
            Self::VsCode => "vscode",
            Self::Windsurf => "windsurf",
            Self::Cline => "cline",
            Self::Gemini => "gemini-cli",
            Self::Codex => "codex-cli",
            Self::Zed => "zed",
            Self::Other => "other",
        }
    }

    pub(super) fn is_claude_code(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::ClaudeSettings)
    }

    /// What the client itself accepts: a file that it rejects is broken, and is not ours to guess at.
    pub(super) fn syntax(self) -> Syntax {
        match self {
            Self::Codex => Syntax::Toml,
            Self::Cursor | Self::VsCode | Self::Zed => Syntax::Jsonc,
            Self::Gemini | Self::Other => Syntax::JsonWithComments,
            _ => Syntax::Json,
        }
    }

    /// Where in the file the servers may be.
    pub(super) fn containers(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::VsCode => &[&["servers"], &["mcp", "servers"], &["mcp.servers"]],
            Self::Codex => &[&["mcp_servers"]],
            Self::Zed => &[&["context_servers"]],
            _ => &[&["mcpServers"]],
        }
    }

    pub(super) fn variables(self) -> Variables {
        match self {
            Self::ClaudeCode | Self::ClaudeSettings | Self::Other => Variables::Braced,
            Self::Gemini => Variables::Shell,
            Self::Cursor | Self::VsCode | Self::Windsurf | Self::Cline => Variables::Editor,
            Self::ClaudeDesktop | Self::Codex | Self::Zed => Variables::None,
        }
    }

    /// Its servers run in whichever folder the user started it from.
    pub(super) fn runs_in_a_shell(self) -> bool {
        self.is_claude_code() || matches!(self, Self::Gemini | Self::Codex)
    }

    /// What is left of 64 characters after a prefix such as `mcp__<entry>__`, if the client adds one.
    pub(super) fn max_tool_name(self, entry_name: &str) -> Option<usize> {
        let adds_prefix = !matches!(self, Self::ClaudeDesktop | Self::Windsurf | Self::Cline | Self::Zed);
        adds_prefix.then(|| 64 - "mcp____".len() - entry_name.len().min(32))
    }

    /// The key of an entry's own time-out for calls.
    pub(super) fn timeout_key(self) -> &'static str {
        if self == Self::Codex { "tool_timeout_sec" } else { "timeout" }
    }

    pub(super) fn timeout_in_seconds(self, written: f64) -> f64 {
        let milliseconds = match self {
            Self::Codex | Self::Cline => false,
            Self::Gemini | Self::ClaudeCode => true,
            // Zed has used both units, and other clients name none.
            _ => written >= 1000.0,
        };
        if milliseconds { written / 1000.0 } else { written }
    }

    /// Seconds that a call may take when its entry does not say.
    pub(super) fn default_timeout(self) -> f64 {
        if self.is_claude_code() || self == Self::Gemini { 600.0 } else { 60.0 }
    }
}
