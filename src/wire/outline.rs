//! The top level of a message that is too long or too broken to parse: enough to answer it.

use bytes::Bytes;

use super::Unreadable;
use super::bridge::RequestId;

/// Keys and ids that are longer than this are of no interest.
const MAX_TOKEN_BYTES: usize = 256;

/// A message that cannot be read, with what could be made out.
#[derive(Debug)]
pub(crate) struct Garbled {
    pub problem: Unreadable,
    pub outline: Outline,
    /// Empty if the message was too large to keep.
    pub text: Bytes,
}

/// Fed a message in pieces, in constant memory.
#[derive(Debug, Default)]
pub(crate) struct Outline {
    pub id: Option<RequestId>,
    pub has_method: bool,
    has_version: bool,
    has_result: bool,
    has_error: bool,
    /// Something other than an object came first, or the object has ended.
    finished: bool,
    depth: usize,
    in_string: bool,
    escaped: bool,
    reading_id: bool,
    token: Vec<u8>,
}

impl Outline {
    pub(crate) fn of(message: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.feed(message);
        outline
    }

    /// Tells a broken reply from a banner or a JSON log line.
    pub(crate) fn is_reply(&self) -> bool {
        !self.has_method && (self.has_version || self.has_result && self.id.is_some())
    }

    /// Tells a broken request from a JSON log line about some other request.
    pub(crate) fn is_request(&self) -> bool {
        self.has_method && self.has_version && self.id.is_some()
    }

    /// Surely meant as an answer, and not a request that lacks its method.
    pub(crate) fn is_answer(&self) -> bool {
        !self.has_method && (self.has_result || self.has_error)
    }

    /// Whether the rest of the message could change nothing about how it is answered.
    pub(super) fn is_enough(&self) -> bool {
        self.id.is_some() && (self.has_method || self.is_reply())
    }

    pub(super) fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.finished {
                return;
            }
            self.step(byte);
        }
    }

    fn step(&mut self, byte: u8) {
        if self.in_string {
            self.in_string = self.escaped || byte != b'"';
            self.escaped = !self.escaped && byte == b'\\';
            return self.keep(byte);
        }
        match (byte, self.depth) {
            (b'{', _) | (b'[', 1..) => self.depth += 1,
            (_, 0) => self.finished = !byte.is_ascii_whitespace(),
            (b':', 1) => self.end_key(),
            (b',' | b'}', 1) => {
                self.end_value();
                self.finished = byte == b'}';
            }
            (b'}' | b']', 2..) => self.depth -= 1,
            _ => {
                self.in_string = byte == b'"';
                self.keep(byte);
            }
        }
    }

    fn keep(&mut self, byte: u8) {
        if self.depth == 1 && self.token.len() < MAX_TOKEN_BYTES {
            self.token.push(byte);
        }
    }

    fn end_key(&mut self) {
        let key = self.token.trim_ascii();
        self.reading_id = key == br#""id""#;
        self.has_method |= key == br#""method""#;
        self.has_version |= key == br#""jsonrpc""#;
        self.has_result |= key == br#""result""#;
        self.has_error |= key == br#""error""#;
        self.token.clear();
    }

    fn end_value(&mut self) {
        if std::mem::take(&mut self.reading_id) {
            self.id = serde_json::from_slice(&self.token).ok();
        }
        self.token.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_top_level_id_wherever_it_is() {
        let outline = Outline::of(br#"{"result":{"id":1,"text":"\"id\":2,}\\", "n":NaN},"jsonrpc":"2.0","id":"a,b"}"#);
        assert_eq!(outline.id, Some(RequestId::String("a,b".into())));
        assert!(outline.is_reply());
    }

    #[test]
    fn noise_is_not_a_reply() {
        for noise in
            [r#"{"level":"error","id":3,"error":"x"}"#, r#"sent {"jsonrpc":"2.0","id":3,"result":{}}"#, "[[[[", ""]
        {
            assert!(!Outline::of(noise.as_bytes()).is_reply(), "{noise}");
        }
    }
}
