//! Printing for people and for programs. Colour appears only on a terminal.

use std::io::Write;

use console::measure_text_width;

use crate::support::error::{Context, Result};

/// `println!` that does not panic when the reader has gone, as after `| head`.
macro_rules! say {
    () => { $crate::cli::shared::output::line(format_args!("")) };
    ($($format:tt)+) => { $crate::cli::shared::output::line(format_args!($($format)+)) };
}
pub(crate) use say;

pub(crate) fn line(text: std::fmt::Arguments<'_>) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

pub(crate) fn json(value: &impl serde::Serialize) -> Result<()> {
    say!("{}", serde_json::to_string_pretty(value).context("cannot write JSON")?);
    Ok(())
}

/// Prints aligned columns. Cells that hold outside text must already be escaped.
pub(crate) fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let header = header.map(|title| console::style(title).bold().to_string());
    let rows: Vec<_> = std::iter::once(header).chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0));
    for row in &rows {
        let cells =
            row.iter().zip(widths).map(|(cell, width)| console::pad_str(cell, width, console::Alignment::Left, None));
        say!("{}", cells.collect::<Vec<_>>().join("  ").trim_end());
    }
}

/// A bar of `width` cells, filled to `share` (0 to 1).
pub(crate) fn bar(share: f64, width: usize) -> String {
    let filled = (share.clamp(0.0, 1.0) * width as f64).ceil() as usize;
    "█".repeat(filled) + &"░".repeat(width - filled)
}

/// Such as `45s`, `3m 20s` or `2h 5m`.
pub(crate) fn duration(seconds: i64) -> String {
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
        _ => format!("{}h {}m", seconds / 3600, seconds % 3600 / 60),
    }
}
