//! `axes:` as a mapping writes them: any may be left out, and the blast radius may follow the count.

use serde::Deserialize;

use crate::classify::class::blast_radius_of;
use crate::decision::{Axes, BlastRadius, Externality, Reversibility};

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PartialAxes {
    reversibility: Option<Reversibility>,
    blast_radius: Option<Radius>,
    pub externality: Option<Externality>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
enum Radius {
    Fixed(BlastRadius),
    ByCount,
}

impl TryFrom<String> for Radius {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        if word.trim().eq_ignore_ascii_case("by_count") {
            return Ok(Self::ByCount);
        }
        word.parse().map(Self::Fixed).map_err(|expected| format!("blast_radius: {expected}, `by_count`"))
    }
}

impl PartialAxes {
    pub(super) fn follow_the_count(self) -> bool {
        matches!(self.blast_radius, Some(Radius::ByCount))
    }

    /// These axes, with those left out taken from `base`.
    pub(super) fn over(self, base: Axes, count: u64) -> Axes {
        Axes {
            blast_radius: match self.blast_radius {
                Some(Radius::Fixed(radius)) => radius,
                Some(Radius::ByCount) => blast_radius_of(count),
                None => base.blast_radius,
            },
            externality: self.externality.unwrap_or(base.externality),
            reversibility: self.reversibility.unwrap_or(base.reversibility),
        }
    }
}
