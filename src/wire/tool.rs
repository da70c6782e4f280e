//! A tool's definition, as it is listed to clients and as a pin covers it.
//!
//! Clients reject a whole list for one bad definition. So a missing schema is filled in, nulls that say nothing are
//! left out, and a definition that is still wrong is refused. Lock files hold digests of the outcome, so a change to
//! any of these rules would withhold tools that users have pinned. Odd schemas are mended afterwards, in a copy that only
//! clients see.

use std::borrow::Cow;

use super::bridge::{Icon, ToolAnnotations};
use super::schema::with_schemas_mended;
use super::{Json, JsonRef, JsonWriter, Kind, Mirror};
use crate::support::limits;

const HINTS: [&str; 5] = ["title", "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
const ICON_MEMBERS: [&str; 4] = ["src", "mimeType", "sizes", "theme"];
/// A key of `_meta` that no pin covers, and so no client is shown.
const UNPINNED_META: &str = "reeflex-mcp/verbatim";
/// The older spelling of `ui.resourceUri`.
const FLAT_PAGE_KEY: &str = "ui/resourceUri";

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Tool {
    /// The upstream's own name for it.
    pub name: String,
    pub read_only_hint: Option<bool>,
    pub destructive_hint: Option<bool>,
    pub mirrors: Vec<Mirror>,
    /// What is wrong with its `x-mcp-header` marks. It then has no mirrors, and is listed without the marks.
    pub mirror_fault: Option<&'static str>,
    /// What its `_meta` says to hosts of MCP Apps.
    ui: Option<Json>,
    /// An object of every member but the name and `modern_output`.
    body: Json,
    /// Listed in place of `body`, if a client would reject that.
    mended_body: Option<Json>,
    /// An `outputSchema` of something other than an object, which legacy clients reject.
    modern_output: Option<Json>,
}

impl Tool {
    /// `None` if the definition is not valid.
    pub(crate) fn read(definition: JsonRef<'_>) -> Option<Self> {
        let definition = definition.without_repeats();
        let mut found = Findings::default();
        let mut body = JsonWriter::with_capacity(definition.len() + 40);
        body.object(|body| found.copy(definition.view(), body))?;
        let (body, hints) = (body.finish(), found.hints.unwrap_or_default());
        let mirrors = Mirror::all_in(body.view().get("inputSchema")?);
        let says_ui = |meta: &JsonRef<'_>| meta.get("ui").or(meta.get(FLAT_PAGE_KEY)).is_some();
        Some(Self {
            name: found.name.filter(|name| !name.is_empty())?.into_owned(),
            read_only_hint: hints.read_only_hint,
            destructive_hint: hints.destructive_hint,
            mirror_fault: mirrors.as_ref().err().copied(),
            ui: found.meta.filter(says_ui).map(Json::from),
            modern_output: found.modern_output.map(Json::from),
            mended_body: with_schemas_mended(body.view(), mirrors.is_err()),
            mirrors: mirrors.unwrap_or_default(),
            body,
        })
    }

    pub(crate) fn input_schema(&self) -> JsonRef<'_> {
        self.body.view().get("inputSchema").unwrap_or(JsonRef::EMPTY_OBJECT)
    }

    pub(crate) fn description(&self) -> Option<Cow<'_, str>> {
        self.body.view().get("description")?.as_text()
    }

    /// The URI of the App's page that shows its results.
    pub(crate) fn page(&self) -> Option<Cow<'_, str>> {
        let meta = self.ui.as_ref()?.view();
        meta.get("ui").and_then(|ui| ui.get("resourceUri")).or(meta.get(FLAT_PAGE_KEY))?.as_text()
    }

    /// A server may keep a tool for the model alone.
    pub(crate) fn is_open_to_pages(&self) -> bool {
        let visibility = self.ui.as_ref().and_then(|meta| meta.view().get("ui")?.get("visibility"));
        visibility.filter(|it| it.is(Kind::Array)).is_none_or(|it| it.items().any(|who| who.is_text("app")))
    }

    /// About how long its definition is.
    pub(crate) fn len(&self) -> usize {
        self.name.len() + self.body.len() + self.modern_output.as_ref().map_or(0, Json::len)
    }

    /// Writes the definition under the name that clients see.
    pub(crate) fn write(&self, name: &str, is_for_modern_client: bool, out: &mut JsonWriter) {
        self.write_with(self.mended_body.as_ref().unwrap_or(&self.body), name, is_for_modern_client, out);
    }

    fn write_with(&self, body: &Json, name: &str, is_for_modern_client: bool, out: &mut JsonWriter) {
        out.object(|out| {
            out.key("name").text(name);
            out.members_of(body.view());
            if let Some(schema) = self.modern_output.as_ref().filter(|_| is_for_modern_client) {
                out.key("outputSchema").value(schema.view());
            }
        });
    }

    /// The whole definition in canonical JSON, which is what a pin is the digest of.
    pub(crate) fn canonical(&self) -> Json {
        let mut out = JsonWriter::with_capacity(self.len() + 40);
        self.write_with(&self.body, &self.name, true, &mut out);
        out.finish().view().canonical()
    }
}

/// What is found while a definition is copied.
#[derive(Default)]
struct Findings<'a> {
    name: Option<Cow<'a, str>>,
    hints: Option<ToolAnnotations>,
    schema: Option<JsonRef<'a>>,
    modern_output: Option<JsonRef<'a>>,
    meta: Option<JsonRef<'a>>,
    /// It has a member, a hint or a part of an icon that MCP 2026-07-28 does not define.
    is_extended: bool,
}

impl<'a> Findings<'a> {
    fn copy(&mut self, definition: JsonRef<'a>, out: &mut JsonWriter) -> Option<()> {
        for (key, value) in definition.members().filter(|(_, value)| !value.is(Kind::Null)) {
            match (&*key.as_text()?, value.kind()) {
                ("name", _) => self.name = Some(value.as_text()?),
                ("title" | "description", Kind::String) => out.same_key(key).value(value),
                ("inputSchema", Kind::Object) => self.schema = Some(value),
                ("outputSchema", Kind::Object) if is_of_an_object(value) => out.same_key(key).value(value),
                ("outputSchema", Kind::Object) => self.modern_output = Some(value),
                ("annotations", Kind::Object) => {
                    self.hints = Some(value.typed()?);
                    self.copy_tidied(value, &HINTS, out.same_key(key));
                }
                ("icons", Kind::Array) => {
                    value.typed::<Vec<Icon>>()?;
                    self.copy_tidied(value, &ICON_MEMBERS, out.same_key(key));
                }
                ("_meta", Kind::Object) => self.meta = Some(value),
                ("title" | "description" | "inputSchema" | "outputSchema" | "annotations" | "icons" | "_meta", _) => {
                    return None;
                }
                ("resultType", _) => {}
                _ => {
                    self.is_extended = true;
                    out.same_key(key).value(value);
                }
            }
        }
        copy_schema(self.schema.unwrap_or(JsonRef::EMPTY_OBJECT), out.key("inputSchema"))?;
        self.copy_meta(out);
        Some(())
    }

    /// Drops the nulls of an object or of a list of them, unless one has a member that is not `known`.
    fn copy_tidied(&mut self, value: JsonRef<'_>, known: &[&str], out: &mut JsonWriter) {
        let mut members = value.flattened().flat_map(JsonRef::members);
        if members.all(|(key, value)| value.is(Kind::Null) || known.iter().any(|known| key.is_text(known))) {
            out.without_nulls(value, limits::JSON_DEPTH);
        } else {
            self.is_extended = true;
            out.value(value);
        }
    }

    fn copy_meta(&self, out: &mut JsonWriter) {
        let Some(meta) = self.meta else { return };
        let members = meta.members().filter(|(key, _)| !key.is_text(UNPINNED_META));
        if !self.is_extended || members.clone().next().is_some() {
            out.key("_meta").object(|out| members.for_each(|(key, value)| out.same_key(key).value(value)));
        }
    }
}

fn is_of_an_object(schema: JsonRef<'_>) -> bool {
    schema.get("type").is_some_and(|kind| kind.is_text("object"))
}

fn copy_schema(schema: JsonRef<'_>, out: &mut JsonWriter) -> Option<()> {
    match schema.get("type") {
        Some(kind) => kind.is_text("object").then(|| out.value(schema)),
        None => out.object(|out| {
            out.members_of(schema);
            out.key("type").text("object");
            Some(())
        }),
    }
}
