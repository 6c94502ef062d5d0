//! What Windows would start for an `https` URL.
//! <https://learn.microsoft.com/windows/win32/api/shlwapi/ne-shlwapi-assocstr>

use std::path::Path;

use windows::Win32::Foundation::{
    ERROR_FILE_NOT_FOUND, ERROR_NO_ASSOCIATION, ERROR_PATH_NOT_FOUND,
};
use windows::Win32::System::Registry::{HKEY, HKEY_CLASSES_ROOT, KEY_READ, RegOpenKeyExW};
use windows::Win32::UI::Shell::{
    ASSOCF_INIT_IGNOREUNKNOWN, ASSOCF_IS_PROTOCOL, ASSOCF_NOTRUNCATE, ASSOCSTR, ASSOCSTR_APPID,
    ASSOCSTR_DELEGATEEXECUTE, ASSOCSTR_EXECUTABLE, AssocQueryStringW,
};
use windows::core::{HSTRING, Owned, PWSTR, Result};

use super::shells;
use crate::facts::paths;

/// The dialog that asks which application to use. Starting it succeeds, and shows no page.
const CHOOSER: &str = "OpenWith";

/// The name of the scheme's program, packaged application or COM class, if it has one that exists
/// and would take the URL as text.
pub(crate) fn of(scheme: &str) -> Result<Option<String>> {
    let scheme = HSTRING::from(scheme);
    choose(|part| query(&scheme, part), program_exists, class_exists)
}

fn choose(
    query: impl Fn(ASSOCSTR) -> Result<Option<String>>,
    program_exists: impl Fn(&str) -> bool,
    class_exists: impl Fn(&str) -> bool,
) -> Result<Option<String>> {
    let program = query(ASSOCSTR_EXECUTABLE);
    if let Ok(Some(path)) = &program {
        let name = super::without_exe(path.rsplit(['\\', '/']).next().unwrap_or(path));
        if name.eq_ignore_ascii_case(CHOOSER) || shells::is_named_by(path) {
            return Ok(None);
        } else if program_exists(path) {
            return Ok(Some(name.into()));
        }
    }
    // Only a packaged application's id has a `!`. Any other may be left from a removed program.
    let package = || query(ASSOCSTR_APPID).ok()?.filter(|id| id.contains('!'));
    let class = || query(ASSOCSTR_DELEGATEEXECUTE).ok()?.filter(|id| class_exists(id));
    match package().or_else(class) {
        None => program.map(|_| None),
        found => Ok(found),
    }
}

/// A share may not answer, and a package's folder may not be ours to read. Both get the benefit.
fn program_exists(path: &str) -> bool {
    !paths::is_local(path) || Path::new(path).try_exists().unwrap_or(true)
}

fn class_exists(id: &str) -> bool {
    let (name, mut key) = (HSTRING::from(format!(r"CLSID\{id}")), Owned::<HKEY>::default());
    // SAFETY: the name ends with a NUL, and the new handle goes to an owner that has none.
    unsafe { RegOpenKeyExW(HKEY_CLASSES_ROOT, &name, None, KEY_READ, &raw mut *key) }.is_ok()
}

/// One part of the user's choice for a scheme, for the verb that opening it would use.
fn query(scheme: &HSTRING, part: ASSOCSTR) -> Result<Option<String>> {
    let flags = ASSOCF_IS_PROTOCOL | ASSOCF_INIT_IGNOREUNKNOWN | ASSOCF_NOTRUNCATE;
    let mut text = [0; 2048];
    let (mut length, buffer) = (text.len() as u32, PWSTR(text.as_mut_ptr()));
    // SAFETY: the scheme ends with a NUL, and the buffer has the length given.
    let status =
        unsafe { AssocQueryStringW(flags, part, scheme, None, Some(buffer), &raw mut length) };
    let absences = [ERROR_NO_ASSOCIATION, ERROR_FILE_NOT_FOUND, ERROR_PATH_NOT_FOUND];
    if absences.iter().any(|it| it.to_hresult() == status) {
        return Ok(None);
    }
    status.map(|| Some(super::text(&text)).filter(|it| !it.is_empty()))
}

#[cfg(test)]
mod tests {
    use windows::Win32::Foundation::E_ACCESSDENIED;

    use super::*;

    /// Whatever has `gone` in its name does not exist.
    fn chosen(parts: &[(ASSOCSTR, &str)]) -> Option<String> {
        let query = |part| Ok(parts.iter().find(|it| it.0 == part).map(|it| it.1.to_owned()));
        let exists = |name: &str| !name.contains("gone");
        choose(query, exists, exists).unwrap()
    }

    #[test]
    fn a_handler_needs_no_program_of_its_own() {
        let package = "Maker.Browser_0!App";
        assert_eq!(chosen(&[(ASSOCSTR_APPID, package)]).as_deref(), Some(package));
        let delegated = [(ASSOCSTR_EXECUTABLE, r"C:\gone.exe"), (ASSOCSTR_DELEGATEEXECUTE, "{1}")];
        assert_eq!(chosen(&delegated).as_deref(), Some("{1}"));
    }

    #[test]
    fn what_a_removed_browser_left_is_no_handler() {
        let left = [
            (ASSOCSTR_EXECUTABLE, r"C:\gone.exe"),
            (ASSOCSTR_APPID, "Browser"),
            (ASSOCSTR_DELEGATEEXECUTE, "{gone}"),
        ];
        assert_eq!(chosen(&left), None);
    }

    #[test]
    fn the_chooser_is_no_handler_though_it_has_a_class() {
        let chooser = r"C:\Windows\system32\OPENWITH.exe";
        assert_eq!(
            chosen(&[(ASSOCSTR_EXECUTABLE, chooser), (ASSOCSTR_DELEGATEEXECUTE, "{1}")]),
            None
        );
    }

    #[test]
    fn a_refusal_is_not_an_absence() {
        assert!(choose(|_| Err(E_ACCESSDENIED.into()), |_| true, |_| true).is_err());
    }

    #[test]
    fn classes_are_looked_up_in_the_registry() {
        let shell_link = "{00021401-0000-0000-C000-000000000046}";
        assert!(class_exists(shell_link));
        assert!(!class_exists(&shell_link.replace("C000", "C001")));
    }
}
