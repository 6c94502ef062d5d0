//! Asks the sandbox what it would allow. Apple does not document `sandbox_check`, so it is looked
//! up and not linked. Its form is from WebKit's `Source/WTF/wtf/spi/darwin/SandboxSPI.h`.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{self, NonNull};

use hostkind_model::values::Truth;
use libc::pid_t;

type Check = unsafe extern "C" fn(pid_t, operation: *const c_char, filter: c_int, ...) -> c_int;

const REFUSED: c_int = 1;

/// Launch Services opens nothing for a process whose profile lacks `(allow lsopen)`.
pub(super) fn opens() -> Option<Truth> {
    Some(match check(Some(c"lsopen"))? {
        0 => Truth::Yes,
        REFUSED => Truth::No,
        _ => Truth::Unknown,
    })
}

pub(super) fn holds_this_process() -> bool {
    check(None) == Some(REFUSED)
}

/// `None` if this macOS has no such function.
fn check(operation: Option<&CStr>) -> Option<c_int> {
    let check = symbol(c"sandbox_check")?;
    // SAFETY: this is the function's type.
    let check = unsafe { std::mem::transmute::<*mut c_void, Check>(check.as_ptr()) };
    // Without this flag, a refusal is logged as a violation.
    // SAFETY: the symbol is a constant of a C enum.
    let quietly = symbol(c"SANDBOX_CHECK_NO_REPORT").map_or(0, |it| unsafe { it.cast().read() });
    let (operation, flags) = operation.map_or((ptr::null(), 0), |it| (it.as_ptr(), quietly));
    // SAFETY: the name is null or ends with a NUL, and with no filter there is no further argument.
    Some(unsafe { check(std::process::id().cast_signed(), operation, flags) })
}

fn symbol(name: &CStr) -> Option<NonNull<c_void>> {
    // SAFETY: the name ends with a NUL.
    NonNull::new(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) })
}
