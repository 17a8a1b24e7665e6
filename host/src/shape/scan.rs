//! Finds where JSON values start and end, checking the syntax and copying nothing.
//!
//! Nearly all of a request is the text of its conversation, so strings are skipped 16 bytes at a time.

use std::borrow::Cow;

use wide::u8x16;

use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    Syntax,
    /// At this offset.
    TooDeep(usize),
    TooWide,
}

type Scan<T = ()> = Result<T, Flaw>;

/// A member of an object or an item of an array, with the bytes around it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Child<'a> {
    /// From the bracket or comma to the value: space, and a member's key and colon.
    pub(super) lead: &'a str,
    /// Between its quotes, as written. Empty in an array.
    pub(super) key: &'a str,
    pub(super) value: &'a str,
    /// The space up to the next comma or bracket.
    pub(super) trail: &'a str,
    /// The value's last item, if it is an array. Plugins ask for the last message, and this saves a second pass.
    pub(super) last_item: Option<&'a str>,
}

/// A key as written, with its escapes undone.
pub(super) fn unescape(key: &str) -> Cow<'_, str> {
    if !key.contains('\\') {
        return key.into();
    }
    serde_json::from_str::<String>(&format!("\"{key}\"")).map_or(key.into(), Cow::from)
}

/// The children of the object or array that is all of `json`, which starts with its bracket. Stop at the first flaw.
pub(super) fn children(json: &str) -> impl Iterator<Item = Scan<Child<'_>>> {
    let mut scanner = Scanner { bytes: json.as_bytes(), at: 1 };
    let close = if json.starts_with('{') { b'}' } else { b']' };
    let mut closed = scanner.next_is(close);
    let mut lead = 1;
    let mut next = move || {
        if closed {
            return require(scanner.at == json.len()).map(|()| None);
        }
        let key = if close == b'}' { &json[scanner.key()?] } else { "" };
        scanner.skip_space();
        let start = scanner.at;
        let last_item = scanner.value()?.map(|item| json[item..scanner.at - 1].trim_ascii());
        let end = scanner.at;
        closed = scanner.next_is(close);
        if !closed {
            scanner.expect(b',')?;
        }
        let (lead, trail) = (&json[std::mem::replace(&mut lead, scanner.at)..start], &json[end..scanner.at - 1]);
        Ok(Some(Child { lead, key, value: &json[start..end], trail, last_item }))
    };
    std::iter::from_fn(move || next().transpose())
}

/// All of them. Each takes far more room here than the shortest do in the text, hence the limit.
pub(super) fn all_children(json: &str) -> Scan<Vec<Child<'_>>> {
    let mut all = Vec::with_capacity(8);
    for child in children(json) {
        if all.len() == limits::CHILDREN {
            return Err(Flaw::TooWide);
        }
        all.push(child?);
    }
    Ok(all)
}

struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Scanner<'_> {
    /// Skips one value. For an array with items, returns where the last one starts.
    fn value(&mut self) -> Scan<Option<usize>> {
        // One bit for each open container, set for an object. The caller's own container counts towards the limit.
        let (mut open, mut depth, mut last_item) = (0_u128, 0, None);
        loop {
            if depth == 1 && open & 1 == 0 {
                last_item = Some(self.at);
            }
            self.skip_space();
            match self.take()? {
                bracket @ (b'{' | b'[') => {
                    if depth + 1 == limits::DEPTH {
                        return Err(Flaw::TooDeep(self.at));
                    }
                    let is_object = bracket == b'{';
                    if !self.next_is(if is_object { b'}' } else { b']' }) {
                        (open, depth) = (open << 1 | u128::from(is_object), depth + 1);
                        if is_object {
                            self.key()?;
                        }
                        continue;
                    }
                }
                b'"' => self.rest_of_string()?,
                b't' => self.word(b"rue")?,
                b'f' => self.word(b"alse")?,
                b'n' => self.word(b"ull")?,
                first => self.rest_of_number(first)?,
            }
            // Close the containers that end here, and go on to the next value in the innermost one that does not.
            loop {
                if depth == 0 {
                    return Ok(last_item);
                }
                self.skip_space();
                match (self.take()?, open & 1 == 1) {
                    (b',', true) => break self.key().map(drop)?,
                    (b',', false) => break,
                    (b'}', true) | (b']', false) => (open, depth) = (open >> 1, depth - 1),
                    _ => return Err(Flaw::Syntax),
                }
            }
        }
    }

    /// Skips a key and its colon, and returns where the key's text is.
    #[inline]
    fn key(&mut self) -> Scan<std::ops::Range<usize>> {
        self.expect(b'"')?;
        let start = self.at;
        self.rest_of_string()?;
        let end = self.at - 1;
        self.expect(b':').map(|()| start..end)
    }

    #[inline]
    fn rest_of_string(&mut self) -> Scan {
        loop {
            self.skip_plain_text();
            match self.take()? {
                b'"' => return Ok(()),
                b'\\' => match self.take()? {
                    b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => {}
                    b'u' => (0..4).try_for_each(|_| require(self.take()?.is_ascii_hexdigit()))?,
                    _ => return Err(Flaw::Syntax),
                },
                // The last few bytes of the input come this way.
                byte => require(byte >= b' ')?,
            }
        }
    }

    /// Moves to the next quote, backslash or control character, or to within 16 bytes of the end.
    #[inline]
    fn skip_plain_text(&mut self) {
        while let Some(chunk) = self.bytes[self.at..].first_chunk::<16>() {
            let chunk = u8x16::from_array(*chunk);
            let is = |byte| chunk.simd_eq(u8x16::splat(byte));
            let special = (is(b'"') | is(b'\\') | chunk.min(u8x16::splat(0x1f)).simd_eq(chunk)).to_bitmask();
            if special != 0 {
                self.at += special.trailing_zeros() as usize;
                return;
            }
            self.at += 16;
        }
    }

    fn rest_of_number(&mut self, first: u8) -> Scan {
        match if first == b'-' { self.take()? } else { first } {
            b'0' => {}
            b'1'..=b'9' => drop(self.digits()),
            _ => return Err(Flaw::Syntax),
        }
        if self.take_any(b".") {
            self.digits()?;
        }
        if self.take_any(b"eE") {
            self.take_any(b"+-");
            self.digits()?;
        }
        Ok(())
    }

    fn digits(&mut self) -> Scan {
        let count = self.bytes[self.at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        require(count > 0)
    }

    fn word(&mut self, rest: &[u8]) -> Scan {
        require(self.bytes[self.at..].starts_with(rest)).map(|()| self.at += rest.len())
    }

    #[inline]
    fn expect(&mut self, byte: u8) -> Scan {
        require(self.next_is(byte))
    }

    /// Skips space, and then `byte` if it is there.
    #[inline]
    fn next_is(&mut self, byte: u8) -> bool {
        self.skip_space();
        self.take_any(&[byte])
    }

    #[inline]
    fn skip_space(&mut self) {
        while let Some(b' ' | b'\t' | b'\n' | b'\r') = self.bytes.get(self.at) {
            self.at += 1;
        }
    }

    #[inline]
    fn take_any(&mut self, wanted: &[u8]) -> bool {
        let found = self.bytes.get(self.at).is_some_and(|byte| wanted.iter().any(|wanted| wanted == byte));
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn take(&mut self) -> Scan<u8> {
        let byte = *self.bytes.get(self.at).ok_or(Flaw::Syntax)?;
        self.at += 1;
        Ok(byte)
    }
}

#[inline]
fn require(condition: bool) -> Scan {
    if condition { Ok(()) } else { Err(Flaw::Syntax) }
}
