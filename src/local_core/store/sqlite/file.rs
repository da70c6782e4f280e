//! Opens the database: private, shared between processes, and of a version that this release knows.

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use crate::local_core::settings::SQLITE_FILE;
use crate::support::error::{Context, Error, Result};
use crate::support::platform::{self, FileIdentity};

/// Each takes the format to its next version, starting from an empty file.
const MIGRATIONS: [&str; 4] = [
    include_str!("schema/1.sql"),
    include_str!("schema/2.sql"),
    include_str!("schema/3.sql"),
    include_str!("schema/4.sql"),
];
const VERSION: i64 = MIGRATIONS.len() as i64;
const LOCK_WAIT: Duration = Duration::from_secs(5);
/// SQLite's own wait backs off to 100 ms, and so starves beside a busy process.
const LOCK_POLL: Duration = Duration::from_micros(500);

pub(super) struct Database {
    pub connection: Connection,
    path: PathBuf,
    identity: Option<FileIdentity>,
}

impl Database {
    /// False once the file has been deleted or replaced, when nothing that other processes write would reach us.
    pub(super) fn is_at_its_path(&self) -> bool {
        platform::file_identity(&self.path) == self.identity
    }
}

pub(super) fn open(folder: &Path) -> Result<Database> {
    let path = folder.join(SQLITE_FILE);
    let attempt = format!("cannot open the bundled core's database {}", path.display());
    let hint = |error: Error| error.with_hint("set REEFLEX_MCP_STATE_DIR to use another folder");
    create_private(folder, &path).context(&attempt).map_err(hint)?;
    let (started, identity) = (Instant::now(), platform::file_identity(&path));
    let (mut database, version) = loop {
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
    if let Err(cause) = make_shrinkable(&mut database) {
        tracing::warn!("{} reuses its free space, but cannot give it back yet: {cause}", path.display());
    }
    Ok(Database { connection: database, path, identity })
}

fn connect(path: &Path) -> rusqlite::Result<(Connection, i64)> {
    let mut database = Connection::open(path)?;
    database.busy_handler(Some(wait_for_lock))?;
    database.set_prepared_statement_cache_capacity(48);
    database
        .execute_batch("PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 4000")?;
    // The log grows to 16 MiB in ordinary use. What one large transaction adds to that is given back.
    database.pragma_update(None, "journal_size_limit", 20 << 20)?;
    if (0..VERSION).contains(&version(&database)?) {
        // The first takes effect only in a file that is still empty.
        database.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")?;
        let migration = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another process may have got there first.
        let done = usize::try_from(version(&migration)?).unwrap_or(usize::MAX);
        MIGRATIONS.iter().skip(done).try_for_each(|step| migration.execute_batch(step))?;
        migration.commit()?;
    }
    let version = version(&database)?;
    Ok((database, version))
}

/// A file that an earlier release made has to be written out once more before it can shrink.
fn make_shrinkable(database: &mut Connection) -> rusqlite::Result<()> {
    if database.pragma_query_value(None, "auto_vacuum", |row| row.get::<_, i64>(0))? != 0 {
        return Ok(());
    }
    // The copy is as large as the data, so it is not made in memory.
    let rewritten = database.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA temp_store = FILE; VACUUM");
    database.execute_batch("PRAGMA temp_store = MEMORY")?;
    rewritten.and_then(|()| empty_the_log(database)).map(drop)
}

/// The file shrinks only once the log has been copied into it. Returns false if a reader is in the way.
/// It waits for nobody, since writers would wait meanwhile.
pub(super) fn empty_the_log(database: &mut Connection) -> rusqlite::Result<bool> {
    database.busy_timeout(Duration::ZERO)?;
    let emptied =
        database.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0).map(|is_busy: bool| !is_busy));
    database.busy_handler(Some(wait_for_lock)).and(emptied)
}

fn version(database: &Connection) -> rusqlite::Result<i64> {
    database.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// By the clock, since on a busy machine each pause takes longer than was asked.
fn wait_for_lock(attempts: i32) -> bool {
    thread_local!(static BEGAN: Cell<Instant> = Cell::new(Instant::now()));
    if attempts == 0 {
        BEGAN.set(Instant::now());
    }
    std::thread::sleep(LOCK_POLL);
    BEGAN.get().elapsed() < LOCK_WAIT
}

/// SQLite gives its side files the permissions of the database.
fn create_private(folder: &Path, path: &Path) -> io::Result<()> {
    platform::create_private_folder(folder)?;
    // An existing file is never opened here: closing it would drop this process's SQLite locks.
    match platform::create_private_file(path) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => restrict(folder),
        created => created,
    }
}

/// A copy restored from a backup may be readable by everyone.
fn restrict(folder: &Path) -> io::Result<()> {
    for suffix in ["", "-wal", "-shm"] {
        match platform::make_private(&folder.join(format!("{SQLITE_FILE}{suffix}"))) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause),
            _ => {}
        }
    }
    Ok(())
}
