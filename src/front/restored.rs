//! Puts back, in an HTTP response, the fields that were carried past rmcp.

use axum::body::{Body, Bytes, HttpBody};
use axum::response::Response;
use http_body_util::BodyExt;

use crate::wire::verbatim;

pub(super) async fn restored(response: Response) -> Response {
    let (head, body) = response.into_parts();
    let body = match body.size_hint().exact() {
        // It is in memory already, and keeps its `Content-Length` this way.
        Some(_) => restored_frame(axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default()).into(),
        None => Body::new(body.map_frame(|frame| frame.map_data(restored_frame))),
    };
    Response::from_parts(head, body)
}

/// A frame is a whole JSON body or one whole event, and either way its message is on one line.
fn restored_frame(frame: Bytes) -> Bytes {
    let (Some(start), Some(end)) = (memchr::memchr(b'{', &frame), memchr::memrchr(b'}', &frame)) else { return frame };
    match frame.get(start..=end).and_then(verbatim::restore) {
        Some(message) => [&frame[..start], &message, &frame[end + 1..]].concat().into(),
        None => frame,
    }
}
