//! Routes the calls of an MCP App's page, which knows its server's tools by their own names, without our prefixes.

use crate::back::{Member, Upstreams};
use crate::config::Filter;

impl Upstreams {
    pub(crate) fn app_with_page(&self, uri: &str) -> Option<&Member> {
        let shows_it = |member: &&Member| member.upstream.tools().iter().any(|it| it.page().as_deref() == Some(uri));
        self.members.iter().filter(|_| uri.starts_with("ui://")).find(shows_it)
    }

    /// The full name of the tool that a page means by `own_name`. The error is as for [`Upstreams::route`].
    ///
    /// Nothing says which page is calling. So any other upstream that has or may have the name makes it ambiguous,
    /// even if its tool is hidden: its own page would otherwise run this one's tool.
    pub(super) async fn full_name_for_a_page(&self, own_name: &str, filter: &Filter) -> Result<String, Option<String>> {
        let is_an_app = |member: &&Member| member.upstream.tools().iter().any(|tool| tool.page().is_some());
        let own_tool = |member: &Member| member.upstream.tools().iter().find(|tool| tool.name == own_name).cloned();
        if !self.members.iter().any(|member| member.upstream.is_starting() || is_an_app(&member)) {
            return Err(None);
        }
        self.catalog_after(self.members.iter()).await;
        let serves_it = |member: &&Member| {
            own_tool(member).is_some_and(|tool| tool.is_open_to_pages()) && filter.admits(&member.full_name(own_name))
        };
        let app = self.members.iter().filter(is_an_app).find(serves_it).ok_or(None)?;
        let mut others = self.members.iter().filter(|member| member.config.name != app.config.name);
        if others.clone().any(|member| own_tool(member).is_some()) {
            return Err(Some("the name is ambiguous, because more than one upstream has such a tool".into()));
        }
        if let Some(silent) = others.find(|member| member.upstream.info().is_none()) {
            let why = silent.upstream.current().err().filter(|_| filter.hides_nothing());
            let why = why.map(|why| format!(": {why}")).unwrap_or_default();
            return Err(Some(format!("the name is ambiguous, because an upstream has not yet listed its tools{why}")));
        }
        Ok(app.full_name(own_name))
    }
}
