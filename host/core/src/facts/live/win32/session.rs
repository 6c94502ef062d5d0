//! The session that this process is in: whose it is, and whether and how they are connected.

use std::slice;

use windows::Win32::System::RemoteDesktop::{
    ProcessIdToSessionId, WTS_CONNECTSTATE_CLASS, WTS_CURRENT_SESSION, WTS_INFO_CLASS, WTSActive,
    WTSConnectState, WTSDisconnected, WTSDomainName, WTSFreeMemory, WTSGetActiveConsoleSessionId,
    WTSQuerySessionInformationW, WTSUserName,
};
use windows::Win32::UI::WindowsAndMessaging::{GetSystemMetrics, SM_REMOTESESSION};
use windows::core::PWSTR;

use super::account::Account;
use super::station;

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

/// `runas`, or an administrator's password at a prompt, puts one user in another's session. It is
/// `None` if nobody is logged on, as in the services' session.
pub(super) fn is_this_users() -> Option<bool> {
    let own = Account::of_process(std::process::id())?;
    // Only the system may have the session's token, but the shell runs as the session's user.
    let owner =
        station::shell_process().and_then(Account::of_process).or_else(logged_on_account)?;
    Some(owner == own)
}

fn logged_on_account() -> Option<Account> {
    let text = |class| query(class).map(|bytes| super::text_of_bytes(&bytes));
    let user = text(WTSUserName).filter(|user| !user.is_empty())?;
    Account::named(&format!(r"{}\{user}", text(WTSDomainName)?))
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
