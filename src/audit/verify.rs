//! Checks the signature of every record, and the sequence of every process.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::PublicKey;
use super::format::{SIGNATURE_MEMBER, VERSION};
use crate::support::text::clip;

/// Remarks of each sort past this many are only counted.
const MAX_REMARKS: usize = 100;
/// `ed25519:` and 128 hex digits.
const SIGNATURE_CHARS: usize = 136;

#[derive(Debug, Serialize)]
pub(crate) struct Remark {
    pub file: String,
    pub line: u64,
    pub kind: &'static str,
    pub message: String,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct Verification {
    pub version: u32,
    pub ok: bool,
    pub pinned: bool,
    /// Those whose signature is good.
    pub records: u64,
    pub processes: usize,
    /// How many records each public key signed.
    pub signers: IndexMap<String, u64>,
    pub problem_count: u64,
    pub problems: Vec<Remark>,
    /// What a crash or a rotation also leaves behind.
    pub notes: Vec<Remark>,
}

#[derive(Deserialize)]
struct Header {
    process: String,
    seq: u64,
    public_key: String,
}

struct Sequence {
    key: PublicKey,
    next: u64,
    /// The last numbers that were passed over, to tell a moved record from a copied one.
    skipped: Range<u64>,
    /// How many lines had been found changed by this process's last record.
    changed_before: u64,
}

pub(crate) struct Verifier {
    pinned: Vec<PublicKey>,
    sequences: HashMap<String, Sequence>,
    changed: u64,
    place: (String, u64),
    outcome: Verification,
}

impl Verifier {
    /// With no pinned key, each record is checked against the key that it names.
    pub(crate) fn new(pinned: Vec<PublicKey>) -> Self {
        let outcome = Verification { version: 1, pinned: !pinned.is_empty(), ..Verification::default() };
        Self { pinned, sequences: HashMap::new(), changed: 0, place: Default::default(), outcome }
    }

    pub(crate) fn check(&mut self, file: &str, number: u64, line: &[u8]) {
        file.clone_into(&mut self.place.0);
        self.place.1 = number;
        match signed_header(line) {
            Some((header, key)) => self.follow(header, key),
            None if is_torn(line) => {
                self.note("torn", "torn: the record stops short, as when its writer is killed".into())
            }
            None => {
                self.changed += 1;
                self.problem("changed", why_unverified(line));
            }
        }
    }

    pub(crate) fn finish(self) -> Verification {
        Verification { ok: self.outcome.problem_count == 0, processes: self.sequences.len(), ..self.outcome }
    }

    fn follow(&mut self, Header { process, seq, public_key }: Header, key: PublicKey) {
        let name = clip(&process, 32).to_owned();
        let known = self.sequences.remove(&process);
        if !self.pinned.is_empty() && !self.pinned.contains(&key) {
            self.problem("signer", format!("signed by {public_key}, which is not a pinned key"));
        } else if self.pinned.is_empty() && known.as_ref().is_some_and(|sequence| sequence.key != key) {
            self.problem("signer", format!("re-signed: earlier records of process {name} have another key"));
        }
        self.outcome.records += 1;
        *self.outcome.signers.entry(public_key).or_default() += 1;
        let mut sequence = known.unwrap_or_else(|| {
            if seq.saturating_sub(1) > self.changed {
                let message =
                    format!("process {name} starts at record {seq}; earlier ones were rotated away or removed");
                self.note("late_start", message);
            }
            Sequence { key, next: seq, skipped: 1..seq, changed_before: self.changed }
        });
        if seq < sequence.next {
            let fault = if sequence.skipped.contains(&seq) { "is out of order" } else { "is repeated or out of order" };
            self.problem(
                "order",
                format!("record {seq} of process {name} {fault}: it follows record {}", sequence.next - 1),
            );
        } else if seq > sequence.next {
            sequence.skipped = sequence.next..seq;
            // A changed line has been reported already, and accounts for one number.
            if seq - sequence.next > self.changed - sequence.changed_before {
                let missing = match (sequence.next, seq - 1) {
                    (first, last) if first == last => format!("record {first} of process {name} is"),
                    (first, last) => format!("records {first} to {last} of process {name} are"),
                };
                self.problem("missing", format!("{missing} missing before this line"));
            }
        }
        sequence.next = sequence.next.max(seq.saturating_add(1));
        sequence.changed_before = self.changed;
        self.sequences.insert(process, sequence);
    }

    fn problem(&mut self, kind: &'static str, message: String) {
        self.outcome.problem_count += 1;
        remark(&mut self.outcome.problems, &self.place, kind, message);
    }

    fn note(&mut self, kind: &'static str, message: String) {
        remark(&mut self.outcome.notes, &self.place, kind, message);
    }
}

fn remark(remarks: &mut Vec<Remark>, (file, line): &(String, u64), kind: &'static str, message: String) {
    if remarks.len() < MAX_REMARKS {
        remarks.push(Remark { file: file.clone(), line: *line, kind, message });
    }
}

/// The header of a record that was signed by the key that it names.
fn signed_header(line: &[u8]) -> Option<(Header, PublicKey)> {
    let (rest, signature) = line.strip_suffix(b"\"}")?.split_last_chunk::<SIGNATURE_CHARS>()?;
    let message = [rest.strip_suffix(SIGNATURE_MEMBER.as_bytes())?, b"}"].concat();
    let header: Header = serde_json::from_slice(&message).ok()?;
    let key = PublicKey::parse(&header.public_key)?;
    key.signed(&message, signature).then_some((header, key))
}

/// The start of a record, rather than a whole one whose end was altered.
fn is_torn(line: &[u8]) -> bool {
    const START: &[u8] = br#"{"version":"#;
    let marker = SIGNATURE_MEMBER.as_bytes();
    let signature =
        line.windows(marker.len()).rposition(|window| window == marker).map(|at| &line[at + marker.len()..]);
    let is_whole = signature.is_some_and(|rest| rest.len() == SIGNATURE_CHARS + 2 && rest.starts_with(b"ed25519:"));
    (line.starts_with(START) || START.starts_with(line))
        && !is_whole
        && serde_json::from_slice::<Value>(line).is_err_and(|cause| cause.is_eof())
}

fn why_unverified(line: &[u8]) -> String {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    match serde_json::from_slice(line) {
        Ok(Versioned { version }) if version > VERSION => {
            format!("changed, or written by a later reeflex-mcp: it has format version {version}")
        }
        Ok(_) => "changed: the signature does not match the record".into(),
        Err(_) => "changed, or not an audit record".into(),
    }
}
