//! The name rule: what a tool's name says that it does.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Bucket {
    Read,
    Create,
    Delete,
    Floor(&'static str),
}

pub(super) struct NameRule;

impl NameRule {
    pub(super) fn new<'a>(_names: impl Iterator<Item = &'a str>) -> Self {
        Self
    }

    pub(super) fn bucket(&self, name: &str, _arguments: &[&str]) -> Bucket {
        match name.split('_').next() {
            _ if name.contains("_and_") || name.contains("_or_") => Bucket::Floor("its name joins two actions"),
            Some("delete" | "remove" | "drop") => Bucket::Delete,
            Some("send" | "post" | "create" | "push") => Bucket::Create,
            Some("get" | "list" | "read" | "search") => Bucket::Read,
            _ => Bucket::Floor("its name does not say what it does"),
        }
    }
}
