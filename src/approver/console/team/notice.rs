//! The small page that says how a sign-in ended, and offers another.

use axum::response::{Html, IntoResponse, Response};
use http::StatusCode;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::support::text::escape_markup;

/// `text` may come from outside. `hold` is the id of the one to show after the next sign-in.
pub(super) fn notice(status: StatusCode, title: &'static str, text: &str, hold: Option<&str>) -> Response {
    let query = hold.map(|id| format!("?hold={}", utf8_percent_encode(id, NON_ALPHANUMERIC))).unwrap_or_default();
    let text = escape_markup(text);
    let page = format!(include_str!("../page/notice.html"), title = title, text = text, query = query);
    (status, Html(page)).into_response()
}
