//! The answer to `KERN_PROCARGS2`: a count of arguments, the program's path, padding, the
//! arguments, and then the variables, unless the program is a restricted one. See
//! `sysctl_procargsx` in
//! <https://github.com/apple-oss-distributions/xnu/blob/e3723e1f1/bsd/kern/kern_sysctl.c>.

/// The strings after the arguments, each ended by a NUL. The last few are the kernel's notes to
/// the loader, whose names no rule asks for.
pub(crate) fn variables(answer: &[u8]) -> Option<&[u8]> {
    let (count, strings) = answer.split_first_chunk()?;
    let count = usize::try_from(i32::from_ne_bytes(*count)).ok()?;
    let padded = after_string(strings)?;
    let arguments = padded.get(padded.iter().position(|&byte| byte != 0)?..)?;
    (0..count).try_fold(arguments, |rest, _| after_string(rest))
}

fn after_string(bytes: &[u8]) -> Option<&[u8]> {
    bytes.splitn(2, |&byte| byte == 0).nth(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(count: i32, strings: &str) -> Option<String> {
        let answer = [&count.to_ne_bytes(), strings.as_bytes()].concat();
        variables(&answer).map(|it| String::from_utf8_lossy(it).into())
    }

    #[test]
    fn an_argument_is_never_taken_for_a_variable() {
        let strings = "/usr/bin/env\0\0\0\0env\0\0CI=1\0TERM=xterm\0";
        assert_eq!(read(3, strings).as_deref(), Some("TERM=xterm\0"));
    }

    #[test]
    fn a_title_written_over_the_arguments_leaves_the_variables() {
        assert_eq!(read(2, "/node\0\0\0npm\0\0\0\0A=1\0").as_deref(), Some("\0\0A=1\0"));
    }

    #[test]
    fn a_restricted_program_has_none() {
        assert_eq!(read(1, "/bin/zsh\0\0\0\0\0\0\0\0-zsh\0").as_deref(), Some(""));
    }

    #[test]
    fn a_wrong_count_or_a_cut_answer_gives_nothing() {
        for (count, strings) in [(-1, "/a\0a\0"), (i32::MAX, "/a\0a\0A=1\0"), (1, "/a"), (1, "")] {
            assert_eq!(read(count, strings), None, "{count} {strings:?}");
        }
        assert_eq!(variables(&[1]), None);
    }
}
