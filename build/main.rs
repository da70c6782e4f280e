//! Builds the data files into the binary, and has a release build put its everyday code in one place.

mod code_order;
mod data_files;

use std::path::PathBuf;
use std::{env, io};

fn main() -> io::Result<()> {
    let output = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    data_files::write_tables(&output)?;
    code_order::arrange(&output)
}
