//! Splits a call into the items that rules match one by one: each act, path and host, once for each of its facts.

use super::surroundings::Surroundings;
use crate::classify::{Certainty, Class, Part, TouchedHost, TouchedPath};
use crate::decision::{BlastRadius, Externality, Fact, Facts, Verb};

#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    /// The tool itself, or one command of its line.
    Act,
    Path(&'a TouchedPath),
    Host(&'a TouchedHost),
}

#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub part: &'a Part,
    pub subject: Subject<'a>,
    pub fact: Option<Fact>,
    pub is_of_a_line: bool,
    /// It is a reason for the call's class to be stopped in production.
    pub is_drastic: bool,
    /// It is only the folder that a line runs in. The line's commands stand for the tool.
    pub is_only_the_folder: bool,
}

/// With no `around`, only the facts of the class itself are given.
pub(super) fn visit<'a>(class: &'a Class, around: Option<&Surroundings>, mut visit: impl FnMut(Item<'a>)) {
    let mut each = |item: Item<'a>, facts: Facts| match facts.is_empty() {
        true => visit(item),
        false => facts.iter().for_each(|fact| visit(Item { fact: Some(fact), ..item })),
    };
    for (index, part) in class.parts.iter().enumerate() {
        let (is_of_a_line, is_drastic) = (index > 0, part.impact.axes.are_drastic());
        let is_only_the_folder =
            !is_of_a_line && class.parts.len() > 1 && part.impact.verb == Verb::Read && !is_drastic;
        let item =
            Item { part, subject: Subject::Act, fact: None, is_of_a_line, is_drastic: false, is_only_the_folder };
        let mut facts = if is_of_a_line { part.facts } else { facts_of_tool(class, part) };
        if around.is_some_and(|around| around.controls_us(part, &class.parts)) {
            facts |= Fact::Gateway;
        }
        // A command's class comes from its facts and those of its paths. A tool's is its own.
        if !is_only_the_folder || !facts.is_empty() {
            let is_drastic = is_drastic && !(is_of_a_line && part.facts.is_empty());
            each(Item { is_drastic, is_only_the_folder: false, ..item }, facts);
        }
        for path in &part.paths {
            let found = [
                (Fact::OutsideWorkspace, around.is_some_and(|around| around.is_outside_workspace(part, path))),
                (Fact::Gateway, around.is_some_and(|around| around.changes_our_file(part, path))),
                (Fact::Credentials, around.is_some_and(|around| around.reads_our_tokens(path))),
            ];
            let facts =
                path.facts | found.into_iter().filter_map(|(fact, is_so)| is_so.then_some(fact)).collect::<Facts>();
            let is_drastic = is_drastic && is_of_a_line && !path.facts.is_empty();
            each(
                Item {
                    subject: Subject::Path(path),
                    is_drastic,
                    is_only_the_folder: is_only_the_folder && facts.is_empty(),
                    ..item
                },
                facts,
            );
        }
        for host in &part.hosts {
            let is_ours = around.is_some_and(|around| around.is_our_address(host));
            each(
                Item { subject: Subject::Host(host), is_only_the_folder: is_only_the_folder && !is_ours, ..item },
                Facts::from_iter(is_ours.then_some(Fact::Gateway)),
            );
        }
    }
}

fn facts_of_tool(class: &Class, tool: &Part) -> Facts {
    let (mut facts, axes) = (tool.facts.without(Fact::Secret), tool.impact.axes);
    let reaches_many = axes.blast_radius >= BlastRadius::Broad
        && axes.externality == Externality::Outbound
        && tool.impact.verb != Verb::Read;
    if class.source.is_unmapped_floor() {
        facts |= Fact::Unclassified;
    } else if facts.is_empty() && (axes.are_drastic() || reaches_many) {
        facts |= Fact::FarReaching;
    }
    facts | Facts::from_iter(tool.facts.has(Fact::Secret).then(|| fate_of_secret(class)).flatten())
}

/// A token that is given only to a server on this machine is part of testing that server.
fn fate_of_secret(class: &Class) -> Option<Fact> {
    let stays_here = |part: &Part| {
        !part.hosts.is_empty() && part.hosts.iter().all(|host| host.is_local && host.certainty == Certainty::Declared)
    };
    let leaves = |part: &Part| part.impact.axes.externality == Externality::Outbound && !stays_here(part);
    match class.parts.iter().any(leaves) {
        true => Some(Fact::SecretSent),
        false => (!class.parts.iter().any(stays_here)).then_some(Fact::Secret),
    }
}
