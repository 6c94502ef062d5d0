//! The names of all variables in the tables, listed at compile time so that a detection can
//! ask for them in one call.

use super::CATEGORIES;
use super::test::Test;

pub static VARIABLES: [&str; FOUND.count] = *FOUND.names.first_chunk().expect("the count fits");

struct Names {
    names: [&'static str; 1024],
    count: usize,
}

const FOUND: Names = {
    let mut found = Names { names: [""; _], count: 0 };
    let mut category = 0;
    while category < CATEGORIES.len() {
        let mut rows = CATEGORIES[category].rows;
        while let [(_, test), rest @ ..] = rows {
            found.add_from(test);
            rows = rest;
        }
        category += 1;
    }
    found
};

impl Names {
    const fn add_from(&mut self, test: &Test) {
        if let Test::Set(name) | Test::Flag(name) | Test::Env(name, _) = *test {
            self.add(name);
        }
        let mut parts = test.parts();
        while let [part, rest @ ..] = parts {
            self.add_from(part);
            parts = rest;
        }
    }

    const fn add(&mut self, name: &'static str) {
        let mut index = 0;
        while index < self.count {
            if equal(self.names[index].as_bytes(), name.as_bytes()) {
                return;
            }
            index += 1;
        }
        self.names[index] = name;
        self.count += 1;
    }
}

const fn equal(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([], []) => true,
        ([x, a @ ..], [y, b @ ..]) => *x == *y && equal(a, b),
        _ => false,
    }
}
