//! Starts a program that inherits none of this process's handles. Rust's `Command` hands on every
//! inheritable one, so a browser would hold its caller's pipes open for as long as it ran.
//! <https://learn.microsoft.com/windows/win32/api/processthreadsapi/nf-processthreadsapi-updateprocthreadattribute>

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::marker::PhantomData;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::{io, iter};

use windows::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation, WAIT_TIMEOUT};
use windows::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_UNICODE_ENVIRONMENT, CreateProcessW, DeleteProcThreadAttributeList,
    EXTENDED_STARTUPINFO_PRESENT, GetExitCodeProcess, InitializeProcThreadAttributeList,
    LPPROC_THREAD_ATTRIBUTE_LIST, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, PROCESS_INFORMATION,
    STARTF_USESTDHANDLES, STARTUPINFOEXW, UpdateProcThreadAttribute, WaitForSingleObject,
};
use windows::core::{HSTRING, Owned, PWSTR};

use crate::facts::live::environment;

pub(crate) struct Child(OwnedHandle);

impl Child {
    pub(crate) fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        let (process, mut code) = (HANDLE(self.0.as_raw_handle()), 0);
        // SAFETY: the handle is open.
        if unsafe { WaitForSingleObject(process, 0) } == WAIT_TIMEOUT {
            return Ok(None);
        }
        // SAFETY: the handle is open, and the pointer is to a live `u32`.
        unsafe { GetExitCodeProcess(process, &raw mut code) }?;
        Ok(Some(ExitStatus::from_raw(code)))
    }
}

/// The program has no console window and no input, and only its stdout is kept.
pub(crate) fn spawn(command: Command, stdout: &File) -> io::Result<Child> {
    let words = iter::once(command.get_program()).chain(command.get_args());
    let nowhere = File::options().read(true).write(true).open("NUL")?;
    let output = stdout.try_clone()?;
    let handles = [&nowhere, &output].map(|it| HANDLE(it.as_raw_handle()));
    for handle in handles {
        // SAFETY: the handle is open, and is closed when this function returns.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT.0, HANDLE_FLAG_INHERIT) }?;
    }
    let mut only_these = Attributes::inheriting(&handles)?;
    let mut start = STARTUPINFOEXW { lpAttributeList: only_these.list(), ..Default::default() };
    start.StartupInfo.cb = size_of::<STARTUPINFOEXW>() as u32;
    start.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    start.StartupInfo.hStdInput = handles[0];
    start.StartupInfo.hStdOutput = handles[1];
    start.StartupInfo.hStdError = handles[0];
    let (program, variables) = (HSTRING::from(command.get_program()), variable_block(&command));
    let (mut line, mut child) = (command_line(words), PROCESS_INFORMATION::default());
    // SAFETY: each string ends with a NUL and the variables with two, the line may be written to,
    // and `start` states its own size. The two handles that come back are new.
    unsafe {
        CreateProcessW(
            &program,
            Some(PWSTR(line.as_mut_ptr())),
            None,
            None,
            true,
            CREATE_NO_WINDOW | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
            Some(variables.as_ptr().cast()),
            None,
            (&raw const start).cast(),
            &raw mut child,
        )?;
        drop(Owned::new(child.hThread));
        Ok(Child(OwnedHandle::from_raw_handle(child.hProcess.0)))
    }
}

/// Each word in quotes, which only a backslash before a quote can disturb.
fn command_line<'a>(words: impl Iterator<Item = &'a OsStr>) -> Vec<u16> {
    const QUOTE: u16 = b'"' as u16;
    const BACKSLASH: u16 = b'\\' as u16;
    let double_backslashes = |line: &mut Vec<u16>| {
        let count = line.iter().rev().take_while(|&&unit| unit == BACKSLASH).count();
        line.extend(iter::repeat_n(BACKSLASH, count));
    };
    let mut line = Vec::new();
    for word in words {
        line.push(QUOTE);
        for unit in word.encode_wide() {
            if unit == QUOTE {
                double_backslashes(&mut line);
                line.push(BACKSLASH);
            }
            line.push(unit);
        }
        double_backslashes(&mut line);
        line.extend([QUOTE, b' '.into()]);
    }
    line.pop();
    line.push(0);
    line
}

/// This process's variables with the command's changes, sorted as Windows wants them.
fn variable_block(command: &Command) -> Vec<u16> {
    let changes = command.get_envs().map(|(name, value)| (name.to_owned(), value.map(Into::into)));
    let own = environment::all().map(|(name, value)| (name, Some(value)));
    let variables: BTreeMap<_, _> =
        own.chain(changes).map(|it| (it.0.to_ascii_uppercase(), it)).collect();
    let mut block = Vec::new();
    for (name, value) in variables.values().filter_map(|it| Some((&it.0, it.1.as_ref()?))) {
        block.extend(name.encode_wide().chain([b'='.into()]).chain(value.encode_wide()).chain([0]));
    }
    block.extend([0, 0]);
    block
}

/// An opaque list, which points at the handles that it was made from.
struct Attributes<'a>(Vec<usize>, PhantomData<&'a [HANDLE]>);

impl<'a> Attributes<'a> {
    fn inheriting(handles: &'a [HANDLE]) -> io::Result<Self> {
        let mut size = 0;
        // SAFETY: with no list, it only gives the size, and fails.
        let _ = unsafe { InitializeProcThreadAttributeList(None, 1, None, &raw mut size) };
        let mut room = vec![0; size.div_ceil(size_of::<usize>())];
        let list = LPPROC_THREAD_ATTRIBUTE_LIST(room.as_mut_ptr().cast());
        // SAFETY: the list has the size that was asked for.
        unsafe { InitializeProcThreadAttributeList(Some(list), 1, None, &raw mut size) }?;
        let mut attributes = Self(room, PhantomData);
        let (name, value) = (PROC_THREAD_ATTRIBUTE_HANDLE_LIST as usize, handles.as_ptr().cast());
        // SAFETY: the list has room for one attribute, whose value has this size and outlives it.
        unsafe {
            UpdateProcThreadAttribute(
                attributes.list(),
                0,
                name,
                Some(value),
                size_of_val(handles),
                None,
                None,
            )
        }?;
        Ok(attributes)
    }

    fn list(&mut self) -> LPPROC_THREAD_ATTRIBUTE_LIST {
        LPPROC_THREAD_ATTRIBUTE_LIST(self.0.as_mut_ptr().cast())
    }
}

impl Drop for Attributes<'_> {
    fn drop(&mut self) {
        // SAFETY: the list was initialised, and is not used again.
        unsafe { DeleteProcThreadAttributeList(self.list()) };
    }
}

#[cfg(test)]
mod tests {
    use windows::Win32::Foundation::HLOCAL;
    use windows::Win32::UI::Shell::CommandLineToArgvW;
    use windows::core::PCWSTR;

    use super::*;

    #[test]
    fn windows_reads_back_the_words_of_a_line() {
        let words = [r"C:\a b\c.exe", "", r#"a\\"b"#, r"ends\", "\" --more", "é &%A%"];
        let (line, mut count) = (command_line(words.iter().map(OsStr::new)), 0);
        // SAFETY: the line ends with a NUL. The answer has `count` strings, and is ours to free.
        let read: Vec<_> = unsafe {
            let list = CommandLineToArgvW(PCWSTR(line.as_ptr()), &raw mut count);
            let _list = Owned::new(HLOCAL(list.cast()));
            (0..count as usize).map(|at| (*list.add(at)).to_string().unwrap()).collect()
        };
        assert_eq!(read, words);
    }
}
