//! Opens the database: private, shared between processes, and of a version that this release knows.

use std::fs::{DirBuilder, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use crate::support::error::{Context, Error, Result};

const FILE_NAME: &str = "core.db";
const VERSION: i64 = 1;
const LOCK_WAIT: Duration = Duration::from_secs(5);
/// SQLite's own wait backs off to 100 ms, and so starves beside a busy process.
const LOCK_POLL: Duration = Duration::from_micros(500);

pub(super) fn open(folder: &Path) -> Result<Connection> {
    let path = folder.join(FILE_NAME);
    let attempt = format!("cannot open the bundled core's database {}", path.display());
    let hint = |error: Error| error.with_hint("set REEFLEX_MCP_STATE_DIR to use another folder");
    create_private(folder, &path).context(&attempt).map_err(hint)?;
    let started = Instant::now();
    let (database, version) = loop {
        match connect(&path) {
            // When first opens race to change the journal mode, SQLite fails the losers without waiting.
            Err(cause)
                if cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && started.elapsed() < LOCK_WAIT =>
            {
                std::thread::sleep(LOCK_POLL);
            }
            opened => break opened.context(&attempt).map_err(hint)?,
        }
    };
    if version != VERSION {
        return Err(Error::new(format!(
            "{attempt}: it has format version {version}, and this release reads {VERSION}"
        ))
        .with_hint("upgrade reeflex-mcp"));
    }
    Ok(database)
}

fn connect(path: &Path) -> rusqlite::Result<(Connection, i64)> {
    let mut database = Connection::open(path)?;
    database.busy_handler(Some(wait_for_lock))?;
    database.set_prepared_statement_cache_capacity(32);
    database
        .execute_batch("PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 4000")?;
    if version(&database)? == 0 {
        database.execute_batch("PRAGMA journal_mode = WAL")?;
        let creation = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if version(&creation)? == 0 {
            creation.execute_batch(include_str!("schema.sql"))?;
        }
        creation.commit()?;
    }
    let version = version(&database)?;
    Ok((database, version))
}

fn version(database: &Connection) -> rusqlite::Result<i64> {
    database.pragma_query_value(None, "user_version", |row| row.get(0))
}

fn wait_for_lock(attempts: i32) -> bool {
    std::thread::sleep(LOCK_POLL);
    LOCK_POLL * attempts.unsigned_abs() < LOCK_WAIT
}

/// SQLite gives its side files the permissions of the database.
fn create_private(folder: &Path, path: &Path) -> io::Result<()> {
    let (mut new_folder, mut new_file) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut new_folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut new_file, 0o600);
    }
    new_folder.recursive(true).create(folder)?;
    // An existing file is never opened here: closing it would drop this process's SQLite locks.
    match new_file.write(true).create_new(true).open(path) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => restrict(folder),
        created => created.map(drop),
    }
}

/// A copy restored from a backup may be readable by everyone.
fn restrict(folder: &Path) -> io::Result<()> {
    #[cfg(unix)]
    for suffix in ["", "-wal", "-shm"] {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o600);
        match std::fs::set_permissions(folder.join(format!("{FILE_NAME}{suffix}")), private) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause),
            _ => {}
        }
    }
    Ok(())
}
