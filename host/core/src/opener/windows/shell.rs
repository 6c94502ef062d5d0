//! Hands a page to the program that Windows has for its scheme. No shell reads the URL, no
//! console is made, and the browser inherits none of this process's pipes.
//! <https://learn.microsoft.com/windows/win32/api/shellapi/nf-shellapi-shellexecuteexw>

use std::thread;

use windows::Win32::System::Com::{
    COINIT_APARTMENTTHREADED, COINIT_DISABLE_OLE1DDE, CoInitializeEx, CoUninitialize,
};
use windows::Win32::UI::Shell::{
    SEE_MASK_FLAG_NO_UI, SEE_MASK_NOASYNC, SHELLEXECUTEINFOW, ShellExecuteExW,
};
use windows::Win32::UI::WindowsAndMessaging::SW_SHOWNORMAL;
use windows::core::{HSTRING, PCWSTR};

use crate::facts::live::win32::handler;

/// The error says why no program took the page.
pub(crate) fn open(url: &str) -> Result<(), String> {
    // Windows would report success for its "open with" dialog, or for a batch file.
    let scheme = url.split(':').next().unwrap_or_default();
    if let Ok(None) = handler::of(scheme) {
        return Err(format!("Windows has no browser for {scheme}"));
    }
    let url = HSTRING::from(naming_no_variable(url));
    // The shell wants COM set up in a way that the caller's thread may not have.
    let thread = thread::Builder::new().name("hostkind-open".into()).spawn(move || {
        // SAFETY: the reserved pointer is null.
        let com =
            unsafe { CoInitializeEx(None, COINIT_APARTMENTTHREADED | COINIT_DISABLE_OLE1DDE) };
        let opened = execute(&url);
        if com.is_ok() {
            // SAFETY: it undoes the call above, and this thread holds no COM object.
            unsafe { CoUninitialize() };
        }
        opened
    });
    let opened = thread.is_ok_and(|thread| thread.join().unwrap_or(false));
    if opened { Ok(()) } else { Err("Windows started no program for it".into()) }
}

/// Wine's shell puts a variable's value in place of `%NAME%`, which would send it to the page.
fn naming_no_variable(url: &str) -> String {
    let mut parts = url.split('%').peekable();
    let mut safe = parts.next().unwrap_or_default().to_owned();
    while let Some(part) = parts.next() {
        let is_name = parts.peek().is_some() && std::env::var_os(part).is_some();
        safe.extend([if is_name { "%25" } else { "%" }, part]);
    }
    safe
}

fn execute(url: &HSTRING) -> bool {
    let mut request = SHELLEXECUTEINFOW {
        cbSize: size_of::<SHELLEXECUTEINFOW>() as u32,
        // Finish before this thread ends, and on failure show no dialog.
        fMask: SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
        lpFile: PCWSTR(url.as_ptr()),
        nShow: SW_SHOWNORMAL.0,
        ..Default::default()
    };
    // SAFETY: the request states its own size, and its one string ends with a NUL and outlives it.
    unsafe { ShellExecuteExW(&raw mut request) }.is_ok()
}
