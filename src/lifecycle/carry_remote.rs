//! Carries a remote server's URL and headers, with every credential by reference.

use serde_json::{Map, json};

use super::carry::{Carrier, Obstacle, pairs};
use super::known;
use super::references::{Piece, variable_name};

impl Carrier<'_> {
    /// Returns the URL as the client wrote it.
    pub(super) fn remote(&mut self, url: &str) -> Result<Vec<String>, Obstacle> {
        let template = self.url(url)?;
        let is_anonymous = !template.contains("${");
        self.set("url", template);

        let entry = self.entry;
        let mut token = entry["bearer_token"].as_str().map(|token| self.variable_for("token", token));
        if let Some(name) = entry["bearer_token_env_var"].as_str() {
            token = Some(self.passed.forward(self.client(), name, false, None));
        }
        let mut headers = Map::new();
        for (header, value) in [pairs(entry, "headers")?, pairs(entry, "http_headers")?].concat() {
            let bearer = value.trim().split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
            match bearer.filter(|_| header.eq_ignore_ascii_case("authorization")) {
                Some(_) if token.is_some() => {}
                Some((_, written)) => token = Some(self.variable_for("token", written.trim())),
                None if value.trim().is_empty() => {}
                None => drop(headers.insert(header.to_owned(), self.variable_for(header, &value).into())),
            }
        }
        for (header, name) in pairs(entry, "env_http_headers")? {
            headers.insert(header.to_owned(), self.passed.forward(self.client(), &name, false, None).into());
        }
        if is_anonymous && token.is_none() && headers.is_empty() {
            self.warnings
                .push("if it signs in through a browser, the gateway cannot; give it a token, or restore it".into());
        }
        if let Some(token) = token {
            self.set("auth", json!({"token_env": token}));
        }
        if !headers.is_empty() {
            self.set("headers_env", headers);
        }
        Ok(vec![url.to_owned()])
    }

    fn url(&mut self, written: &str) -> Result<String, Obstacle> {
        let mut template = String::new();
        for piece in self.expander.pieces(written) {
            let Piece::Text(text) = piece else {
                template += &self.template(vec![piece], &[])?;
                continue;
            };
            let plain = |range| super::references::literal(text.get(range).unwrap_or_default());
            let mut from = 0;
            for secret in known::secrets_in_url(&text) {
                let name = self.variable_for("key", text.get(secret.clone()).unwrap_or_default());
                template += &format!("{}${{{name}}}", plain(from..secret.start));
                from = secret.end;
            }
            template += &plain(from..text.len());
        }
        Ok(template)
    }

    /// The variable that will hold `written`. An inline value stays in the client's file, in the gateway's entry.
    fn variable_for(&mut self, purpose: &str, written: &str) -> String {
        let pieces = self.expander.pieces(written);
        if let [Piece::Variable { name, default: None }] = pieces.as_slice() {
            return self.passed.forward(self.client(), name, false, None);
        }
        let name = self.passed.bind(&variable_name(&[self.name, purpose]), written);
        if matches!(pieces.as_slice(), [Piece::Text(_)]) {
            self.warnings.push(format!(
                "its inline {purpose} is now the variable {name}, set in the `env` of the gateway's entry; \
                 to run the gateway elsewhere, export {name} there"
            ));
        }
        name
    }
}
