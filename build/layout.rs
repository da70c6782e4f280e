//! Links a release build for Linux so that a gateway keeps less of the binary in memory, and a call touches fewer pages.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use crate::variable;

/// How the symbols of the functions that a serving gateway runs start, in paragraphs. Those that every call runs come
/// first, and the last has all the others. `benches/everyday_code.py` writes it.
const EVERYDAY_CODE: &str = include_str!("everyday_code.txt");

pub fn arrange(output: &Path) -> io::Result<()> {
    if variable("PROFILE") == "release" && variable("CARGO_CFG_TARGET_OS") == "linux" {
        gather_everyday_code(output)?;
        pack_relocations(output)?;
    }
    Ok(())
}

/// Linux maps a program 64 KiB or more at a time, and in the compiler's order those functions are spread so thinly that
/// most of the binary ends up in memory. A name that is missing from the list, or out of date, does no other harm.
fn gather_everyday_code(output: &Path) -> io::Result<()> {
    let lines = Vec::from_iter(EVERYDAY_CODE.lines());
    let paragraphs = Vec::from_iter(lines.split(|line| line.is_empty()));
    // The compiler gives each function a section that is named after its symbol.
    let group = |(place, paragraph): (usize, &&[&str])| {
        // A call runs some functions that are marked as cold. Looking for those of every name would slow the linker.
        let kinds = if place + 1 < paragraphs.len() { &[".text", ".text.unlikely"][..] } else { &[".text"] };
        let sections = kinds.iter().flat_map(|kind| paragraph.iter().map(move |start| format!("{kind}.{start}*\n")));
        format!("*(\n{})\n", String::from_iter(sections))
    };
    let groups = String::from_iter(paragraphs.iter().enumerate().map(group));
    let script = output.join("code_order.ld");
    fs::write(&script, format!("SECTIONS {{ .text.everyday : {{\n{groups}}} }} INSERT BEFORE .text;\n"))?;
    let argument = format!("-T{}", script.display());
    // LLD and GNU ld read such a script, but mold and gold do not.
    if link_an_empty_program(&argument, output)?.is_some() {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}

/// Shrinks a table of several megabytes that is read at each start. It takes glibc 2.36 to load the result, so this is
/// done only if the binary is for this machine, and a trial runs here.
fn pack_relocations(output: &Path) -> io::Result<()> {
    const ARGUMENT: &str = "-Wl,-z,pack-relative-relocs";
    let is_for_this_machine = variable("TARGET") == variable("HOST") && variable("RUSTC_LINKER").is_empty();
    let runs = |program| Command::new(program).output().is_ok_and(|run| run.status.success());
    if is_for_this_machine && link_an_empty_program(ARGUMENT, output)?.is_some_and(runs) {
        println!("cargo::rustc-link-arg-bins={ARGUMENT}");
    }
    Ok(())
}

/// Gives the program, unless the linker refuses `argument`.
fn link_an_empty_program(argument: &str, output: &Path) -> io::Result<Option<PathBuf>> {
    let (source, program) = (output.join("empty.rs"), output.join("empty"));
    fs::write(&source, "fn main() {}")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(source).arg("-o").arg(&program).args(["--target", &variable("TARGET")]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f')).arg(format!("-Clink-arg={argument}"));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Ok(rustc.output()?.status.success().then_some(program))
}
