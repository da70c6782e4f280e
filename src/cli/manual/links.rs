//! Checks that what the manual points to exists: files, headings and source paths.

use std::collections::HashMap;

use regex::Regex;

use super::{excerpts, files_under, in_repository, pages, read};

/// The page without its code blocks, in which `#` starts a comment and not a heading.
fn prose(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

/// The anchors that GitHub gives the page's headings.
fn anchors(page: &str) -> Vec<String> {
    let (mut anchors, mut uses) = (Vec::new(), HashMap::<String, usize>::new());
    for heading in prose(page).lines().filter(|line| line.starts_with('#')) {
        let mut anchor = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        anchor.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
        let earlier = uses.entry(anchor.clone()).or_default();
        anchors.push(if *earlier == 0 { anchor } else { format!("{anchor}-{earlier}") });
        *earlier += 1;
    }
    anchors
}

#[test]
fn headings_get_the_anchors_that_github_gives_them() {
    let page =
        "# A team's `audit:full`\n```sh\n# a comment\n```\n## `doctor --connect`\n## rate_limit\n## rate_limit\n";
    assert_eq!(anchors(page), ["a-teams-auditfull", "doctor---connect", "rate_limit", "rate_limit-1"]);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    // A target with a colon is an address on the web.
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let mut broken = Vec::new();
    for (page, text) in pages() {
        for link in link.captures_iter(&prose(&text)) {
            let file = if link[1].is_empty() { page.clone() } else { page.with_file_name(&link[1]) };
            let has_heading = |anchor: regex::Match| anchors(&read(&file)).iter().any(|own| own == anchor.as_str());
            if !file.exists() || !link.get(2).is_none_or(has_heading) {
                broken.push(format!("{}: {}", page.display(), &link[0]));
            }
        }
    }
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}

#[test]
fn every_source_path_exists() {
    for (page, path) in excerpts(r"`((?:src|tests|interop|benches|examples)/[\w./-]*)`") {
        assert!(in_repository(&path).exists(), "{}: {path}", page.display());
    }
}

#[test]
fn the_contents_list_every_page() {
    let manual = in_repository("docs");
    let contents = read(&manual.join("README.md"));
    for page in files_under(&manual, "md") {
        let name = page.strip_prefix(&manual).unwrap().to_str().unwrap().replace('\\', "/");
        assert!(name == "README.md" || contents.contains(&format!("]({name})")), "docs/README.md lacks {name}");
    }
}
