//! Gives JSON one reading, and one spelling for digests.
//!
//! Parsers differ on a repeated key: some take its first value and some its last. We take the last, and write the
//! object out again, so that nobody after us has a choice.
//!
//! Canonical JSON has its keys sorted by code point and no spaces. It escapes only what must be escaped. Numbers keep
//! their digits, and an exponent is written `e+1` or `e-1`. Stored approvals and pins depend on every byte of this.

use std::cmp::Ordering;

use super::{Json, JsonRef};
use crate::support::budget::Budget;

/// A value that can be read in only one way.
pub(crate) struct Settled {
    /// The very bytes that came, unless a key was repeated. Keys are in the order in which they first came.
    pub json: Json,
    pub canonical: Json,
}

impl Json {
    /// A copy that has to be made is charged to `budget`.
    pub(crate) fn settle(self, budget: &'static Budget) -> Settled {
        let mut rewriter = Rewriter::for_length(self.len());
        let canonical = Self(rewriter.rewrite(self.view(), Order::Sorted).into());
        if !rewriter.met_repeated_key {
            return Settled { json: self, canonical };
        }
        Settled { json: Self(budget.charge(rewriter.rewrite(self.view(), Order::AsWritten))), canonical }
    }
}

impl JsonRef<'_> {
    pub(crate) fn canonical(self) -> Json {
        Json(Rewriter::for_length(self.0.len()).rewrite(self, Order::Sorted).into())
    }

    /// A compact copy in which no key is repeated.
    pub(crate) fn without_repeats(self) -> Json {
        Json(Rewriter::for_length(self.0.len()).rewrite(self, Order::AsWritten).into())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Sorted,
    AsWritten,
}

/// Where `"key":value,` lies in the output. Offsets are small, because one object may have millions of members.
#[derive(Clone, Copy)]
struct Pair {
    start: u32,
    end: u32,
    /// Where its key first came.
    place: u32,
}

/// Writes each object as it comes, and rearranges it when it closes. So the input is scanned only once.
struct Rewriter {
    out: Vec<u8>,
    /// Of all the objects that are open.
    members: Vec<Pair>,
    scratch: Vec<u8>,
    met_repeated_key: bool,
}

impl Rewriter {
    fn for_length(bytes: usize) -> Self {
        // Room that is never touched costs no memory, and growing would leave a trail of copies behind.
        Self { out: Vec::new(), members: Vec::with_capacity(bytes / 5), scratch: Vec::new(), met_repeated_key: false }
    }

    fn rewrite(&mut self, json: JsonRef<'_>, order: Order) -> Vec<u8> {
        self.out.reserve(json.0.len() + json.0.len() / 4);
        let mut tokens = json.tokens().map(|(token, _)| token);
        self.value(tokens.next().unwrap_or(b"null"), &mut tokens, order);
        std::mem::take(&mut self.out)
    }

    fn value<'a>(&mut self, first: &[u8], rest: &mut impl Iterator<Item = &'a [u8]>, order: Order) {
        match first {
            b"[" => {
                self.out.push(b'[');
                while let Some(item) = rest.next().filter(|token| *token != b"]") {
                    self.value(item, rest, order);
                    self.out.push(b',');
                }
                self.close(b']');
            }
            b"{" => {
                self.out.push(b'{');
                let outer_members = self.members.len();
                while let Some(key) = rest.next().filter(|token| *token != b"}") {
                    let start = self.out.len() as u32;
                    self.string(key);
                    self.out.push(b':');
                    self.value(rest.next().unwrap_or(b"null"), rest, order);
                    self.out.push(b',');
                    self.members.push(Pair { start, end: self.out.len() as u32, place: start });
                }
                self.arrange(outer_members, order);
                self.members.truncate(outer_members);
                self.close(b'}');
            }
            [b'"', ..] => self.string(first),
            [b't' | b'f' | b'n', ..] => self.out.extend_from_slice(first),
            _ => self.number(first),
        }
    }

    fn close(&mut self, bracket: u8) {
        self.out.pop_if(|last| *last == b',');
        self.out.push(bracket);
    }

    fn string(&mut self, token: &[u8]) {
        // All other escapes are canonical already.
        let may_differ = memchr::memchr_iter(b'\\', token).any(|at| matches!(token.get(at + 1), Some(b'u' | b'/')));
        match may_differ.then(|| JsonRef(token).as_text()).flatten() {
            Some(text) => drop(serde_json::to_writer(&mut self.out, &text)),
            None => self.out.extend_from_slice(token),
        }
    }

    fn number(&mut self, token: &[u8]) {
        let Some(at) = token.iter().position(|byte| matches!(byte, b'e' | b'E')) else {
            return self.out.extend_from_slice(token);
        };
        let (digits, exponent) = (&token[..at], &token[at + 1..]);
        self.out.extend_from_slice(digits);
        self.out.extend_from_slice(if matches!(exponent, [b'+' | b'-', ..]) { b"e" } else { b"e+" });
        self.out.extend_from_slice(exponent);
    }

    /// Puts the members of the object that is closing in order, with one for each key.
    fn arrange(&mut self, outer_members: usize, order: Order) {
        let (out, members) = (&self.out, &mut self.members[outer_members..]);
        let by_key = |one: &Pair, other: &Pair| compare_keys(&out[one.start as usize..], &out[other.start as usize..]);
        if members.is_sorted_by(|one, other| by_key(one, other).is_lt()) {
            return;
        }
        let object_start = members[0].start as usize;
        members.sort_unstable_by(|one, other| by_key(one, other).then(one.start.cmp(&other.start)));
        let mut kept = 1;
        for next in 1..members.len() {
            if by_key(&members[kept - 1], &members[next]).is_eq() {
                members[kept - 1] = Pair { place: members[kept - 1].place, ..members[next] };
            } else {
                members[kept] = members[next];
                kept += 1;
            }
        }
        let has_repeats = kept < members.len();
        self.met_repeated_key |= has_repeats;
        let members = &mut members[..kept];
        match order {
            Order::AsWritten if !has_repeats => return,
            Order::AsWritten => members.sort_unstable_by_key(|member| member.place),
            Order::Sorted => {}
        }
        self.scratch.clear();
        self.scratch.reserve(out.len() - object_start);
        members
            .iter()
            .for_each(|member| self.scratch.extend_from_slice(&out[member.start as usize..member.end as usize]));
        self.out.truncate(object_start);
        self.out.extend_from_slice(&self.scratch);
    }
}

/// Compares the keys that the two texts start with, by code point.
fn compare_keys(one: &[u8], other: &[u8]) -> Ordering {
    for pair in one.iter().zip(other).skip(1) {
        match pair {
            (b'\\', _) | (_, b'\\') => break,
            (b'"', b'"') => return Ordering::Equal,
            (b'"', _) => return Ordering::Less,
            (_, b'"') => return Ordering::Greater,
            (ours, theirs) if ours != theirs => return ours.cmp(theirs),
            _ => {}
        }
    }
    unescaped(one).cmp(unescaped(other))
}

/// The bytes of the canonical string that `text` starts with, read only as far as they are asked for.
fn unescaped(text: &[u8]) -> impl Iterator<Item = u8> {
    let mut rest = text.get(1..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (byte, length) = match rest {
            [] | [b'"', ..] => return None,
            [b'\\', b'u', _, _, high, low, ..] => {
                let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or_default() as u8;
                (digit(*high) << 4 | digit(*low), 6)
            }
            [b'\\', b'b', ..] => (0x08, 2),
            [b'\\', b'f', ..] => (0x0c, 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', itself, ..] => (*itself, 2),
            [itself, ..] => (*itself, 1),
        };
        rest = &rest[length..];
        Some(byte)
    })
}
