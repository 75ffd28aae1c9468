//! Keeping text in a CSV file from being run by a spreadsheet.

/// Whether a spreadsheet would run this text, or it looks like such text after its guard was added.
/// CSV output puts an apostrophe in front of exactly these cells, and reading takes it off.
pub(crate) fn needs_guard(text: &str) -> bool {
    let is_negative_number = |text: &str| {
        text.strip_prefix('-').is_some_and(|n| n.bytes().all(|b| b.is_ascii_digit() || b == b'.'))
    };
    let bare = text.trim_start_matches('\'');
    bare.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_negative_number(bare)
}

/// A cell without its guard.
pub(crate) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}
