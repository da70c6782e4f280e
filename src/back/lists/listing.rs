//! The three lists other than tools, their items, and what an upstream last gave for each.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::back::method::Method;
use crate::model::List;
use crate::support::limits;
use crate::wire::bridge::{Prompt, Resource, ResourceTemplate};
use crate::wire::{Json, JsonRef, JsonWriter, Key, Kind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Listing {
    Prompts,
    Resources,
    Templates,
}

impl Listing {
    /// The member of a result that holds the items.
    pub(crate) fn field(self) -> Key {
        [Key::Prompts, Key::Resources, Key::ResourceTemplates][self as usize]
    }

    /// The member of an item that identifies it.
    fn key(self) -> &'static str {
        [Key::Name, Key::Uri, Key::UriTemplate][self as usize].as_str()
    }

    /// The list whose change a client is told of.
    pub(super) fn announced_as(self) -> List {
        if self == Self::Prompts { List::Prompts } else { List::Resources }
    }

    pub(super) fn method(self) -> Method {
        [Method::ListPrompts, Method::ListResources, Method::ListTemplates][self as usize]
    }

    /// `None` for an item that nothing identifies.
    pub(super) fn read(self, item: JsonRef<'_>) -> Option<Item> {
        let item = item.without_repeats();
        let key = item.view().get(self.key())?.as_text()?.into_owned();
        let without = |unwanted: &str| {
            let mut out = JsonWriter::with_capacity(item.len());
            out.object(|out| {
                out.members_without_nulls(
                    item.view().members().filter(|(name, _)| !name.is_text(unwanted)),
                    limits::JSON_DEPTH,
                )
            });
            out.finish()
        };
        let is_valid = item.view().get("_meta").is_none_or(|meta| matches!(meta.kind(), Kind::Object | Kind::Null))
            && self.describes(without("_meta").view());
        Some(Item { key, body: is_valid.then(|| without(self.key())) })
    }

    fn describes(self, item: JsonRef<'_>) -> bool {
        match self {
            Self::Prompts => item.typed::<Prompt>().is_some(),
            Self::Resources => item.typed::<Resource>().is_some(),
            Self::Templates => item.typed::<ResourceTemplate>().is_some(),
        }
    }

    /// Writes an item's `body` under the name or URI that clients see.
    pub(crate) fn write(self, key: &str, body: &Json, out: &mut JsonWriter) {
        out.object(|out| {
            out.key(self.key()).text(key);
            out.members_of(body.view());
        });
    }
}

#[derive(PartialEq)]
pub(crate) struct Item {
    /// Its name, URI or template.
    pub key: String,
    /// An object of its other members. `None` if it is not valid, because many clients would reject the whole list.
    pub body: Option<Json>,
}

/// What an upstream last gave for each [`Listing`]. Requests are routed by it. It is kept while the upstream is down, so
/// that its names do not pass to another.
#[derive(Default)]
pub(in crate::back) struct Listings(pub(super) Mutex<[LastListed; 3]>);

#[derive(Default, Clone)]
pub(super) struct LastListed {
    pub items: Arc<[Item]>,
    pub current: bool,
    /// It was too slow for a client's list, and is being asked in the background.
    pub is_overdue: bool,
}

impl Listings {
    pub(super) fn invalidate(&self, listings: &[Listing]) {
        listings.iter().for_each(|listing| self.0.lock()[*listing as usize].current = false);
    }

    pub(in crate::back) fn invalidate_all(&self) {
        self.invalidate(&[Listing::Prompts, Listing::Resources, Listing::Templates]);
    }
}
