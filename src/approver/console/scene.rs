//! The cores that the console works on, as the command that serves it finds them.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use futures::StreamExt;
use futures::stream::FuturesOrdered;
use http::StatusCode;
use indexmap::IndexSet;

use super::deciders::{Deciders, Visitor};
use super::failure::{Failure, describe};
use crate::approver::explain_read;
use crate::decision::{Core, CoreError, Hold};
use crate::local_core::{Freeze, SessionUse};
use crate::support::error::{Error, Result};
use crate::support::text::escape;

/// Finds the cores again and again, since gateways come and go while the console runs.
pub(crate) trait Scout: Send + 'static {
    /// Reads files, and may block.
    fn look(&mut self, look: Look) -> Scene;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Look {
    Quick,
    /// Also waits for a gateway whose files have just been removed.
    Thorough,
}

/// What a [`Scout`] has found.
#[derive(Default)]
pub(crate) struct Scene {
    pub sources: Vec<Source>,
    /// Why holds may be missing, or limits out of date.
    pub warnings: Vec<Error>,
    /// One sentence for each gateway that a freeze does not stop.
    pub freeze_gaps: Vec<String>,
    /// The files and folders whose change may change the board. Each of them exists.
    pub watched: Vec<PathBuf>,
}

/// One core whose holds the console shows.
#[derive(Clone)]
pub(crate) struct Source {
    /// Names it in requests, and is the same at every start.
    pub key: String,
    pub name: String,
    pub core: Arc<dyn Core>,
    pub deciders: Deciders,
    pub controls: Option<Arc<dyn Controls>>,
}

/// What only the bundled core offers, and only on its own machine.
#[async_trait]
pub(crate) trait Controls: Send + Sync {
    /// Whether all of its state is in the state folder, as with SQLite.
    fn is_in_files(&self) -> bool;
    async fn freeze(&self) -> Result<Option<Freeze>, CoreError>;
    async fn set_freeze(&self, by: Option<String>) -> Result<(), CoreError>;
    async fn budget_use(&self, sessions: usize) -> Result<Vec<SessionUse>, CoreError>;
    async fn extend(&self, session: String, budget: String) -> Result<(), CoreError>;
}

impl Source {
    /// A person's own console, straight on the bundled core's database.
    pub(super) fn is_the_readers_own(&self) -> bool {
        self.controls.is_some() && matches!(self.deciders, Deciders::Owner(_))
    }
}

impl Scene {
    pub(crate) fn core_names(&self) -> String {
        Vec::from_iter(IndexSet::<_>::from_iter(self.sources.iter().map(|source| source.name.as_str()))).join(" and ")
    }

    /// The name in which a person's own console decides.
    pub(crate) fn owner(&self) -> String {
        let name = self.sources.iter().find_map(|source| source.deciders.name_of(&Visitor::Owner).ok());
        escape(name.as_deref().unwrap_or("nobody")).into_owned()
    }

    pub(super) fn source(&self, key: &str) -> Result<&Source, Failure> {
        let source = self.sources.iter().find(|source| source.key == key);
        source.ok_or_else(|| (StatusCode::NOT_FOUND, "The console does not know that core.".into()))
    }

    /// The hold with exactly this id, on the core `key` or else on the first that has it.
    pub(super) async fn find(&self, id: &str, key: Option<&str>) -> Result<(&Source, Hold), Failure> {
        let mut answers = FuturesOrdered::new();
        for source in self.sources.iter().filter(|source| key.is_none_or(|key| key == source.key)) {
            answers.push_back(async move { (source, source.core.hold(id).await) });
        }
        let mut failure = (StatusCode::NOT_FOUND, "No core of your gateways has this hold any more.".to_owned());
        while let Some((source, answer)) = answers.next().await {
            match answer {
                Ok(Some(hold)) if !hold.is_idle_twin() => return Ok((source, hold)),
                Ok(_) => {}
                Err(cause) => failure = (StatusCode::BAD_GATEWAY, describe(&explain_read(cause).within(&source.name))),
            }
        }
        Err(failure)
    }
}
