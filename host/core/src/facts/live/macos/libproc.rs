//! The kernel's calls about processes. What each may tell of another user's is in
//! <https://github.com/apple-oss-distributions/xnu/blob/e3723e1f1/bsd/kern/proc_info.c>.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::path::Path;

use hostkind_model::values::Mark;
use libc::{proc_bsdinfo, proc_bsdshortinfo, proc_fdinfo};

use super::sysctl;
use crate::base::limits;
use crate::facts::live::darwin::descriptor::{self, FILE_BYTES, SOCKET_BYTES};
use crate::facts::live::darwin::{arguments, bundle};
use crate::facts::live::system::terminal_settings;
use crate::facts::processes::Strings;
use crate::facts::processes::system::{
    Descriptors, Owner, Settings, Socket, SocketId, Status, System, Target, Terminal,
};

const FILE_FLAVOR: c_int = 2;
const SOCKET_FLAVOR: c_int = 3;
const NO_DEVICE: u32 = u32::MAX;

pub(super) struct Libproc;

impl System for Libproc {
    fn own_id(&self) -> Option<u32> {
        Some(std::process::id())
    }

    fn status(&self, process: u32) -> Option<Status> {
        let short = short_record(process)?;
        // SAFETY: the flavor is asked with its own record, which holds only numbers.
        let long = unsafe { record::<proc_bsdinfo>(process, libc::PROC_PIDTBSDINFO) };
        let on_terminal = long.filter(|long| long.e_tdev != NO_DEVICE);
        // The kernel's own name for it is cut short, but outlasts a program that was replaced.
        let name = match path(process) {
            Some(path) => bundle::program_name(&path).to_owned(),
            None => text(&short.pbsi_comm.map(|unit| unit.cast_unsigned())),
        };
        // SAFETY: it takes no pointer.
        let session = unsafe { libc::getsid(process.cast_signed()) };
        Some(Status {
            id: short.pbsi_pid,
            name,
            parent: short.pbsi_ppid,
            group: short.pbsi_pgid,
            session: session.try_into().unwrap_or(0),
            foreground: on_terminal.map_or(0, |long| long.e_tpgid),
            terminal: on_terminal.map(|long| descriptor::terminal(long.e_tdev)),
            started: long.map(|long| long.pbi_start_tvsec * 1_000_000 + long.pbi_start_tvusec),
        })
    }

    fn ids(&self) -> Option<Vec<u32>> {
        let mut ids = vec![0u32; limits::PROCESSES];
        // SAFETY: the buffer has the size given.
        let count =
            unsafe { libc::proc_listallpids(ids.as_mut_ptr().cast(), size_of_val(&*ids) as c_int) };
        ids.truncate(count.try_into().ok()?);
        Some(ids)
    }

    fn hides_parents(&self) -> bool {
        true
    }

    fn owner(&self, process: u32) -> Option<Owner> {
        short_record(process).map(|short| Owner { user: short.pbsi_uid, group: short.pbsi_gid })
    }

    fn environment(&self, process: u32) -> Option<Strings> {
        Some(Strings(arguments::variables(&sysctl::arguments(process.cast_signed())?)?.to_vec()))
    }

    fn descriptors(&self, process: u32) -> Option<Descriptors> {
        let list = descriptor_list(process)?;
        let target = |file: &proc_fdinfo| match file.proc_fdtype.cast_signed() {
            libc::PROX_FDTYPE_VNODE => descriptor::file(&descriptor_record(
                process,
                file.proc_fd,
                FILE_FLAVOR,
                FILE_BYTES,
            )?),
            libc::PROX_FDTYPE_SOCKET => Some(Target::Socket(socket(process, file.proc_fd)?.id)),
            _ => None,
        };
        let open = list
            .iter()
            .map(|file| (file.proc_fd.cast_unsigned(), target(file).unwrap_or(Target::Other)));
        Some(Descriptors { open: open.collect(), is_cut_short: list.len() == limits::DESCRIPTORS })
    }

    /// Asking about a file may wait for its file server.
    fn socket_ids_alone(&self, process: u32) -> Option<Vec<SocketId>> {
        let list = descriptor_list(process)?.into_iter();
        let sockets =
            list.filter(|file| file.proc_fdtype.cast_signed() == libc::PROX_FDTYPE_SOCKET);
        Some(sockets.filter_map(|file| Some(socket(process, file.proc_fd)?.id)).collect())
    }

    fn sockets(&self, process: u32, descriptors: &Descriptors) -> Vec<Socket> {
        let sockets =
            descriptors.sockets().filter_map(|(number, _)| socket(process, number.cast_signed()));
        descriptor::with_accepted_connections(sockets.collect())
    }

    fn terminal_settings(&self, terminal: Terminal, _: Option<(u32, u32)>) -> Option<Settings> {
        let Terminal::Pty(index) = terminal else { return None };
        terminal_settings(Path::new(&format!("/dev/ttys{index:03}")))
    }

    fn own_terminal_settings(&self) -> Option<Settings> {
        terminal_settings(Path::new("/dev/tty"))
    }

    fn has_native_window(&self, process: u32) -> Option<bool> {
        Some(path(process).is_some_and(|path| bundle::is_in_application(&path)))
    }

    fn native_mark(&self, process: &Status) -> Option<Mark> {
        self.has_native_window(process.id)?.then_some(Mark::Application)
    }
}

fn descriptor_list(process: u32) -> Option<Vec<proc_fdinfo>> {
    let mut list = vec![proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; limits::DESCRIPTORS];
    let (size, buffer) = (size_of_val(&*list) as c_int, list.as_mut_ptr().cast());
    // SAFETY: the buffer has the size given.
    let written = unsafe {
        libc::proc_pidinfo(process.cast_signed(), libc::PROC_PIDLISTFDS, 0, buffer, size)
    };
    if written <= 0 {
        return None;
    }
    list.truncate(written as usize / size_of::<proc_fdinfo>());
    Some(list)
}

fn socket(process: u32, number: c_int) -> Option<Socket> {
    descriptor::socket(&descriptor_record(process, number, SOCKET_FLAVOR, SOCKET_BYTES)?)
}

fn descriptor_record(process: u32, number: c_int, flavor: c_int, size: usize) -> Option<Vec<u8>> {
    let mut record = vec![0u8; size];
    let (size, buffer) = (size as c_int, record.as_mut_ptr().cast());
    // SAFETY: the buffer has the size given.
    let written =
        unsafe { libc::proc_pidfdinfo(process.cast_signed(), number, flavor, buffer, size) };
    (written == size).then_some(record)
}

/// The one record that is given of another user's process too.
fn short_record(process: u32) -> Option<proc_bsdshortinfo> {
    // SAFETY: the flavor is asked with its own record, which holds only numbers.
    unsafe { record(process, libc::PROC_PIDT_SHORTBSDINFO) }
}

/// # Safety
///
/// Any bytes must be a valid `T`.
unsafe fn record<T>(process: u32, flavor: c_int) -> Option<T> {
    let (mut record, size) = (MaybeUninit::<T>::zeroed(), size_of::<T>() as c_int);
    // SAFETY: the buffer has the size given.
    let written = unsafe {
        libc::proc_pidinfo(process.cast_signed(), flavor, 0, record.as_mut_ptr().cast(), size)
    };
    // SAFETY: the caller says so.
    (written == size).then(|| unsafe { record.assume_init() })
}

fn path(process: u32) -> Option<String> {
    let mut path = [0; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: the buffer has the size given.
    let length = unsafe {
        libc::proc_pidpath(process.cast_signed(), path.as_mut_ptr().cast(), path.len() as u32)
    };
    (length > 0).then(|| text(&path))
}

/// The text before the first NUL.
fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}
