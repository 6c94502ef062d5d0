//! A value with the reason for it.

use hostkind_model::values::Truth;

/// The reason is a plain sentence for the user. It is never built from the machine's own text, so
/// it is safe to post.
#[derive(Clone, Copy, Debug)]
pub struct Known<T> {
    pub value: T,
    pub why: &'static str,
}

impl<T> Known<T> {
    pub const fn new(value: T, why: &'static str) -> Self {
        Self { value, why }
    }

    /// Another value, for the same reason.
    pub fn gives<U>(&self, value: U) -> Known<U> {
        Known::new(value, self.why)
    }
}

impl Known<Truth> {
    /// Nothing stands in the way. It has no reason, so [`and`](Self::and) takes the other's.
    pub const NO_OBSTACLE: Self = Self::new(Truth::Yes, "");

    pub const fn yes(why: &'static str) -> Self {
        Self::new(Truth::Yes, why)
    }

    pub const fn no(why: &'static str) -> Self {
        Self::new(Truth::No, why)
    }

    pub const fn unknown(why: &'static str) -> Self {
        Self::new(Truth::Unknown, why)
    }

    /// Both must hold, so the result is the lower of the two in the order no, unknown, yes. A tie
    /// keeps the first reason, and a no asks no further.
    pub fn and(self, other: impl FnOnce() -> Self) -> Self {
        if self.value == Truth::No {
            return self;
        }
        let other = other();
        if other.value < self.value || self.why.is_empty() { other } else { self }
    }
}
