//! Recognises a call to a stop by its name alone, so that it need not wait for the upstream's list of tools.

use std::sync::Arc;

use super::brake::Brake;
use crate::back::catalog::names::{needs_shortening, short_name};
use crate::classify::Mapping;
use crate::config::{Filter, UpstreamConfig};

/// Of one upstream whose mapping has any.
pub(in crate::back) struct Stops {
    pub brake: Arc<Brake>,
    /// The full name and the listed name of each that the upstream's filter shows.
    names: Vec<[String; 2]>,
}

impl Stops {
    /// `earlier` are those from before a reload, when the calls that are still on their way may have come.
    pub(in crate::back) fn of(
        config: &UpstreamConfig,
        mapping: &Mapping,
        max_tool_name: usize,
        earlier: Option<&Self>,
    ) -> Option<Arc<Self>> {
        let names_of = |own_name: &str| {
            let full = config.full_name(own_name);
            let listed = match needs_shortening(&full, config.prefix, max_tool_name) {
                true => short_name(&full, max_tool_name, |_| false),
                false => full.clone(),
            };
            [full, listed]
        };
        let names = Vec::from_iter(config.served_stops(Some(mapping)).into_iter().map(names_of));
        let brake = || earlier.map(|earlier| earlier.brake.clone()).unwrap_or_default();
        (!names.is_empty()).then(|| Arc::new(Self { brake: brake(), names }))
    }

    /// Whether `name` is that of one which a caller with this filter may call.
    pub(in crate::back) fn include(&self, name: &str, filter: &Filter) -> bool {
        self.names.iter().any(|[full, listed]| (name == full || name == listed) && filter.admits_any(&[full, listed]))
    }
}
