//! How wide a name is drawn, and shortening names so that they can still be told apart.

/// The pixels of a text at the figures' size, a little generously.
pub(super) fn width(text: &str) -> f64 {
    let of = |character: char| match character {
        'i' | 'j' | 'l' | 'f' | 't' | 'I' | ' ' | '.' | ',' | ':' | '/' => 3.5,
        'r' | '-' | '(' | ')' => 4.2,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 10.5,
        'A'..='Z' => 8.7,
        _ if character.is_ascii() => 6.8,
        _ => 12.0,
    };
    text.chars().map(of).sum()
}

/// The pixels of the widest of some texts.
pub(super) fn widest<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> f64 {
    texts.into_iter().map(|text| width(text.as_ref())).fold(0.0, f64::max)
}

/// Each name in at most `room` pixels. The gap is made where the other names have the same text.
pub(super) fn shorten(names: &[&str], room: f64) -> Vec<String> {
    let one = |&name: &&str| {
        let cuts = [0.5, 0.25, 0.75, 0.0, 1.0].map(|head| cut(name, room, head));
        let fits_only_it = |short: &&String| {
            let Some((head, tail)) = short.split_once('…') else { return true };
            !names.iter().any(|&n| n != name && n.starts_with(head) && n.ends_with(tail))
        };
        cuts.iter().find(fits_only_it).cloned().unwrap_or_else(|| telling_part(name, names, room))
    };
    names.iter().map(one).collect()
}

/// Keeps the two ends, of which the first gets the share `head` of the room.
pub(super) fn cut(name: &str, room: f64, head: f64) -> String {
    if width(name) <= room {
        return name.into();
    }
    let within = |characters: &mut dyn Iterator<Item = char>, mut left: f64| -> Vec<char> {
        let fits = |character: &char| {
            left -= width(character.encode_utf8(&mut [0; 4]));
            left >= 0.0
        };
        characters.take_while(fits).collect()
    };
    let room = room - width("…");
    let first = within(&mut name.chars(), head * room);
    let last = within(&mut name.chars().rev(), (1.0 - head) * room);
    first.into_iter().chain(['…']).chain(last.into_iter().rev()).collect()
}

/// The stretch from just before the place where a name parts from the one that is most like it.
fn telling_part(name: &str, names: &[&str], room: f64) -> String {
    let shared = |other: &&str| name.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    let start = names.iter().filter(|&&other| other != name).map(shared).max().unwrap_or(0);
    let rest: String = name.chars().skip(start.saturating_sub(4)).collect();
    cut(&format!("…{rest}"), room, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortened_names_fit_and_differ_wherever_the_whole_ones_do() {
        let long = "archangel_sft_pythia_and_a_long_suffix";
        for [before, after] in [["", long], [long, ""], [long, long]] {
            let names = ["kto", "dpo", "数学"].map(|part| format!("{before}{part}{after}"));
            let short = shorten(&names.each_ref().map(String::as_str), 120.0);
            assert!(widest(&short) <= 120.0, "{short:?}");
            assert!(short[0].contains("kto") && short[1].contains("dpo"), "{short:?}");
        }
        assert_eq!(shorten(&["owner/model"], 120.0), ["owner/model"]);
    }
}
