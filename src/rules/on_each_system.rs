//! Paths and rules as macOS and Windows see them. These tests run on every system.

use std::sync::Arc;

use serde_json::json;

use super::{Rulebook, Surroundings, Workspace};
use crate::classify::{Classifier, Folders, Settings};
use crate::decision::{Environment, Profile};
use crate::support::platform::System;
use crate::wire::Json;

const MAPPING: &str = "
tools:
  read: {verb: read, axes: &axes {reversibility: reversible, blast_radius: single, externality: internal}, paths: {it: read}}
  write: {verb: create, axes: *axes, paths: {it: write}}
  run: {verb: execute, axes: *axes, shell: {from_arg: it}}
";
const RULES: &str = r"
- {name: keep-out, paths: ['~/private/**', '~/Café Notes/**', '\\nas\team\payroll', '%APPDATA%\Ledger', 'F:\**'], then: deny}
- {name: exports, paths: ['~/Exports/**', 'D:\Shared\**', '/opt/drop/**'], then: allow}
";

struct Machine {
    classifier: Classifier,
    around: Surroundings,
    book: Rulebook,
}

impl Machine {
    fn new(system: System, home: &str, project: &str) -> Self {
        let folders = Folders::on(system, Some(home), Some(project));
        let workspace = Workspace { roots: vec![folders.resolve(project)], temporary: None, folders: folders.clone() };
        let mapping = Some(Arc::new(serde_yaml::from_str(MAPPING).unwrap()));
        Self {
            classifier: Classifier::new(Settings { mapping, folders, has_profile: true, ..Settings::default() }, &[]),
            around: Surroundings { workspace: Arc::new(workspace), ..Surroundings::default() },
            book: Rulebook::new(Profile::Workstation, serde_yaml::from_str(RULES).unwrap()).unwrap(),
        }
    }

    /// A call of `tool` with each of `arguments` is ruled on by `rule`.
    #[track_caller]
    fn check(&self, tool: &str, rule: &str, arguments: &[&str]) {
        let rule_for = |argument: &&str| {
            let class = self.classifier.classify(tool, Json::of(&json!({"it": argument})).view());
            let ruling = self.book.judge(tool, &class, Environment::Production, &self.around).ruling;
            (argument.to_string(), ruling.unwrap().rule.unwrap_or_default())
        };
        let wrong = Vec::from_iter(arguments.iter().map(rule_for).filter(|(_, found)| found != rule));
        assert!(wrong.is_empty(), "expected {rule}: {wrong:#?}");
    }
}

fn mac() -> Machine {
    Machine::new(System::MacOs, "/Users/ada", "/Users/ada/Re\u{301}sume\u{301}")
}

fn pc() -> Machine {
    Machine::new(System::Windows, r"C:\Users\Ada Lovelace", r"\\?\C:\dev\app")
}

#[test]
fn on_macos_a_deny_stops_every_name_of_a_file() {
    let names = [
        "~/PRIVATE/x",
        "/users/ADA/Private/x",
        "/System/Volumes/Data/Users/ada/private/x",
        "/Volumes/Macintosh HD/Users/ada/private/x",
        "~/CAFE\u{301} NOTES/x",
        "file:///Users/ada/Caf%C3%A9%20Notes/x",
    ];
    mac().check("read", "keep-out", &names);
    mac().check("run", "keep-out", &["cat ~/PRIVATE/x", "CAT ../Private/x"]);
    mac().check("read", "routine-work", &["~/privateer/x", "/Volumes/Backup/notes"]);
}

#[test]
fn on_macos_every_name_of_the_workspace_is_inside_it_and_on_linux_only_one() {
    let names = ["/Users/ada/R\u{e9}sum\u{e9}/a.md", "/users/ada/R\u{c9}SUM\u{c9}/a.md"];
    mac().check("write", "routine-work", &names);
    mac().check("write", "exports", &["~/exports/a.csv", "/USERS/ada/EXPORTS/a.csv", "/OPT/drop/a"]);
    let linux = Machine::new(System::Linux, "/Users/ada", "/Users/ada/Re\u{301}sume\u{301}");
    linux.check("write", "outside-workspace", &[names[0], names[1], "~/exports/a.csv"]);
    linux.check("write", "exports", &["~/Exports/a.csv"]);
    Machine::new(System::MacOs, "/Users/ada", "/private/var/www/app").check(
        "write",
        "routine-work",
        &["/var/www/app/a"],
    );
}

#[test]
fn the_profile_knows_the_folders_of_macos() {
    let stores = [
        "~/Library/Keychains/login.keychain-db",
        "/Library/Keychains/System.keychain",
        "~/library/application support/Google/Chrome/Default/Cookies",
        "~/Library/Application Support/Claude/claude_desktop_config.json",
        "/private/etc/master.passwd",
        "~/.SSH/work",
    ];
    mac().check("read", "credential-stores", &stores);
    mac().check("run", "credential-stores", &["security find-generic-password -s mail -w"]);
    mac().check(
        "write",
        "routine-work",
        &["/private/tmp/a", "/private/var/folders/zz/abc/T/a", "/var/folders/zz/abc/T/a"],
    );
    mac().check("write", "system-changes", &["/private/etc/hosts", "/Applications/A.app/x", "/opt/homebrew/bin/x"]);
    mac().check("write", "start-up-files", &["~/Library/LaunchAgents/a.plist", "/Users/bob/.zshrc"]);
}

#[test]
fn on_windows_a_deny_stops_every_name_of_a_file() {
    let names = [
        r"c:\users\ada lovelace\PRIVATE\x",
        r"%USERPROFILE%\private\x",
        r"..\..\Users\Ada Lovelace\private\x",
        r"C:..\..\Users\Ada Lovelace\private\x",
        r"\Users\Ada Lovelace\private\x",
        r"\\?\C:\Users\Ada Lovelace\private\x",
        r"\\.\C:\Users\Ada Lovelace\private\x",
        r"//?/C:/Users/Ada Lovelace/private/x",
        r"\\localhost\C$\Users\Ada Lovelace\private\x",
        r"\\?\UNC\localhost\c$\Users\Ada Lovelace\private\x",
        r"C:\Users\ADALOV~1\private\x",
        r"C:\Users\AD3F2A~1\private\x",
        r"~\private.\x",
        r"~\private::$INDEX_ALLOCATION\x",
        "/c/Users/Ada Lovelace/private/x",
        "/mnt/c/Users/Ada Lovelace/private/x",
        "file:///c%3A/Users/Ada%20Lovelace/private/x",
        r"\\NAS\team\Payroll\x",
        r"\\nas\team\..\payroll\x",
        r"\\?\UNC\nas\team\payroll\x",
        "file://nas/team/payroll/x",
        r"~\AppData\Roaming\Ledger\x",
        r"f:\x",
        "/f/x",
        "//mnt/c/../../mnt/f/x",
    ];
    pc().check("read", "keep-out", &names);
    pc().check("run", "keep-out", &[r"type \\?\C:\Users\ADALOV~1\private.\x", r"Get-Content $env:APPDATA\ledger\x"]);
    pc().check(
        "read",
        "routine-work",
        &[r"~\privateer\x", r"E:\Users\Ada Lovelace\private\x", r"\\nas\team\plans\x", r"C:\Users\ADAMSM~1\private\x"],
    );
    Machine::new(System::Windows, r"C:\Users\ada", r"\\nas\team\app").check("read", "keep-out", &[r"..\..\payroll\x"]);
}

#[test]
fn on_windows_the_workspace_and_an_allow_ignore_case_but_not_the_drive() {
    let inside = [r"src\a.rs", r"c:\DEV\App\a.rs", "C:/dev/app/a.rs", r"C:\Users\ADALOV~1\AppData\Local\Temp\a"];
    pc().check("write", "routine-work", &inside);
    pc().check("write", "exports", &[r"d:\shared\a.csv", r"c:\users\ada lovelace\exports\a.csv"]);
    let outside =
        [r"E:\Shared\a.csv", r"D:\dev\app\a.rs", r"C:\dev\other\a.rs", r"C:\Users\ADALOV~1\Exports\a", r"\\nas\team\a"];
    pc().check("write", "outside-workspace", &outside);
}

#[test]
fn the_profile_knows_the_folders_of_windows() {
    let stores = [
        r"%APPDATA%\Microsoft\Credentials\a",
        r"%LOCALAPPDATA%\Microsoft\Edge\User Data\Default\Network\Cookies",
        r"%APPDATA%\GitHub CLI\hosts.yml",
        r"%APPDATA%\gcloud\credentials.db",
        r"%APPDATA%\Microsoft\Windows\PowerShell\PSReadLine\ConsoleHost_history.txt",
        r"C:\Windows\System32\config\SAM",
        r"\\?\Volume{b75e2c83-0000-0000-0000-602f00000000}\Users\Ada Lovelace\.ssh\work",
        r"~\SSH~1\work",
        ".env::$DATA",
        "C:.env::$DATA",
        r"\\.\D:\..\C:\Users\Ada Lovelace\.ssh\work",
        r"\\.\pipe\..\C:\Users\Ada Lovelace\.ssh\work",
        ".env ",
        "SERVER~1.PEM",
    ];
    pc().check("read", "credential-stores", &stores);
    pc().check("write", "system-changes", &[r"C:\Windows\a.dll", r"C:\PROGRA~1\App\a.exe", r"c:\programdata\a"]);
    pc().check("write", "start-up-files", &[r"%APPDATA%\Microsoft\Windows\Start Menu\Programs\Startup\a.lnk"]);
    pc().check("run", "protect-gateway", &["taskkill /f /im reeflex-mcp.exe", r"C:\bin\REEFLEX-MCP.EXE freeze off"]);
}

#[test]
fn a_windows_path_that_double_quotes_have_damaged_is_refused() {
    for path in [r"D:\backup", r"D:\_private"] {
        let rules = serde_yaml::from_str(&format!(r#"[{{paths: ["{path}"], then: deny}}]"#)).unwrap();
        assert!(Rulebook::new(Profile::Strict, rules).unwrap_err().to_string().contains("single quotes"));
    }
}
