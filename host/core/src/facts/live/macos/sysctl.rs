//! The kernel's values by name; see sysctl(3).

use std::ffi::{CStr, c_int};
use std::ptr;

use crate::base::limits;

pub(super) fn number(name: &CStr) -> Option<c_int> {
    Some(c_int::from_ne_bytes(read(name, &mut [0; size_of::<c_int>()])?.try_into().ok()?))
}

pub(super) fn text(name: &CStr) -> Option<String> {
    Some(CStr::from_bytes_until_nul(read(name, &mut [0; 256])?).ok()?.to_string_lossy().into())
}

fn read<'a>(name: &CStr, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let (mut length, start) = (buffer.len(), buffer.as_mut_ptr().cast());
    // SAFETY: the name ends with a NUL, the buffer has the length given, and nothing is set.
    let status =
        unsafe { libc::sysctlbyname(name.as_ptr(), start, &raw mut length, ptr::null_mut(), 0) };
    buffer.get(..length).filter(|_| status == 0)
}

/// A process's arguments and variables, which only its own user and root may read.
pub(super) fn arguments(process: c_int) -> Option<Vec<u8>> {
    let room = usize::try_from(number(c"kern.argmax")?).ok()?.min(limits::ENVIRONMENT_BYTES);
    let (mut buffer, mut length) = (vec![0; room], room);
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, process];
    let (parts, start) = (name.len() as u32, buffer.as_mut_ptr().cast());
    // SAFETY: the name and the buffer have the lengths given, and nothing is set.
    let status = unsafe {
        libc::sysctl(name.as_mut_ptr(), parts, start, &raw mut length, ptr::null_mut(), 0)
    };
    buffer.truncate(length);
    // A full buffer holds the end of the answer, and not its start.
    (status == 0 && length < room).then_some(buffer)
}
