//! A program of its own, which the tests compile on first use.
//!
//! It joins stdin and stdout to a loopback port, so that a server inside a test can act as a child process.
//! Its first line to the port describes the process. From the port, a line that starts with a NUL is an
//! order: `\0exit CODE` or `\0stderr TEXT`. All else goes to stdout.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::exit;

fn main() -> io::Result<()> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let mut socket = TcpStream::connect(args.first().map_or("", String::as_str))?;
    socket.set_nodelay(true)?;
    let env: BTreeMap<_, _> = std::env::vars().collect();
    let (pid, cwd) = (std::process::id(), std::env::current_dir()?);
    writeln!(socket, r#"{{"pid": {pid}, "args": {args:?}, "cwd": {cwd:?}, "env": {env:?}}}"#)?;
    let mut from_test = BufReader::new(socket.try_clone()?);
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut socket);
        exit(0)
    });
    loop {
        let chunk = from_test.fill_buf()?;
        if chunk.first() == Some(&0) {
            let mut order = String::new();
            from_test.read_line(&mut order)?;
            match order[1..].trim_end().split_once(' ') {
                Some(("stderr", text)) => eprintln!("{text}"),
                Some(("exit", code)) => exit(code.parse().unwrap_or(1)),
                _ => exit(2),
            }
        } else if chunk.is_empty() {
            return Ok(());
        } else {
            let length = chunk.iter().position(|byte| *byte == 0).unwrap_or(chunk.len());
            io::stdout().write_all(&chunk[..length])?;
            io::stdout().flush()?;
            from_test.consume(length);
        }
    }
}
