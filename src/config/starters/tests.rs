use serde_json::{Value, json};

use super::*;
use crate::classify::{Class, Classifier, Folders, Settings, Source};
use crate::decision::{BlastRadius, Externality, Fact, Reversibility, Verb};
use crate::wire::Json;

#[test]
fn every_starter_loads_names_its_server_and_states_its_axes() {
    let mut faults = Vec::new();
    for (name, text) in STARTERS {
        faults.extend(load(name).err().map(|error| error.to_string()));
        let document: Value = yaml::parse(text, Path::new(name)).unwrap();
        let server = server_in(text).unwrap_or_else(|error| panic!("{name}: server: {error}"));
        assert_eq!(format!("{server:?}"), format!("{:?}", KnownServer::deserialize(&document["server"]).unwrap()));
        let KnownServer { covers, packages, images, programs, urls, repositories, folders } = server;
        if covers.is_empty() || [packages, images, programs, urls, repositories, folders].concat().is_empty() {
            faults.push(format!("{name}: `server` needs `covers`, and a name to know the server by"));
        }
        for (tool, entry) in document["tools"].as_object().unwrap() {
            let merged = std::iter::successors(Some(entry), |entry| entry.get("<<"));
            let axes = merged.filter_map(|entry| entry.get("axes")?.as_object()).next();
            if axes.is_none_or(|axes| axes.len() < 3) {
                faults.push(format!("{name}: {tool} does not state all three axes"));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}

fn class(system: &str, tool: &str, arguments: &Value) -> Class {
    let folders = Folders::new(Some("/home/ada"), Some("/home/ada/app"));
    let settings = Settings { mapping: load(system).unwrap(), folders, ..Settings::default() };
    let class = Classifier::new(settings, &[]).classify(tool, Json::of(arguments).view());
    assert_eq!(class.source, Source::Mapping, "{system} {tool}");
    class
}

/// Each call is a starter, a tool and its arguments.
#[track_caller]
fn assert_all(calls: Value, holds: impl Fn(&Class) -> bool) {
    let calls = calls.as_array().unwrap().iter();
    let wrong = calls.filter(|call| !holds(&class(call[0].as_str().unwrap(), call[1].as_str().unwrap(), &call[2])));
    assert_eq!(Vec::from_iter(wrong.map(Value::to_string)), [""; 0]);
}

#[test]
fn ordinary_work_can_be_undone() {
    let calls = json!([
        ["desktop-commander", "edit_block", {"file_path": "src/a.rs"}],
        ["serena", "replace_symbol_body", {"relative_path": "src/a.rs"}],
        ["git", "git_commit", {"message": "- tidy"}],
        ["git", "git_create_branch", {"branch_name": "fix/-x"}],
        ["github", "push_files", {"branch": "fix", "files": [{"path": "docs/workflows.md"}]}],
        ["github", "add_issue_comment", {"body": "Done"}],
        ["github", "create_pull_request", {"draft": true}],
        ["github", "create_gist", {"public": false}],
        ["gitlab", "create_draft_note", {"body": "Hm"}],
        ["atlassian", "jira_add_comment", {"comment": "Done"}],
        ["linear", "create_comment", {"body": "Done"}],
        ["playwright", "browser_click", {}],
        ["playwright", "browser_route", {"status": 404}],
        ["chrome-devtools", "click", {}],
        ["puppeteer", "puppeteer_click", {}],
    ]);
    assert_all(calls, |class| {
        class.verb != Verb::Read && class.axes.reversibility != Reversibility::Irreversible && class.facts().is_empty()
    });
}

#[test]
fn publishing_default_branches_workflows_and_code_in_a_page_are_grave() {
    let calls = json!([
        ["github", "create_gist", {"public": true}],
        ["github", "create_repository", {"private": false}],
        ["github", "push_files", {"branch": "main", "files": [{"path": "a.md"}]}],
        ["github", "merge_pull_request", {}],
        ["github-reference", "create_or_update_file", {"branch": "fix", "path": "./.github/workflows/ci.yml"}],
        ["github-reference", "push_files", {"branch": "fix", "files": "[{\"path\": \".github/workflows/a.yml\"}]"}],
        ["gitlab", "create_or_update_file", {"branch": "fix", "file_path": ".gitlab-ci.yml"}],
        ["gitlab", "push_files", {"branch": "master", "files": []}],
        ["vercel", "deploy_to_vercel", {}],
        ["playwright", "browser_evaluate", {}],
        ["chrome-devtools", "evaluate_script", {}],
        ["puppeteer", "puppeteer_evaluate", {}],
        ["playwright-executeautomation", "playwright_evaluate", {}],
    ]);
    assert_all(calls, |class| {
        (class.axes.reversibility, class.axes.blast_radius) == (Reversibility::Irreversible, BlastRadius::Broad)
    });
}

#[test]
fn fetching_and_searching_the_web_are_outbound_reads() {
    let calls = json!([
        ["fetch", "fetch", {"url": "https://example.test/a"}],
        ["playwright", "browser_navigate", {"url": "https://example.test/?q=javascript:x"}],
        ["brave-search", "brave_web_search", {"query": "a"}],
        ["exa", "web_search_exa", {"query": "a"}],
        ["tavily", "tavily_search", {"query": "a"}],
        ["perplexity", "perplexity_search", {"query": "a"}],
        ["firecrawl", "firecrawl_scrape", {"url": "https://example.test"}],
    ]);
    assert_all(calls, |class| (class.verb, class.axes.externality) == (Verb::Read, Externality::Outbound));
}

#[test]
fn a_workflow_pushed_to_the_default_branch_has_both_facts() {
    let class = class("github", "push_files", &json!({"branch": "main", "files": [{"path": ".github/workflows/a"}]}));
    assert_eq!(Vec::from_iter(class.facts().iter()), [Fact::DefaultBranch, Fact::CiWorkflow]);
}
