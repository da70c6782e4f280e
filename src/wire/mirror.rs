//! Arguments that a modern HTTP request repeats in `Mcp-Param-*` headers, so that proxies can route by them.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::{HeaderName, HeaderValue};

use super::{JsonRef, Kind};

/// Around a value that a header cannot hold as it is.
const BASE64_MARKS: (&str, &str) = ("=?base64?", "?=");

/// A property that a tool's schema marks with `x-mcp-header`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Mirror {
    pub header: HeaderName,
    /// The names that lead from the arguments to it.
    pub path: Vec<String>,
    pub is_integer: bool,
}

impl Mirror {
    pub(super) fn all_in(schema: JsonRef<'_>) -> Vec<Self> {
        let mut found = Vec::new();
        if memchr::memmem::find(schema.bytes(), b"x-mcp-header").is_some() {
            collect(schema, &mut Vec::new(), &mut found);
        }
        found
    }

    /// What the header must say for these arguments, if it must be there.
    pub(crate) fn text<'a>(&self, arguments: JsonRef<'a>) -> Option<Cow<'a, str>> {
        let value = self.path.iter().try_fold(arguments, |object, name| object.get(name))?;
        match value.kind() {
            Kind::Number | Kind::Bool => Some(value.spelling().into()),
            _ => value.as_text(),
        }
    }

    pub(crate) fn header_for(&self, arguments: JsonRef<'_>) -> Option<(HeaderName, HeaderValue)> {
        let text = self.text(arguments)?;
        let (opening, closing) = BASE64_MARKS;
        let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
            && text.trim() == text
            && !(text.starts_with(opening) && text.ends_with(closing));
        let value = if is_plain { text } else { format!("{opening}{}{closing}", STANDARD.encode(&*text)).into() };
        Some((self.header.clone(), HeaderValue::from_str(&value).ok()?))
    }
}

fn collect(schema: JsonRef<'_>, path: &mut Vec<String>, found: &mut Vec<Mirror>) {
    for (name, property) in schema.get("properties").into_iter().flat_map(JsonRef::members) {
        path.push(name.as_text().unwrap_or_default().into_owned());
        let suffix = property.get("x-mcp-header").and_then(JsonRef::as_text).filter(|suffix| !suffix.is_empty());
        if let Some(Ok(header)) = suffix.map(|suffix| format!("mcp-param-{suffix}").parse()) {
            let is_integer = property.get("type").is_some_and(|kind| kind.is_text("integer"));
            found.push(Mirror { header, path: path.clone(), is_integer });
        }
        collect(property, path, found);
        path.pop();
    }
}

/// The text that an `Mcp-Name` or `Mcp-Param-*` header stands for. `None` if its Base64 is broken.
pub(crate) fn decode_header(value: &str) -> Option<Cow<'_, str>> {
    match value.strip_prefix(BASE64_MARKS.0).and_then(|rest| rest.strip_suffix(BASE64_MARKS.1)) {
        Some(encoded) => String::from_utf8(STANDARD.decode(encoded).ok()?).ok().map(Cow::Owned),
        None => Some(value.into()),
    }
}
