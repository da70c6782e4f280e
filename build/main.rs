//! Builds the data files into the binary, and tells the linker what the program needs of it.

mod data_files;
mod layout;

use std::path::PathBuf;
use std::{env, io};

fn main() -> io::Result<()> {
    let output = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    data_files::write_tables(&output)?;
    widen_main_stack();
    layout::arrange(&output)
}

/// The main thread serves every call. Windows gives it 1 or 2 MiB of stack, and this asks for the 8 that it has elsewhere.
fn widen_main_stack() {
    match (variable("CARGO_CFG_TARGET_OS").as_str(), variable("CARGO_CFG_TARGET_ENV").as_str()) {
        ("windows", "msvc") => println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20),
        ("windows", _) => println!("cargo::rustc-link-arg-bins=-Wl,--stack,{}", 8 << 20),
        _ => {}
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
