//! Has the linker put the functions that a serving gateway runs side by side.
//!
//! Linux maps a program 64 KiB or more at a time. Left in the compiler's order, those functions are spread so thinly
//! that most of the binary ends up in memory. A name that is missing from the list, or out of date, does no other harm.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// How their symbols start. `benches/everyday_code.py` writes it.
const EVERYDAY_CODE: &str = include_str!("everyday_code.txt");

pub fn arrange(output: &Path) -> io::Result<()> {
    if variable("PROFILE") != "release" || variable("CARGO_CFG_TARGET_OS") != "linux" {
        return Ok(());
    }
    // The compiler gives each function a section that is named after its symbol.
    let sections = String::from_iter(EVERYDAY_CODE.lines().map(|start| format!(".text.{start}*\n")));
    let script = output.join("code_order.ld");
    fs::write(&script, format!("SECTIONS {{ .text.everyday : {{ *(\n{sections}) }} }} INSERT BEFORE .text;\n"))?;
    let argument = format!("-T{}", script.display());
    if linker_accepts(&argument, output)? {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}

/// Links an empty program. LLD and GNU ld read such a script, but mold and gold do not.
fn linker_accepts(argument: &str, output: &Path) -> io::Result<bool> {
    fs::write(output.join("empty.rs"), "fn main() {}")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(output.join("empty.rs")).arg("--out-dir").arg(output).args(["--target", &variable("TARGET")]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f')).arg(format!("-Clink-arg={argument}"));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Ok(rustc.output()?.status.success())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
