//! Tells an application's programs by their paths.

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
