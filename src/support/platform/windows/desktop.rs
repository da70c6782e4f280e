//! Notices on the user's desktop.

use super::processes::CREATE_NO_WINDOW;

/// The text is passed in variables, and never as code.
pub(crate) fn desktop_notice(title: &str, text: &str) -> std::process::Command {
    const SCRIPT: &str = "Add-Type -AssemblyName System.Windows.Forms; $icon = New-Object System.Windows.Forms.NotifyIcon; \
        $icon.Icon = [System.Drawing.SystemIcons]::Warning; $icon.Visible = $true; \
        $icon.ShowBalloonTip(5000, $env:NOTICE_TITLE, $env:NOTICE_TEXT, 'Warning'); Start-Sleep 5; $icon.Dispose()";
    let mut command = std::process::Command::new("powershell");
    command
        .args(["-NoProfile", "-NonInteractive", "-Command", SCRIPT])
        .env("NOTICE_TITLE", title)
        .env("NOTICE_TEXT", text);
    std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    command
}
