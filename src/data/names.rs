//! When two spellings are one name.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Text in Unicode's composed form, in which letters that look the same are the same.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

/// A name without its case and spacing.
pub(crate) fn loosely(name: &str) -> String {
    composed(name).chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}
