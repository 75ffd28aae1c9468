//! JSON as Python writes it, parsed only as deep as a reader looks.

use std::fmt;
use std::io::BufRead;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Exceeded, Input, Limits};
use crate::error::Result;

/// A value that has been checked but not parsed. An absent one acts as `null`.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::read) struct Json<'a>(Option<&'a RawValue>);

/// The members of an object, in order.
#[derive(Clone, Debug, Default)]
pub(in crate::read) struct Object<'a>(pub Vec<(String, Json<'a>)>);

impl<'a> Json<'a> {
    /// The value as it was written.
    pub fn raw(self) -> &'a str {
        self.0.map_or("null", RawValue::get)
    }

    pub fn is_null(self) -> bool {
        self.raw() == "null"
    }

    pub fn is_object(self) -> bool {
        self.raw().starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.raw().starts_with('[')
    }

    pub fn is_string(self) -> bool {
        self.raw().starts_with('"')
    }

    /// The members; none if this is not an object.
    pub fn object(self) -> Object<'a> {
        self.is_object()
            .then(|| serde_json::from_str(self.raw()).ok())
            .flatten()
            .unwrap_or_default()
    }

    /// The elements; none if this is not an array.
    pub fn array(self) -> Vec<Self> {
        self.is_array().then(|| serde_json::from_str(self.raw()).ok()).flatten().unwrap_or_default()
    }

    pub fn get(self, key: &str) -> Self {
        self.object().get(key)
    }

    /// The first element of an array, however deeply nested, or else the value itself.
    pub fn first(self) -> Self {
        if self.is_array() {
            self.array().first().copied().unwrap_or_default().first()
        } else {
            self
        }
    }

    /// A string's content, nothing for null, and anything else as it was written.
    pub fn text(self) -> String {
        match self.raw() {
            "null" => String::new(),
            raw if self.is_string() => serde_json::from_str(raw).unwrap_or_default(),
            raw => raw.into(),
        }
    }

    /// A number, a Boolean as 0 or 1, or NaN for null.
    pub fn number(self) -> Option<f64> {
        match self.raw() {
            "null" => Some(f64::NAN),
            "true" => Some(1.0),
            "false" => Some(0.0),
            raw => raw.parse().ok().map(|n: f64| if n.is_finite() { n } else { f64::NAN }),
        }
    }
}

impl<'a> Object<'a> {
    pub fn get(&self, key: &str) -> Json<'a> {
        self.0.iter().rfind(|member| member.0 == key).map(|member| member.1).unwrap_or_default()
    }

    pub fn text(&self, key: &str) -> String {
        self.get(key).text()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|member| member.0.as_str())
    }
}

impl<'de> Deserialize<'de> for Json<'de> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        Ok(Self(Some(Deserialize::deserialize(from)?)))
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        from.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> std::result::Result<Self, M::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// A whole JSON document.
pub(in crate::read) struct Document(Box<RawValue>);

impl Document {
    pub fn read(input: &Input, limits: &Limits) -> Result<Self> {
        Self::parse(input.whole(limits)?, input, limits)
    }

    pub fn parse(mut bytes: Vec<u8>, input: &Input, limits: &Limits) -> Result<Self> {
        repair(&mut bytes, limits.depth).map_err(|limit| input.exceeds(limit))?;
        let text = String::from_utf8(bytes).map_err(|cause| input.damaged(cause.utf8_error()))?;
        RawValue::from_string(text).map(Self).map_err(|cause| input.damaged(cause))
    }

    pub fn root(&self) -> Json<'_> {
        Json(Some(&self.0))
    }
}

/// A file with an object on each line, or one array of objects, read an object at a time.
pub(in crate::read) struct Lines {
    input: Input,
    text: Box<dyn BufRead + Send + Sync>,
    buffer: Vec<u8>,
    number: u32,
    limits: Limits,
    /// For an array, whether its end is still to come.
    open: Option<bool>,
}

impl Lines {
    pub fn open(input: &Input, limits: &Limits) -> Result<Self> {
        let text = Box::new(input.lines(limits)?);
        let (input, limits) = (input.clone(), *limits);
        Ok(Self { input, text, buffer: Vec::new(), number: 0, limits, open: None })
    }

    /// As [`Lines::open`], for a file that may be an array. Its elements are numbered as lines are.
    pub fn of(input: &Input, array: bool, limits: &Limits) -> Result<Self> {
        if !array {
            return Self::open(input, limits);
        }
        let mut text = Box::new(std::io::BufReader::new(input.stream(limits)?));
        text.skip_until(b'[').map_err(|cause| input.unreadable(cause))?;
        Ok(Self { text, open: Some(true), ..Self::open(input, limits)? })
    }

    /// Reads the array up to the comma or the bracket that ends an element.
    fn element(&mut self) -> Result<()> {
        let (mut depth, mut quoted, mut escaped) = (0_usize, false, false);
        loop {
            let more = self.text.fill_buf().map_err(|cause| self.input.unreadable(cause))?;
            if more.is_empty() {
                return Err(self.input.damaged("its array is never closed"));
            }
            let end = more.iter().position(|&byte| {
                match byte {
                    _ if escaped => escaped = false,
                    b'"' => quoted = !quoted,
                    _ if quoted => escaped = byte == b'\\',
                    b',' | b']' if depth == 0 => return true,
                    b'[' | b'{' => depth += 1,
                    b']' | b'}' => depth = depth.saturating_sub(1),
                    _ => {}
                }
                false
            });
            let length = end.unwrap_or(more.len());
            self.buffer.extend_from_slice(&more[..length]);
            self.open = Some(end.is_none_or(|at| more[at] == b','));
            self.text.consume(length + usize::from(end.is_some()));
            if self.buffer.len() as u64 > self.limits.bytes {
                return Err(self.input.exceeds(Exceeded::Bytes(self.limits.bytes)));
            }
            if end.is_some() {
                return Ok(());
            }
        }
    }

    /// The next object and its line.
    pub fn next(&mut self) -> Result<Option<(Object<'_>, u32)>> {
        self.buffer.clear();
        while self.buffer.trim_ascii().is_empty() {
            self.buffer.clear();
            self.number = self.number.saturating_add(1);
            if self.open == Some(true) {
                self.element()?;
                continue;
            }
            let read = self.text.read_until(b'\n', &mut self.buffer);
            if read.map_err(|cause| self.input.unreadable(cause))? == 0 {
                return Ok(None);
            }
            if self.open.is_some() && !self.buffer.trim_ascii().is_empty() {
                return Err(self.input.damaged("there is more after its array"));
            }
        }
        repair(&mut self.buffer, self.limits.depth).map_err(|limit| self.input.exceeds(limit))?;
        let object = serde_json::from_slice(self.buffer.trim_ascii_end()).map_err(|cause| {
            let (cause, number) = (cause.to_string(), self.number);
            self.input.damaged(match self.open {
                Some(_) => format!("element {number}: {cause}"),
                None => cause.replace("line 1", &format!("line {number}")),
            })
        })?;
        Ok(Some((object, self.number)))
    }
}

/// Turns what Python allows into JSON, by making `NaN` and `Infinity` null and replacing halves of
/// surrogate pairs, and checks the depth of nesting on the way.
fn repair(bytes: &mut Vec<u8>, most: u8) -> std::result::Result<(), Exceeded> {
    let (mut at, mut depth, mut words) = (0, 0_usize, Vec::new());
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => at = closing_quote(bytes, at + 1),
            b'[' | b'{' if depth == usize::from(most) => return Err(Exceeded::Depth(most)),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b'N' | b'I' | b'-' => {
                let all: [&[u8]; 3] = [b"NaN", b"Infinity", b"-Infinity"];
                if let Some(word) = all.iter().find(|word| bytes[at..].starts_with(word)) {
                    words.push(at..at + word.len());
                    at += word.len() - 1;
                }
            }
            _ => {}
        }
        at += 1;
    }
    if !words.is_empty() {
        let (mut repaired, mut from) = (Vec::with_capacity(bytes.len() + words.len()), 0);
        for word in words {
            repaired.extend_from_slice(&bytes[from..word.start]);
            repaired.extend_from_slice(b"null");
            from = word.end;
        }
        repaired.extend_from_slice(&bytes[from..]);
        *bytes = repaired;
    }
    Ok(())
}

/// The end of the string whose content starts at `at`, mending lone surrogates within it.
fn closing_quote(bytes: &mut [u8], mut at: usize) -> usize {
    let surrogate = |bytes: &[u8], at: usize| match bytes.get(at..at + 6)? {
        [b'\\', b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', ..] => Some(true),
        [b'\\', b'u', b'd' | b'D', b'c'..=b'f' | b'C'..=b'F', ..] => Some(false),
        _ => None,
    };
    while let Some(ahead) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        at += ahead;
        if bytes[at] == b'"' {
            return at;
        }
        match surrogate(bytes, at) {
            Some(true) if surrogate(bytes, at + 6) == Some(false) => at += 6,
            Some(_) => bytes[at + 2..at + 6].copy_from_slice(b"fffd"),
            None => {}
        }
        at += 2;
    }
    bytes.len()
}

/// How a JSON file begins.
#[derive(Debug, Default)]
pub(in crate::read) struct Opening {
    /// Whether the file is one array.
    pub array: bool,
    /// Whether it is an array that starts with an object.
    pub records: bool,
    /// The keys of its first object, as far as they could be seen.
    pub keys: Vec<String>,
}

impl Opening {
    /// `None` if `head`, which may end anywhere, is not the start of an object or an array of some.
    pub fn of(head: &[u8]) -> Option<Self> {
        let mut marks = head.iter().filter(|byte| !byte.is_ascii_whitespace());
        let start = (marks.next()?, marks.next());
        let records = start == (&b'[', Some(&b'{'));
        let array = match start {
            (b'{', None | Some(b'"' | b'}')) => false,
            (b'[', None | Some(b'{' | b'[' | b']')) => true,
            _ => return None,
        };
        let (mut head, mut opening) = (head.to_vec(), Self { array, records, keys: Vec::new() });
        let (mut at, mut depth) =
            (head.iter().position(|&byte| byte == b'{').unwrap_or(head.len()), 0);
        while let Some(&byte) = head.get(at) {
            match byte {
                b'"' => {
                    let start = at + 1;
                    at = closing_quote(&mut head, start);
                    let is_key =
                        head.get(at + 1..).is_some_and(|r| r.trim_ascii_start().starts_with(b":"));
                    if depth == 1 && is_key {
                        opening.keys.push(String::from_utf8_lossy(&head[start..at]).into_owned());
                    }
                }
                b'}' | b']' if depth == 1 => break,
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            at += 1;
        }
        Some(opening)
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.iter().any(|own| own == key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_python_writes_is_read() {
        let text = r#"{"a": NaN, "b": [-Infinity, -1], "c": "NaN \\\" \ud83d \ud83d\ude00"}"#;
        let input = Input::memory("x", text.as_bytes());
        let document = Document::read(&input, &Limits::default()).unwrap();
        assert!(document.root().get("a").is_null() && document.root().get("b").first().is_null());
        assert_eq!(document.root().get("c").text(), "NaN \\\" \u{fffd} \u{1f600}");
    }

    #[test]
    fn keys_are_found_in_a_fragment() {
        let opening = Opening::of(br#"[ {"a": {"b": "}"}, "c": "d", "e": "cut sh"#).unwrap();
        assert!(opening.array);
        assert_eq!(opening.keys, ["a", "c", "e"]);
        assert!(Opening::of(b"[draft] results\nmodel,q1").is_none());
    }
}
