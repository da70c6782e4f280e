//! Lists the starters and the programs' descriptions, so that adding one takes no change to the code.

use std::path::Path;
use std::{fs, io};

pub fn write_tables(output: &Path) -> io::Result<()> {
    for folder in ["mappings", "programs"] {
        println!("cargo::rerun-if-changed={folder}");
        fs::write(output.join(format!("{folder}.rs")), table_of(folder)?)?;
    }
    widen_main_stack();
    Ok(())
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

/// A Rust expression that lists each YAML file's name and text, in order of name.
fn table_of(folder: &str) -> io::Result<String> {
    let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    let mut names = Vec::from_iter(files.iter().filter_map(|file| file.to_str()?.strip_suffix(".yaml")));
    names.retain(|name| !name.starts_with('.'));
    names.sort_unstable();
    let row =
        |name| format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{folder}/{name}.yaml\"))),\n");
    Ok(format!("&[\n{}]", names.into_iter().map(row).collect::<String>()))
}
