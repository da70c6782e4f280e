//! Finds the upstream that a prompt's name or a resource's URI belongs to.

use std::sync::Arc;

use futures::future::join_all;
use serde_json::Value;

use crate::back::{Listing, Member, Upstreams};

fn keys(items: &Arc<[Value]>, listing: Listing) -> impl Iterator<Item = &str> {
    items.iter().filter_map(move |item| item.get(listing.key())?.as_str())
}

async fn known(members: &[&Member], listing: Listing) -> Vec<Arc<[Value]>> {
    join_all(members.iter().map(|member| member.upstream.known(listing, member.config.call_timeout))).await
}

/// With the upstream's own name for it.
pub(super) async fn of_prompt<'a>(upstreams: &'a Upstreams, name: &str) -> Option<(&'a Member, String)> {
    let possible = upstreams.members.iter().filter(|member| member.own_name(name).is_some());
    upstreams.settle(possible.clone()).await;
    let candidates: Vec<_> = possible.filter(|member| member.upstream.offers(Listing::Prompts)).collect();
    let lists = if candidates.len() > 1 { known(&candidates, Listing::Prompts).await } else { Vec::new() };
    let listed = candidates
        .iter()
        .zip(&lists)
        .find(|(member, items)| keys(items, Listing::Prompts).any(|key| Some(key) == member.own_name(name)));
    let member = listed.map(|(member, _)| member).or(candidates.iter().min_by_key(|member| !member.config.prefix))?;
    Some((member, member.own_name(name)?.to_owned()))
}

/// The upstreams to try, in order: one, unless nobody lists the URI, as with a link in a tool's result.
pub(super) async fn of_resource<'a>(upstreams: &'a Upstreams, uri: &str) -> Vec<&'a Member> {
    upstreams.settle(upstreams.members.iter()).await;
    let candidates: Vec<_> =
        upstreams.members.iter().filter(|member| member.upstream.offers(Listing::Resources)).collect();
    if candidates.len() <= 1 {
        return candidates;
    }
    let (resources, templates) =
        tokio::join!(known(&candidates, Listing::Resources), known(&candidates, Listing::Templates));
    let patterns = |index: usize| keys(&templates[index], Listing::Templates);
    let all_keys = |index: usize| keys(&resources[index], Listing::Resources).chain(patterns(index));
    let closeness = |index: usize| {
        let exact = all_keys(index).any(|key| key == uri).then_some(usize::MAX);
        exact.or_else(|| patterns(index).filter_map(|template| literal_bytes_matched(template, uri)).max())
    };
    let owner = (0..candidates.len()).filter_map(|index| Some((std::cmp::Reverse(closeness(index)?), index))).min();
    if let Some((_, index)) = owner {
        return vec![candidates[index]];
    }
    let uses_scheme = |index: &usize| all_keys(*index).any(|key| key.split(':').next() == uri.split(':').next());
    let (likely, others): (Vec<_>, Vec<_>) = (0..candidates.len()).partition(uses_scheme);
    likely.into_iter().chain(others).map(|index| candidates[index]).collect()
}

/// How much of `uri` the template spells out, if it matches. An expression matches anything.
fn literal_bytes_matched(template: &str, uri: &str) -> Option<usize> {
    let mut literals = template.split(['{', '}']).step_by(2);
    let first = literals.next()?;
    let last = if template.contains('{') { template.rsplit('}').next()? } else { return None };
    let mut rest = uri.strip_prefix(first).filter(|rest| rest.ends_with(last))?;
    literals.try_fold(first.len(), |matched, literal| {
        rest = rest.split_once(literal)?.1;
        Some(matched + literal.len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_matches_by_its_literal_parts() {
        assert_eq!(literal_bytes_matched("db://{table}/rows/{id}.json", "db://a/b/rows/7.json"), Some(16));
        assert_eq!(literal_bytes_matched("file:///{+path}{?raw}", "file:///a/b"), Some(8));
        assert_eq!(literal_bytes_matched("db://{table}/rows", "db://a/rows/7"), None);
        assert_eq!(literal_bytes_matched("context://artifact/{id}", "context://artifacts/Answer"), None);
    }
}
