//! Where this process's windows go: its window station, its desktop and its console.

use windows::Win32::Foundation::HANDLE;
use windows::Win32::System::Console::GetConsoleWindow;
use windows::Win32::System::StationsAndDesktops::{
    GetProcessWindowStation, GetThreadDesktop, GetUserObjectInformationW, UOI_FLAGS, UOI_NAME,
    USEROBJECTFLAGS,
};
use windows::Win32::System::Threading::GetCurrentThreadId;
use windows::Win32::UI::WindowsAndMessaging::{GetClassNameW, IsWindowVisible, WSF_VISIBLE};

use super::session;

/// Nobody sees session 0, where services run, even if its window station calls itself visible.
/// <https://learn.microsoft.com/windows/win32/services/interactive-services>
pub(super) fn is_graphical() -> Option<bool> {
    if session::id()? == 0 { Some(false) } else { station_is_visible() }
}

/// A sandbox may make a desktop of its own in the visible window station, and never show it.
/// <https://learn.microsoft.com/windows/win32/winstation/desktops>
pub(super) fn is_on_default_desktop() -> Option<bool> {
    // SAFETY: neither takes a pointer. The handle is the thread's own, and is not closed here.
    let desktop = HANDLE(unsafe { GetThreadDesktop(GetCurrentThreadId()) }.ok()?.0);
    let mut name = [0u16; 260];
    let (size, buffer) = (size_of_val(&name) as u32, name.as_mut_ptr().cast());
    // SAFETY: the buffer has the size given.
    unsafe { GetUserObjectInformationW(desktop, UOI_NAME, Some(buffer), size, None) }.ok()?;
    Some(super::text(&name).eq_ignore_ascii_case("Default"))
}

/// A scheduled task has a console too, so having one is not enough.
/// <https://learn.microsoft.com/windows/console/getconsolewindow>
pub(super) fn has_seen_console() -> Option<bool> {
    // SAFETY: it takes no argument.
    let window = unsafe { GetConsoleWindow() };
    if window.is_invalid() {
        return Some(false);
    }
    let mut class = [0; 32];
    // SAFETY: it writes no more than the slice's length, and fails if the window has gone.
    unsafe { GetClassNameW(window, &mut class) };
    // Windows Terminal, editors and SSH servers draw the console themselves, in any session.
    if super::text(&class) == "PseudoConsoleWindow" {
        return Some(true);
    }
    if !is_graphical()? {
        return Some(false);
    }
    // A script may have hidden the window, but so may an older terminal that shows a copy of it.
    // SAFETY: it gives false if the window has gone.
    unsafe { IsWindowVisible(window) }.as_bool().then_some(true)
}

/// <https://learn.microsoft.com/windows/win32/api/winuser/ns-winuser-userobjectflags>
fn station_is_visible() -> Option<bool> {
    // SAFETY: it takes no argument. The handle is the process's own, and is not closed here.
    let station = HANDLE(unsafe { GetProcessWindowStation() }.ok()?.0);
    let mut flags = USEROBJECTFLAGS::default();
    let (size, buffer) = (size_of_val(&flags) as u32, (&raw mut flags).cast());
    // SAFETY: the buffer has the size given, and the type that `UOI_FLAGS` asks for.
    unsafe { GetUserObjectInformationW(station, UOI_FLAGS, Some(buffer), size, None) }.ok()?;
    Some(flags.dwFlags & WSF_VISIBLE.cast_unsigned() != 0)
}
