//! Where this process's windows go: its window station, its desktop and its console.

use std::collections::HashSet;

use windows::Win32::Foundation::{HANDLE, HWND, LPARAM};
use windows::Win32::System::Console::GetConsoleWindow;
use windows::Win32::System::StationsAndDesktops::{
    GetProcessWindowStation, GetThreadDesktop, GetUserObjectInformationW, UOI_FLAGS, UOI_NAME,
    USEROBJECTFLAGS,
};
use windows::Win32::System::Threading::GetCurrentThreadId;
use windows::Win32::UI::WindowsAndMessaging::{
    EnumWindows, GetClassNameW, GetShellWindow, GetWindowThreadProcessId, IsWindowVisible,
    WSF_VISIBLE,
};
use windows::core::BOOL;

use super::session;

const CONSOLE: &str = "ConsoleWindowClass";
const PSEUDOCONSOLE: &str = "PseudoConsoleWindow";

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
    // Windows Terminal, editors and SSH servers draw the console themselves, in any session.
    if class_of(window) == PSEUDOCONSOLE {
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

fn class_of(window: HWND) -> String {
    let mut class = [0; 32];
    // SAFETY: it writes no more than the slice's length, and fails if the window has gone.
    unsafe { GetClassNameW(window, &mut class) };
    super::text(&class)
}

fn process_of(window: HWND) -> Option<u32> {
    let mut process = 0;
    // SAFETY: the pointer is to a live `u32`, and the call fails if there is no such window.
    (unsafe { GetWindowThreadProcessId(window, Some(&raw mut process)) } != 0).then_some(process)
}

/// The process that shows the desktop, if there is one.
/// <https://learn.microsoft.com/windows/win32/api/winuser/nf-winuser-getshellwindow>
pub(super) fn shell_process() -> Option<u32> {
    // SAFETY: it takes no argument.
    process_of(unsafe { GetShellWindow() })
}

/// The processes that show a window on this desktop. A console does not count, since a scheduled
/// task gets one too. <https://learn.microsoft.com/windows/win32/api/winuser/nf-winuser-enumwindows>
pub(super) fn processes_with_windows() -> HashSet<u32> {
    unsafe extern "system" fn add(window: HWND, processes: LPARAM) -> BOOL {
        // SAFETY: it gives false if the window has gone.
        let is_visible = unsafe { IsWindowVisible(window) }.as_bool();
        if is_visible && ![CONSOLE, PSEUDOCONSOLE].contains(&&*class_of(window)) {
            // SAFETY: the argument is the set below, which nothing else uses during the call.
            unsafe { &mut *(processes.0 as *mut HashSet<u32>) }.extend(process_of(window));
        }
        true.into()
    }
    let mut processes = HashSet::new();
    // A failure leaves the set empty, which is no evidence of a person.
    // SAFETY: the callback runs only during this call, while the set is alive.
    let _ = unsafe { EnumWindows(Some(add), LPARAM((&raw mut processes) as isize)) };
    processes
}
