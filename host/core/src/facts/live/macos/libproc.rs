//! The kernel's calls about processes. What each may tell of another user's is in
//! <https://github.com/apple-oss-distributions/xnu/blob/e3723e1f1/bsd/kern/proc_info.c>.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use libc::{proc_bsdinfo, proc_bsdshortinfo, proc_fdinfo};

use crate::base::limits;
use crate::facts::live::darwin::descriptor::{Descriptor, FILE_BYTES, SOCKET_BYTES};
use crate::facts::live::darwin::{Kernel, Process, bundle};

const FILE_FLAVOR: c_int = 2;
const SOCKET_FLAVOR: c_int = 3;
const NO_DEVICE: u32 = u32::MAX;

pub(super) struct Libproc;

impl Kernel for Libproc {
    fn find(&self, id: u32) -> Option<Process> {
        let id = id.try_into().ok()?;
        // SAFETY: each flavor is asked with its own record, and both hold only numbers.
        let (short, long) = unsafe {
            let short = record::<proc_bsdshortinfo>(id, libc::PROC_PIDT_SHORTBSDINFO)?;
            (short, record::<proc_bsdinfo>(id, libc::PROC_PIDTBSDINFO))
        };
        let (path, seated) = (path(id), long.filter(|it| it.e_tdev != NO_DEVICE));
        // The kernel's own name for it is cut short, but outlasts a program that was replaced.
        let name = match path.as_ref().and_then(|it| it.rsplit_once('/')) {
            Some((_, name)) => name.to_owned(),
            None => text(&short.pbsi_comm.map(|unit| unit.cast_unsigned())),
        };
        Some(Process {
            id: short.pbsi_pid,
            parent: short.pbsi_ppid,
            name,
            user: short.pbsi_uid,
            is_in_application: path.is_some_and(|it| bundle::is_in_application(&it)),
            terminal: seated.map(|it| it.e_tdev),
            is_in_foreground: seated.is_some_and(|it| it.pbi_pgid == it.e_tpgid),
            started: long.map(|it| (it.pbi_start_tvsec, it.pbi_start_tvusec)).unwrap_or_default(),
        })
    }

    fn all(&self) -> Vec<Process> {
        let mut ids = vec![0u32; limits::PROCESSES];
        // SAFETY: the buffer has the size given.
        let count =
            unsafe { libc::proc_listallpids(ids.as_mut_ptr().cast(), size_of_val(&*ids) as c_int) };
        ids.truncate(count.try_into().unwrap_or(0));
        ids.into_iter().filter_map(|id| self.find(id)).collect()
    }

    fn descriptors(&self, process: &Process) -> Option<Vec<(i32, Descriptor)>> {
        held(process, &[libc::PROX_FDTYPE_SOCKET, libc::PROX_FDTYPE_VNODE])
    }

    fn sockets(&self, process: &Process) -> Option<Vec<(i32, Descriptor)>> {
        held(process, &[libc::PROX_FDTYPE_SOCKET])
    }
}

fn held(process: &Process, kinds: &[c_int]) -> Option<Vec<(i32, Descriptor)>> {
    let id = process.id.try_into().ok()?;
    let mut list = vec![proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; limits::DESCRIPTORS];
    let (size, buffer) = (size_of_val(&*list) as c_int, list.as_mut_ptr().cast());
    // SAFETY: the buffer has the size given.
    let written = unsafe { libc::proc_pidinfo(id, libc::PROC_PIDLISTFDS, 0, buffer, size) };
    // A full list may have been cut short.
    if !(1..size).contains(&written) {
        return None;
    }
    list.truncate(written as usize / size_of::<proc_fdinfo>());
    list.retain(|it| kinds.contains(&it.proc_fdtype.cast_signed()));
    Some(list.iter().filter_map(|it| Some((it.proc_fd, describe(id, it)?))).collect())
}

fn describe(process: c_int, file: &proc_fdinfo) -> Option<Descriptor> {
    let ask = |flavor, size: usize| {
        let mut record = vec![0u8; size];
        let (size, buffer) = (size as c_int, record.as_mut_ptr().cast());
        // SAFETY: the buffer has the size given.
        let written = unsafe { libc::proc_pidfdinfo(process, file.proc_fd, flavor, buffer, size) };
        (written == size).then_some(record)
    };
    match file.proc_fdtype.cast_signed() {
        libc::PROX_FDTYPE_VNODE => Descriptor::of_file(&ask(FILE_FLAVOR, FILE_BYTES)?),
        libc::PROX_FDTYPE_SOCKET => Descriptor::of_socket(&ask(SOCKET_FLAVOR, SOCKET_BYTES)?),
        _ => None,
    }
}

/// # Safety
///
/// Any bytes must be a valid `T`.
unsafe fn record<T>(process: c_int, flavor: c_int) -> Option<T> {
    let (mut record, size) = (MaybeUninit::<T>::zeroed(), size_of::<T>() as c_int);
    // SAFETY: the buffer has the size given.
    let written =
        unsafe { libc::proc_pidinfo(process, flavor, 0, record.as_mut_ptr().cast(), size) };
    // SAFETY: the caller says so.
    (written == size).then(|| unsafe { record.assume_init() })
}

fn path(process: c_int) -> Option<String> {
    let mut path = [0; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: the buffer has the size given.
    let length =
        unsafe { libc::proc_pidpath(process, path.as_mut_ptr().cast(), path.len() as u32) };
    (length > 0).then(|| text(&path))
}

/// The text before the first NUL.
fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}
