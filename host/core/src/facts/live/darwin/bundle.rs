//! What a program's path says about it.

/// A program's name. Some installers name the file after its version, as in `claude/versions/2.1.3`,
/// and macOS names a process after its file and not after the link that started it.
pub(crate) fn program_name(path: &str) -> &str {
    let is_a_version =
        |part: &str| part.starts_with(|first: char| first.is_ascii_digit()) && part.contains('.');
    let mut parts = path.rsplit('/');
    let file = parts.next().unwrap_or(path);
    if is_a_version(file) {
        parts.find(|&folder| folder != "versions").unwrap_or(file)
    } else {
        file
    }
}

/// The outermost bundle counts, since Python's framework holds a `Python.app` that runs every
/// script. Nor are the command-line tools in Xcode's `Developer` folder part of an application.
pub(crate) fn is_in_application(path: &str) -> bool {
    let is_bundle = |part: &str| part.ends_with(".app") || part.ends_with(".framework");
    let mut parts = path.split('/').skip_while(|part| !is_bundle(part));
    parts.next().is_some_and(|bundle| bundle.ends_with(".app"))
        && parts.next() == Some("Contents")
        && parts.next().is_some_and(|folder| folder != "Developer")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_named_after_its_version_takes_its_folders_name() {
        assert_eq!(program_name("/Users/dev/.local/share/claude/versions/2.1.3"), "claude");
        assert_eq!(["/opt/python3.13", "/opt/7zz"].map(program_name), ["python3.13", "7zz"]);
    }

    #[test]
    fn an_application_includes_its_helpers() {
        for path in [
            "/System/Applications/Utilities/Terminal.app/Contents/MacOS/Terminal",
            "/Applications/An Editor.app/Contents/Frameworks/Helper.app/Contents/MacOS/Helper",
            "/Users/dev/A.app/Contents/Frameworks/A.framework/Helpers/helper",
        ] {
            assert!(is_in_application(path), "{path}");
        }
    }

    #[test]
    fn an_interpreter_or_a_developers_tool_is_none() {
        for path in [
            "/opt/Python.framework/Versions/3.13/Resources/Python.app/Contents/MacOS/Python",
            "/Applications/Xcode.app/Contents/Developer/usr/bin/make",
            "/Users/dev/example.app/bin/server",
            "/usr/bin/tool.app",
        ] {
            assert!(!is_in_application(path), "{path}");
        }
    }
}
