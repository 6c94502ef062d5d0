//! A small hash table of names. A detection makes hundreds of look-ups, nearly all of
//! constants, so it hashes a few bytes and compares addresses first.

use std::borrow::Cow;

const BUCKETS: usize = 256;

pub struct Table<'a, T> {
    /// For each bucket, one more than the index of its newest entry, or 0.
    newest: [u32; BUCKETS],
    /// Each with the like link to the entry before it in its bucket.
    entries: Vec<(Cow<'a, str>, T, u32)>,
}

impl<'a, T> Table<'a, T> {
    pub fn new() -> Self {
        Self { newest: [0; BUCKETS], entries: Vec::new() }
    }

    #[inline(always)]
    pub fn get(&self, name: &str) -> Option<&T> {
        let mut link = self.newest[bucket(name)];
        while let Some((known, value, earlier)) = self.entries.get(link.wrapping_sub(1) as usize) {
            // Rules share their constants, so most equal names are the same memory.
            if std::ptr::eq(&**known, name) || known == name {
                return Some(value);
            }
            link = *earlier;
        }
        None
    }

    pub fn insert(&mut self, name: Cow<'a, str>, value: T) {
        let newest = &mut self.newest[bucket(&name)];
        self.entries.push((name, value, *newest));
        *newest = self.entries.len() as u32;
    }
}

/// Paths share their beginnings, so this takes the length and the end.
#[inline(always)]
fn bucket(name: &str) -> usize {
    let end = name.as_bytes().last_chunk().map_or(0, |end| u32::from_le_bytes(*end));
    (end.wrapping_add(name.len() as u32).wrapping_mul(0x9e37_79b1) >> 24) as usize
}
