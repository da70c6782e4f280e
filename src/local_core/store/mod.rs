//! Where holds, charges and the freeze are kept. A new store implements [`Store`], and is chosen in [`open`].

mod interface;
mod sqlite;

pub(crate) use self::interface::{Freeze, Opening, Store};
use super::settings::Settings;
use crate::support::error::Result;

pub(super) fn open(settings: &Settings, opening: Opening) -> Result<Box<dyn Store>> {
    Ok(Box::new(sqlite::Sqlite::open(settings.state_dir.clone(), opening)?))
}
