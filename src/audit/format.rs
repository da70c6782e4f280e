//! The line that holds a record: its version, its place in a sequence, and its signature.

use jiff::Timestamp;
use serde::Serialize;

use super::Signer;
use super::record::Body;

pub(super) const VERSION: u32 = 1;
/// Starts the last member of every line. The signature covers the line without that member.
pub(super) const SIGNATURE_MEMBER: &str = r#","signature":""#;
/// Room for a usual record and its signature.
const USUAL_LINE_BYTES: usize = 1536;

#[derive(Serialize)]
struct Unsigned<'a> {
    version: u32,
    time: Timestamp,
    process: &'a str,
    seq: u64,
    #[serde(flatten)]
    body: &'a Body<'a>,
    public_key: &'a str,
}

pub(super) fn unsigned_line(process: &str, seq: u64, body: &Body<'_>, public_key: &str) -> serde_json::Result<Vec<u8>> {
    let mut line = Vec::with_capacity(USUAL_LINE_BYTES);
    let record = Unsigned { version: VERSION, time: Timestamp::now(), process, seq, body, public_key };
    serde_json::to_writer(&mut line, &record).map(|()| line)
}

/// Adds the signature and the line break.
pub(super) fn signed_line(mut line: Vec<u8>, signer: &Signer) -> Vec<u8> {
    let signature = signer.sign(&line);
    line.pop();
    for part in [SIGNATURE_MEMBER, &signature, "\"}\n"] {
        line.extend_from_slice(part.as_bytes());
    }
    line
}
