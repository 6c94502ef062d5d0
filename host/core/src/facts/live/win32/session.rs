//! The session that this process is in: whose it is, and whether and how they are connected.

use std::slice;

use windows::Win32::Security::Authentication::Identity::{GetUserNameExW, NameSamCompatible};
use windows::Win32::System::RemoteDesktop::{
    ProcessIdToSessionId, USERNAME_LENGTH, WTS_CONNECTSTATE_CLASS, WTS_CURRENT_SESSION,
    WTS_INFO_CLASS, WTSActive, WTSConnectState, WTSDisconnected, WTSDomainName, WTSFreeMemory,
    WTSGetActiveConsoleSessionId, WTSQuerySessionInformationW, WTSUserName,
};
use windows::Win32::UI::WindowsAndMessaging::{GetSystemMetrics, SM_REMOTESESSION};
use windows::core::PWSTR;

pub(super) fn id() -> Option<u32> {
    let mut id = 0;
    // SAFETY: the pointer is to a live `u32`.
    unsafe { ProcessIdToSessionId(std::process::id(), &raw mut id) }.ok().map(|()| id)
}

/// Remote Desktop. It knows nothing of SSH or VNC.
/// <https://learn.microsoft.com/windows/win32/termserv/detecting-the-terminal-services-environment>
pub(super) fn is_remote() -> bool {
    // SAFETY: it takes no pointer.
    unsafe { GetSystemMetrics(SM_REMOTESESSION) != 0 }
}

/// A session lives on after its user closes Remote Desktop, or another user takes the console.
/// <https://learn.microsoft.com/windows/win32/api/wtsapi32/ne-wtsapi32-wts_connectstate_class>
pub(super) fn is_active() -> Option<bool> {
    let Some(state) = query(WTSConnectState) else {
        // Without Remote Desktop Services the query may fail, and then only the console is used.
        // SAFETY: it takes no argument.
        return (id()? == unsafe { WTSGetActiveConsoleSessionId() }).then_some(true);
    };
    let state = WTS_CONNECTSTATE_CLASS(i32::from_ne_bytes(*state.first_chunk()?));
    [WTSActive, WTSDisconnected].contains(&state).then_some(state == WTSActive)
}

/// `runas`, or an administrator's password at a prompt, puts one user in another's session.
/// Names are compared because only the system may have the session's token, and turning a name
/// into an id may wait for a domain controller.
pub(super) fn is_this_users() -> Option<bool> {
    let text = |class| query(class).map(|bytes| super::text_of_bytes(&bytes));
    is_one_account(&own_account()?, &text(WTSDomainName)?, &text(WTSUserName)?)
}

/// `None` if nobody is logged on, as in the services' session.
fn is_one_account(own: &str, domain: &str, user: &str) -> Option<bool> {
    // A session has room for only so much of a name.
    let start = |name: &str| -> String {
        name.chars().take(USERNAME_LENGTH as usize).flat_map(char::to_uppercase).collect()
    };
    let (own_domain, own_user) = own.split_once('\\').filter(|_| !user.is_empty())?;
    Some(start(own_domain) == start(domain) && start(own_user) == start(user))
}

/// As `DOMAIN\user`.
/// <https://learn.microsoft.com/windows/win32/api/secext/nf-secext-getusernameexw>
fn own_account() -> Option<String> {
    let mut name = [0; 1024];
    let (mut length, buffer) = (name.len() as u32, PWSTR(name.as_mut_ptr()));
    // SAFETY: the buffer has the length given.
    unsafe { GetUserNameExW(NameSamCompatible, Some(buffer), &raw mut length) }
        .then(|| super::text(&name))
}

/// <https://learn.microsoft.com/windows/win32/api/wtsapi32/nf-wtsapi32-wtsquerysessioninformationw>
fn query(class: WTS_INFO_CLASS) -> Option<Vec<u8>> {
    let (mut buffer, mut size) = (PWSTR::null(), 0);
    // SAFETY: both pointers are to live values of their types.
    unsafe {
        WTSQuerySessionInformationW(
            None,
            WTS_CURRENT_SESSION,
            class,
            &raw mut buffer,
            &raw mut size,
        )
    }
    .ok()
    .filter(|()| !buffer.is_null())?;
    // SAFETY: the call gave a buffer of this many bytes.
    let bytes = unsafe { slice::from_raw_parts(buffer.0.cast::<u8>(), size as usize) }.to_vec();
    // SAFETY: the buffer is ours to free, and is not used again.
    unsafe { WTSFreeMemory(buffer.0.cast()) };
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_account_is_its_domain_and_its_name_in_any_letter_case() {
        for (own, domain, user, expected) in [
            (r"PC\Émile", "pc", "éMILE", Some(true)),
            (r"AzureAD\MaximilianaFeatherstone", "AzureAD", "MaximilianaFeatherst", Some(true)),
            (r"PC\admin", "PC", "dev", Some(false)),
            (r"PC\dev", "OFFICE", "dev", Some(false)),
            (r"NT AUTHORITY\SYSTEM", "", "", None),
        ] {
            assert_eq!(is_one_account(own, domain, user), expected, "{own}");
        }
    }
}
