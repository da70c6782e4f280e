//! Reads every page of a list, within bounds.

use std::collections::HashSet;

use crate::model::Failure;
use crate::support::limits;
use crate::support::offload::Effort;
use crate::wire::bridge::ErrorCode;
use crate::wire::{Fields, JsonRef, Key, Kind};

/// Fresh cursors that lead to nothing new must end too.
const MAX_IDLE_PAGES: usize = 100;

pub(super) struct Pages<'a> {
    pub upstream: &'a str,
    /// The member of each page that holds its items.
    pub field: Key,
    /// Reading stops with one item more than this, so that the caller can tell.
    pub max_items: usize,
}

impl Pages<'_> {
    /// `page` asks for the page that its params name.
    pub(super) async fn read<T: PartialEq + Send + 'static, F: Future<Output = Result<Fields, Failure>>>(
        &self,
        page: impl Fn(Fields) -> F,
        read_item: impl Fn(JsonRef<'_>) -> T + Copy + Send + 'static,
    ) -> Result<Vec<T>, Failure> {
        let (mut items, mut cursors, mut params) = (Vec::new(), HashSet::new(), Fields::new());
        let (mut idle_pages, mut bytes, field) = (0, 0, self.field.as_str());
        loop {
            let mut result = match page(params).await {
                Err(Failure::Answered(error)) if error.code == ErrorCode::METHOD_NOT_FOUND => return Ok(items),
                result => result?,
            };
            let list = result.remove(self.field).filter(|list| list.view().is(Kind::Array));
            let list = list.ok_or_else(|| Failure::Unavailable(format!("its answer has no list of {field}")))?;
            let (list_bytes, most) = (list.len(), self.max_items + 1);
            let read_all = move || Vec::from_iter(list.view().items().take(most).map(read_item));
            let more = Effort::walking(list_bytes).spend(read_all).await;
            if items.ends_with(&more) {
                idle_pages += 1;
            } else {
                items.extend(more);
                bytes += list_bytes;
            }
            if bytes > limits::LIST_BYTES {
                let limit = limits::LIST_BYTES >> 20;
                return Err(Failure::Unavailable(format!("its {field} are over the limit of {limit} MiB")));
            }
            let cursor = result.remove(Key::NextCursor).filter(|cursor| cursor.view().is(Kind::String));
            let Some(cursor) = cursor.filter(|_| items.len() <= self.max_items) else { return Ok(items) };
            if idle_pages > MAX_IDLE_PAGES || !cursors.insert(cursor.sha256()) {
                tracing::warn!("upstream '{}' pages its {field} without end; using those read so far", self.upstream);
                return Ok(items);
            }
            params = Fields::new();
            params.set(Key::Cursor, cursor);
        }
    }
}
