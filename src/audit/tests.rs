//! Every way to damage one byte of a record, which would take the binary thousands of runs.

use super::body::Body;
use super::format::{Author, signed_line, unsigned_line};
use super::*;
use crate::decision::{Agent, Mode};

fn one_record() -> Vec<u8> {
    let agent = Agent { id: "zoë".into(), on_behalf_of: None, session_id: "s".into() };
    let body = Body::unrouted(&agent, Mode::Enforce, "a\"\u{1}\n,\"signature\":\"", "unknown");
    let signer = Signer::generate();
    let author = Author { process: "process".into(), public_key: signer.public_key().into(), after: None };
    signed_line(unsigned_line(&author, 1, &body).unwrap(), &signer).trim_ascii().to_vec()
}

fn verify(line: &[u8]) -> Verification {
    let mut verifier = Verifier::new(Vec::new(), None);
    verifier.check(Place { file: "file", line: 1 }, line);
    verifier.finish()
}

#[test]
fn any_changed_byte_is_a_problem() {
    let record = one_record();
    assert_eq!(verify(&record).records, 1);
    for (at, flip) in (0..record.len()).flat_map(|at| [(at, 0x01), (at, 0x20)]) {
        let mut changed = record.clone();
        changed[at] ^= flip;
        assert!(!verify(&changed).ok, "{}", String::from_utf8_lossy(&changed));
    }
}

#[test]
fn a_signature_has_one_spelling() {
    let record = String::from_utf8(one_record()).unwrap();
    assert!(!verify(record.replace("ed25519:", "ed25519:0x").as_bytes()).ok);
}

#[test]
fn any_start_of_a_record_is_torn() {
    let record = one_record();
    for length in 1..record.len() {
        let verification = verify(&record[..length]);
        assert!(verification.ok && verification.notes[0].kind == "torn", "{length}: {verification:?}");
    }
}
