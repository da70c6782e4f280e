//! Lists the starters and the programs' descriptions, so that adding one takes no change to the code.

use std::path::Path;
use std::{fs, io};

pub fn write_tables(output: &Path) -> io::Result<()> {
    for folder in ["mappings", "programs"] {
        println!("cargo::rerun-if-changed={folder}");
        fs::write(output.join(format!("{folder}.rs")), table_of(folder)?)?;
    }
    Ok(())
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
