//! The freeze of all bundled cores together. It counts as on only if every gateway obeys it.

use serde::Serialize;

use super::scene::Scene;
use crate::local_core::Freeze;
use crate::support::text::escape;

/// The freeze of one bundled core.
#[derive(Clone, Default)]
pub(super) enum CoreFreeze {
    /// It could not be read.
    #[default]
    Unknown,
    Off,
    On(Freeze),
}

impl From<Option<Freeze>> for CoreFreeze {
    fn from(freeze: Option<Freeze>) -> Self {
        freeze.map_or(Self::Off, Self::On)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum FreezeState {
    On,
    Partly,
    Off,
    Unknown,
    /// No gateway uses the bundled core.
    Unavailable,
}

#[derive(Serialize)]
pub(super) struct FreezeView {
    pub state: FreezeState,
    #[serde(flatten)]
    frozen: Option<Freeze>,
    /// What a freeze does not stop, or would not.
    gaps: Vec<String>,
    /// Whether freezing again would reach a core that is not frozen.
    has_unfrozen_core: bool,
}

impl FreezeView {
    /// `freezes` has one entry for each bundled core.
    pub(super) fn of(freezes: Vec<CoreFreeze>, scene: &Scene) -> Self {
        let frozen = freezes.iter().find_map(|freeze| match freeze {
            CoreFreeze::On(Freeze { by, since }) => Some(Freeze { by: escape(by).into_owned(), since: *since }),
            CoreFreeze::Unknown | CoreFreeze::Off => None,
        });
        let has_unfrozen_core = freezes.iter().any(|freeze| !matches!(freeze, CoreFreeze::On(_)));
        let mut gaps = Vec::from_iter(scene.freeze_gaps.iter().map(|gap| escape(gap).into_owned()));
        if frozen.is_some() && has_unfrozen_core {
            gaps.push("the freeze is on in only some of your state folders".into());
        }
        let state = match &frozen {
            _ if freezes.is_empty() => FreezeState::Unavailable,
            Some(_) if gaps.is_empty() => FreezeState::On,
            Some(_) => FreezeState::Partly,
            None if freezes.iter().any(|freeze| matches!(freeze, CoreFreeze::Unknown)) => FreezeState::Unknown,
            None => FreezeState::Off,
        };
        Self { state, frozen, gaps, has_unfrozen_core }
    }
}
