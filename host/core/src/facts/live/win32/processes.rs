//! The table of processes. Unlike Tool Help's copy of it, it says when each one started, even one
//! that this user may not open.

use std::collections::HashMap;
use std::mem::offset_of;

use windows::Wdk::System::SystemInformation::{NtQuerySystemInformation, SystemProcessInformation};
use windows::Win32::Foundation::{STATUS_INFO_LENGTH_MISMATCH, UNICODE_STRING};

use crate::base::limits;

/// Room for about a million threads, each of which has a record too.
const MOST_BYTES: usize = 128 << 20;

pub(super) struct Process {
    pub(super) parent: usize,
    pub(super) file: String,
    pub(super) started: i64,
}

/// The start of `SYSTEM_PROCESS_INFORMATION`. Microsoft's header calls `started` and `parent`
/// reserved; mingw-w64's winternl.h names them.
#[repr(C)]
struct Record {
    next: u32,
    _counters: [u32; 7],
    started: i64,
    _times: [i64; 2],
    file: UNICODE_STRING,
    _priority: i32,
    id: usize,
    parent: usize,
}

const _: () = assert!(offset_of!(Record, started) == 32 && offset_of!(Record, file) == 56);

/// By their ids.
pub(super) fn all() -> Option<HashMap<usize, Process>> {
    let table = fetch()?;
    let (mut processes, mut rest) = (HashMap::new(), &table[..]);
    while processes.len() < limits::PROCESSES {
        let bytes = rest.get(..size_of::<Record>())?;
        // SAFETY: there are enough bytes, and any bytes are a valid record.
        let record = unsafe { bytes.as_ptr().cast::<Record>().read_unaligned() };
        let Record { parent, started, .. } = record;
        let file = text_in(&table, record.file).unwrap_or_default();
        processes.insert(record.id, Process { parent, file, started });
        match record.next {
            0 => break,
            next => rest = rest.get(next as usize..)?,
        }
    }
    Some(processes)
}

/// Names lie in the table itself, so no pointer need be followed.
fn text_in(table: &[u8], text: UNICODE_STRING) -> Option<String> {
    let start = text.Buffer.0.addr().checked_sub(table.as_ptr().addr())?;
    Some(super::text_of_bytes(table.get(start..)?.get(..text.Length.into())?))
}

fn fetch() -> Option<Vec<u8>> {
    let mut size = 1 << 19;
    while size <= MOST_BYTES {
        // Windows' allocator aligns every block well enough for the records.
        let (mut table, mut needed) = (vec![0u8; size], 0);
        let (class, buffer) = (SystemProcessInformation, table.as_mut_ptr().cast());
        // SAFETY: the buffer has the size given, and the last pointer is to a live `u32`.
        let status =
            unsafe { NtQuerySystemInformation(class, buffer, size as u32, &raw mut needed) };
        if status != STATUS_INFO_LENGTH_MISMATCH {
            return status.is_ok().then_some(table);
        }
        // More processes may start before the next try.
        size = size.max(needed as usize).saturating_mul(2);
    }
    None
}
