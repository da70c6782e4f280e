//! Reads an audit file one line at a time.

use std::io::{self, BufRead, BufReader, Read};

use crate::support::limits::MESSAGE_BYTES;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Visits each line that is not blank, with its number. Of an overlong line it gives only the start.
pub(crate) fn read_lines(file: impl Read, mut visit: impl FnMut(u64, &[u8])) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(1 << 16, file);
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        if reader.by_ref().take(MESSAGE_BYTES as u64).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if line.len() == MESSAGE_BYTES && !line.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
        }
        let content = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line).trim_ascii();
        if !content.is_empty() {
            visit(number, content);
        }
    }
    Ok(())
}
