//! Finds the Task Scheduler, which is one `svchost` among many.
//! <https://learn.microsoft.com/windows/win32/api/winsvc/nf-winsvc-queryservicestatusex>

use std::slice;

use windows::Win32::System::Services::{
    OpenSCManagerW, OpenServiceW, QueryServiceStatusEx, SC_MANAGER_CONNECT, SC_STATUS_PROCESS_INFO,
    SERVICE_QUERY_STATUS, SERVICE_RUNNING, SERVICE_STATUS_PROCESS,
};
use windows::core::{HSTRING, Owned};

const SERVICE: &str = "Schedule";

/// The id of the process that hosts it, while it runs.
pub(super) fn host() -> Option<usize> {
    // SAFETY: null names mean this machine. The handle is new, so nothing else closes it.
    let manager = unsafe { Owned::new(OpenSCManagerW(None, None, SC_MANAGER_CONNECT).ok()?) };
    let name = HSTRING::from(SERVICE);
    // SAFETY: the manager is open, and this handle is new too.
    let service = unsafe { Owned::new(OpenServiceW(*manager, &name, SERVICE_QUERY_STATUS).ok()?) };
    let (mut status, mut needed) = (SERVICE_STATUS_PROCESS::default(), 0);
    // SAFETY: the slice is the status itself, which holds only numbers and has no padding.
    let bytes = unsafe {
        slice::from_raw_parts_mut((&raw mut status).cast(), size_of::<SERVICE_STATUS_PROCESS>())
    };
    // SAFETY: the service is open, and it writes no more than the slice's length.
    unsafe { QueryServiceStatusEx(*service, SC_STATUS_PROCESS_INFO, Some(bytes), &raw mut needed) }
        .ok()?;
    (status.dwCurrentState == SERVICE_RUNNING).then_some(status.dwProcessId as usize)
}
