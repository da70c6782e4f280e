//! Notices on the user's desktop.

/// The command that shows a notice on this user's desktop. The text is passed as arguments, and never as code.
pub(crate) fn desktop_notice(title: &str, text: &str) -> std::process::Command {
    if cfg!(target_os = "macos") {
        let mut command = std::process::Command::new("osascript");
        let script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
        command.args(script.into_iter().flat_map(|line| ["-e", line])).args([title, text]);
        return command;
    }
    // notify-send reads escapes in the text, and the desktop reads markup.
    let text = text.replace('\\', "\\\\").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let mut command = std::process::Command::new("notify-send");
    command.args(["--app-name=reeflex-mcp", "--", title, &text]);
    // Clients pass their servers few variables, and the session's bus is found by this one.
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        command.env("XDG_RUNTIME_DIR", format!("/run/user/{}", nix::unistd::getuid()));
    }
    command
}
