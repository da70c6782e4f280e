//! Keeps the rest of a slow client's response in a file with no name, so that other calls can have its memory.

use std::io::{self, SeekFrom};
use std::time::Duration;

use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt};

use crate::support::budget::{Budget, Lease};
use crate::support::limits;

/// How much of a response is handed to its connection at a time, from memory or from a file.
pub(super) const PIECE_BYTES: usize = 128 << 10;

/// Nobody ever waits for this one.
static ON_DISK: Budget = Budget::new(limits::SPOOLED_BYTES, Duration::ZERO);

pub(super) struct Spool {
    file: File,
    _room: Lease,
}

impl Spool {
    /// Reading starts at the offset `from`.
    pub(super) async fn write(parts: &[&[u8]], from: usize) -> io::Result<Self> {
        let room = ON_DISK.try_lease(parts.iter().map(|part| part.len()).sum()).ok_or(io::ErrorKind::QuotaExceeded)?;
        let mut file = File::from_std(tokio::task::spawn_blocking(tempfile::tempfile).await??);
        // A file keeps its buffer, which would be 2 MiB.
        file.set_max_buf_size(PIECE_BYTES);
        for part in parts {
            file.write_all(part).await?;
        }
        file.flush().await?;
        file.seek(SeekFrom::Start(from as u64)).await?;
        Ok(Self { file, _room: room })
    }

    /// `None` at its end.
    pub(super) async fn read(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut piece = Vec::with_capacity(PIECE_BYTES);
        Ok((self.file.read_buf(&mut piece).await? > 0).then_some(piece))
    }
}
