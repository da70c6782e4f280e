//! Where a schema holds other schemas, and whether its `$ref`s lead anywhere.

use std::borrow::Cow;
use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use crate::wire::{JsonRef, JsonWriter, Kind};

/// The members and items that are indexed for one schema. A pointer that needs more is not followed.
const MOST_INDEXED: usize = 100_000;
/// A longer chain of references counts as a ring.
const LONGEST_CHAIN: usize = 8;

/// What a keyword's value is. Under any other keyword, such as `default`, a `$ref` is only data.
pub(in crate::wire) enum Holding {
    /// A schema, or a list of them.
    Schemas,
    /// An object whose members are schemas.
    NamedSchemas,
}

pub(in crate::wire) fn holding(keyword: &str) -> Option<Holding> {
    match keyword {
        "additionalItems"
        | "additionalProperties"
        | "allOf"
        | "anyOf"
        | "contains"
        | "else"
        | "if"
        | "items"
        | "not"
        | "oneOf"
        | "prefixItems"
        | "propertyNames"
        | "then"
        | "unevaluatedItems"
        | "unevaluatedProperties" => Some(Holding::Schemas),
        "$defs" | "definitions" | "dependencies" | "dependentSchemas" | "patternProperties" | "properties" => {
            Some(Holding::NamedSchemas)
        }
        _ => None,
    }
}

/// What a `$ref` names.
enum Target<'a> {
    Found(JsonRef<'a>),
    Dangling,
    /// It cannot be followed: it is no pointer into this schema, or the schema is too large.
    Unknown,
}

pub(super) struct References<'a> {
    root: JsonRef<'a>,
    /// What is in each object or array that a pointer has entered, by its address. Without this, every pointer would
    /// pass over the whole schema.
    contents: HashMap<*const u8, HashMap<Cow<'a, str>, JsonRef<'a>>>,
    room: usize,
}

impl<'a> References<'a> {
    pub(super) fn within(root: JsonRef<'a>) -> Self {
        Self { root, contents: HashMap::new(), room: MOST_INDEXED }
    }

    pub(super) fn is_root(&self, schema: JsonRef<'_>) -> bool {
        schema.bytes().as_ptr() == self.root.bytes().as_ptr()
    }

    /// Whether it resolves, and is no part of a ring of references that name only each other.
    pub(super) fn end_at_a_schema(&mut self, reference: JsonRef<'_>) -> bool {
        let mut target = self.target(reference);
        for _ in 0..LONGEST_CHAIN {
            let Target::Found(schema) = target else { return false };
            let Some(keywords) = self.contents_of(schema) else { return false };
            let Some(next) = keywords.get("$ref").copied() else { return true };
            target = self.target(next);
        }
        false
    }

    fn target(&mut self, reference: JsonRef<'_>) -> Target<'a> {
        let Some(reference) = reference.as_text() else { return Target::Dangling };
        let Some(fragment) = reference.strip_prefix('#') else { return Target::Unknown };
        let pointer = percent_decode_str(fragment).decode_utf8_lossy();
        let mut place = self.root;
        if pointer.is_empty() || pointer == "/" {
            return Target::Found(place);
        }
        let Some(steps) = pointer.strip_prefix('/') else { return Target::Unknown };
        for step in steps.split('/') {
            let Some(contents) = self.contents_of(place) else { return Target::Unknown };
            let Some(inner) = contents.get(&*step.replace("~1", "/").replace("~0", "~")) else {
                return Target::Dangling;
            };
            place = *inner;
        }
        Target::Found(place)
    }

    fn contents_of(&mut self, place: JsonRef<'a>) -> Option<&HashMap<Cow<'a, str>, JsonRef<'a>>> {
        let address = place.bytes().as_ptr();
        if self.room > 0 && !self.contents.contains_key(&address) {
            let members = place.members().map(|(name, value)| (name.as_text().unwrap_or_default(), value));
            let items = place.items().enumerate().map(|(index, item)| (index.to_string().into(), item));
            let contents = HashMap::from_iter(members.chain(items).take(self.room));
            self.room -= contents.len();
            if self.room > 0 {
                self.contents.insert(address, contents);
            }
        }
        self.contents.get(&address)
    }

    /// Without its `$ref`, a schema admits whatever its other keywords do.
    pub(super) fn copy_without_dangling(&mut self, schema: JsonRef<'_>, out: &mut JsonWriter) {
        let has_reference = memchr::memmem::find(schema.bytes(), b"$ref").is_some();
        // Under an `$id` of its own, pointers start from there.
        if !has_reference || schema != self.root && schema.get("$id").is_some() {
            return out.value(schema);
        }
        match schema.kind() {
            Kind::Array => out.array(|out| schema.items().for_each(|item| self.copy_without_dangling(item, out))),
            Kind::Object => {
                out.object(|out| schema.members().for_each(|(key, value)| self.copy_keyword(key, value, out)))
            }
            _ => out.value(schema),
        }
    }

    fn copy_keyword(&mut self, key: JsonRef<'_>, value: JsonRef<'_>, out: &mut JsonWriter) {
        match holding(&key.as_text().unwrap_or_default()) {
            Some(Holding::Schemas) => self.copy_without_dangling(value, out.same_key(key)),
            Some(Holding::NamedSchemas) if value.is(Kind::Object) => out.same_key(key).object(|out| {
                value.members().for_each(|(name, schema)| self.copy_without_dangling(schema, out.same_key(name)));
            }),
            _ if key.is_text("$ref") && matches!(self.target(value), Target::Dangling) => {}
            _ => out.same_key(key).value(value),
        }
    }
}
