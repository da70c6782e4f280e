//! Where holds, charges and the freeze are kept. A new store implements [`Store`], and is chosen in [`open`].

mod contents;
mod interface;
mod postgres;
mod sqlite;
mod stored;

use std::path::PathBuf;

pub(crate) use self::contents::Copied;
use self::contents::Item;
pub(crate) use self::interface::{Opening, Store};
use super::decide::Freeze;
use super::settings::Settings;
use crate::config::DatabaseUrl;
use crate::support::error::Result;

pub(super) fn open(settings: &Settings, opening: Opening) -> Result<Box<dyn Store>> {
    Ok(match settings.database.clone()? {
        Some(url) => Box::new(postgres::Postgres::open(url, opening)?),
        None => Box::new(sqlite::Sqlite::open(settings.state_dir.clone(), opening)?),
    })
}

/// Copies all of the SQLite file in `folder` or nothing, a few items at a time. `freeze` is one that the file may lack.
pub(super) async fn copy(folder: PathBuf, freeze: Option<Freeze>, to: DatabaseUrl) -> Result<Copied> {
    let (sender, items) = tokio::sync::mpsc::channel(postgres::BATCH);
    let original = folder.clone();
    tokio::task::spawn_blocking(move || {
        let send = |item| drop(sender.blocking_send(item));
        freeze.into_iter().for_each(|freeze| send(Ok(Item::Freeze(freeze))));
        send(sqlite::export(&folder, |item| send(Ok(item))).map(|()| Item::End));
    });
    let copied = postgres::import(to, items).await?;
    sqlite::end_approvals(&original)?;
    Ok(copied)
}
