//! The resource links that an upstream's tools have given, so that each is read from the server that meant it.
//!
//! A link counts only for the client that got it. Otherwise one client's call would redirect another's reads.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::time::Instant;

use crate::model::{Client, OpenQuestions};
use crate::support::offload::Effort;
use crate::support::secret::Secret;
use crate::wire::{Fields, JsonRef, Key};

const MOST_LINKS: usize = 4096;
const LINK_TYPE: &str = "resource_link";

/// The oldest comes first.
#[derive(Default)]
pub(crate) struct GivenLinks(Mutex<VecDeque<GivenLink>>);

/// It holds digests, since a URI may be megabytes long and a token is a secret.
struct GivenLink {
    uri: [u8; 32],
    /// Stands for the session of the client. A request with no session has one of its own.
    session: Weak<OpenQuestions>,
    caller: Option<[u8; 32]>,
    given_at: Instant,
}

impl GivenLinks {
    pub(super) async fn note_those_in(&self, result: &Fields, client: &Client) {
        let Some(content) = result.get(Key::Content) else { return };
        if memchr::memmem::find(content.view().bytes(), LINK_TYPE.as_bytes()).is_none() {
            return;
        }
        let (effort, content) = (Effort::walking(content.len()), content.clone());
        let uris = effort.spend(move || Vec::from_iter(content.view().items().filter_map(linked_uri).take(MOST_LINKS)));
        let (uris, caller, given_at) = (uris.await, sessionless_caller(client), Instant::now());
        let mut links = self.0.lock();
        let surplus = (links.len() + uris.len()).saturating_sub(MOST_LINKS);
        links.drain(..surplus);
        let session = || Arc::downgrade(&client.questions);
        links.extend(uris.into_iter().map(|uri| GivenLink { uri, session: session(), caller, given_at }));
    }

    /// Of two upstreams that gave one link, the greater value has the better claim: the link that came in this very
    /// session, and then the later one.
    pub(crate) fn claim(&self, uri: &str, client: &Client) -> Option<(bool, Instant)> {
        let links = self.0.lock();
        if links.is_empty() {
            return None;
        }
        let (uri, caller) = (digest(uri), sessionless_caller(client));
        let claim = |link: &GivenLink| {
            let is_own = link.session.as_ptr() == Arc::as_ptr(&client.questions);
            (is_own || caller.is_some() && link.caller == caller).then_some((is_own, link.given_at))
        };
        links.iter().filter(|link| link.uri == uri).filter_map(claim).max()
    }
}

fn linked_uri(block: JsonRef<'_>) -> Option<[u8; 32]> {
    block.get("type").filter(|kind| kind.is_text(LINK_TYPE))?;
    Some(digest(&block.get("uri")?.as_text()?))
}

/// A client that may have no session is known only by its token, or by its lack of one.
fn sessionless_caller(client: &Client) -> Option<[u8; 32]> {
    let token = client.bearer.as_ref().map_or("", Secret::expose);
    (client.is_modern() || client.one_way).then(|| digest(token))
}

fn digest(text: &str) -> [u8; 32] {
    Sha256::digest(text).into()
}
