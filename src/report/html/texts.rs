//! Shortening the items' texts to fit the page, those of unflagged items first.

use std::borrow::Cow;

/// Unflagged texts are cut to this many bytes before any flagged text is touched.
const SHORT: usize = 40;
const ELLIPSIS: &str = "…";
/// A text's quotation marks and comma.
const PUNCTUATION: usize = 3;

/// The texts, cut as little as lets their JSON fit in `room` bytes. Says in `notes` if any is cut.
pub(super) fn fit<'a>(
    texts: &[&'a str],
    flagged: &[bool],
    room: usize,
    notes: &mut Vec<String>,
) -> Vec<Cow<'a, str>> {
    let sizes: Vec<usize> = texts.iter().map(|text| text.bytes().map(size).sum()).collect();
    let longest = sizes.iter().copied().max().unwrap_or(0);
    // One dial: from 0 up it lengthens all texts to SHORT, then the flagged ones, then the rest.
    let limit = |dial: usize, flagged: bool| {
        if flagged { dial } else { dial.min(SHORT).max(dial.saturating_sub(longest)) }
    };
    let fits = |dial: usize| {
        let each =
            sizes.iter().zip(flagged).map(|(&size, &flagged)| size.min(limit(dial, flagged)));
        each.sum::<usize>() + PUNCTUATION * texts.len() <= room
    };
    let (mut dial, mut too_long) = (0, 2 * longest + 1);
    while too_long - dial > 1 {
        let middle = dial.midpoint(too_long);
        *(if fits(middle) { &mut dial } else { &mut too_long }) = middle;
    }
    let is_cut = |k: usize| sizes[k] > limit(dial, flagged[k]);
    for (kind, name) in [(false, "unflagged"), (true, "flagged")] {
        if (0..texts.len()).any(|k| flagged[k] == kind && is_cut(k)) {
            let length = limit(dial, kind);
            notes.push(format!(
                "The text of {name} items is shortened to at most {length} characters."
            ));
        }
    }
    let shown = |k: usize| match is_cut(k) {
        true => Cow::Owned(cut(texts[k], limit(dial, flagged[k]))),
        false => Cow::Borrowed(texts[k]),
    };
    (0..texts.len()).map(shown).collect()
}

/// The bytes that a byte of text takes in the embedded JSON.
fn size(byte: u8) -> usize {
    match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        b'<' | ..b' ' => 6,
        _ => 1,
    }
}

fn cut(text: &str, limit: usize) -> String {
    let mut used = ELLIPSIS.len();
    let within = |&byte: &u8| {
        used += size(byte);
        used <= limit
    };
    let end = text.floor_char_boundary(text.bytes().take_while(within).count());
    format!("{}{ELLIPSIS}", &text[..end])
}
