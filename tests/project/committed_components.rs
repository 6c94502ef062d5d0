//! The committed components. `.ci/run` checks that they are those that the sources give.

use std::fs;

use crate::support::*;

#[test]
fn the_program_writes_them_out_unchanged() {
    for (part, path) in [
        ("detector", "host/components/detector.wasm"),
        ("command", "host/components/command.wasm"),
        ("wit", "wit/hostkind.wit"),
        ("plugin-wit", "wit/plugin/plugin.wit"),
    ] {
        assert!(
            hostkind(&["component", part]).output().unwrap().stdout
                == fs::read(repository(path)).unwrap(),
            "{part}"
        );
    }
}
