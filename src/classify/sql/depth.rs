//! Bounds the depth of a syntax tree from its tokens: commas make it wide, and all else may make it deep.

#[derive(Default)]
pub(super) struct Depth {
    outer: Vec<BracketLevel>,
    level: BracketLevel,
    set_operations: usize,
}

#[derive(Default, Clone, Copy)]
struct BracketLevel {
    since_comma: usize,
    deepest_inside: usize,
    deepest_before: usize,
}

impl BracketLevel {
    fn depth(self) -> usize {
        self.deepest_before.max(self.since_comma + self.deepest_inside)
    }
}

impl Depth {
    pub(super) fn note(&mut self, token: &str) {
        match token {
            "," => self.level = BracketLevel { deepest_before: self.level.depth(), ..BracketLevel::default() },
            "(" | "[" => self.outer.push(std::mem::take(&mut self.level)),
            ")" | "]" => self.close(),
            _ if token.starts_with(|c: char| c.is_alphanumeric() || "_'\"`".contains(c)) => {
                let joins =
                    ["union", "except", "intersect", "minus"].iter().any(|word| token.eq_ignore_ascii_case(word));
                self.set_operations += usize::from(joins);
                self.level.since_comma += 1;
            }
            operators => self.level.since_comma += operators.len(),
        }
    }

    fn close(&mut self) {
        let inside = self.level.depth();
        self.level = self.outer.pop().unwrap_or_default();
        self.level.since_comma += 1;
        self.level.deepest_inside = self.level.deepest_inside.max(inside);
    }

    pub(super) fn finish(mut self) -> usize {
        while !self.outer.is_empty() {
            self.close();
        }
        self.level.depth() + self.set_operations
    }
}
