//! Builds the data files into the binary, and tells the linker what the program needs of it.

mod data_files;
mod small_memory;

use std::path::PathBuf;
use std::{env, io};

fn main() -> io::Result<()> {
    let output = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    data_files::write_tables(&output)?;
    widen_main_stack();
    small_memory::arrange(&output)
}

/// The main thread serves every call. Windows gives it 1 or 2 MiB of stack, and this asks for the 8 that it has elsewhere.
fn widen_main_stack() {
    let cfg = |name| env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    match (cfg("OS").as_str(), cfg("ENV").as_str()) {
        ("windows", "msvc") => println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20),
        ("windows", _) => println!("cargo::rustc-link-arg-bins=-Wl,--stack,{}", 8 << 20),
        _ => {}
    }
}
