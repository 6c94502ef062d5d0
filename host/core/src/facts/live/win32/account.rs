//! Accounts, by their security identifiers. Names would not do: Windows does not promise that two
//! calls spell a Microsoft or an Entra account alike.

use windows::Win32::Foundation::HANDLE;
use windows::Win32::Security::{
    GetLengthSid, GetTokenInformation, LookupAccountNameW, PSID, SID_NAME_USE, TOKEN_QUERY,
    TOKEN_USER, TokenUser,
};
use windows::Win32::System::Threading::{
    OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION,
};
use windows::core::{HSTRING, Owned, PWSTR};

/// Room for a `TOKEN_USER` and the longest identifier, aligned for both.
type Buffer = [u64; 32];

/// The bytes of a security identifier.
#[derive(Debug, PartialEq)]
pub(super) struct Account(Vec<u8>);

impl Account {
    /// # Safety
    ///
    /// The pointer must be to a valid identifier.
    unsafe fn copy(identifier: PSID) -> Self {
        // SAFETY: the caller says that it is valid, and so it has the length that it gives.
        Self(
            unsafe {
                std::slice::from_raw_parts(identifier.0.cast(), GetLengthSid(identifier) as usize)
            }
            .to_vec(),
        )
    }

    /// The user that a process runs as. That of another user's process is usually refused.
    /// <https://learn.microsoft.com/windows/win32/api/securitybaseapi/nf-securitybaseapi-gettokeninformation>
    pub(super) fn of_process(id: u32) -> Option<Self> {
        // SAFETY: the handle is new, so nothing else closes it.
        let process =
            unsafe { Owned::new(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, false, id).ok()?) };
        let mut token = Owned::<HANDLE>::default();
        // SAFETY: the process is open, and the new handle goes to an owner that has none.
        unsafe { OpenProcessToken(*process, TOKEN_QUERY, &raw mut *token) }.ok()?;
        let (mut buffer, mut needed) = (Buffer::default(), 0);
        let (start, size) = (buffer.as_mut_ptr().cast(), size_of::<Buffer>() as u32);
        // SAFETY: the token is open, and the buffer has the size given.
        unsafe { GetTokenInformation(*token, TokenUser, Some(start), size, &raw mut needed) }
            .ok()?;
        // SAFETY: the call wrote a `TOKEN_USER`, whose identifier lies in the same buffer.
        Some(unsafe { Self::copy(start.cast::<TOKEN_USER>().read().User.Sid) })
    }

    /// From `DOMAIN\user`. This may wait for a domain controller.
    /// <https://learn.microsoft.com/windows/win32/api/winbase/nf-winbase-lookupaccountnamew>
    pub(super) fn named(name: &str) -> Option<Self> {
        let (mut buffer, mut size) = (Buffer::default(), size_of::<Buffer>() as u32);
        let mut domain = [0; 256];
        let (mut domain_length, mut kind) = (domain.len() as u32, SID_NAME_USE::default());
        let (identifier, domain) = (PSID(buffer.as_mut_ptr().cast()), PWSTR(domain.as_mut_ptr()));
        let name = HSTRING::from(name);
        // SAFETY: the name ends with a NUL, and both buffers have the sizes given.
        unsafe {
            LookupAccountNameW(
                None,
                &name,
                Some(identifier),
                &raw mut size,
                Some(domain),
                &raw mut domain_length,
                &raw mut kind,
            )
        }
        .ok()?;
        // SAFETY: the call wrote an identifier there.
        Some(unsafe { Self::copy(identifier) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_process_has_its_users_identifier_and_not_the_systems() {
        let own = Account::of_process(std::process::id()).unwrap();
        assert_eq!(Account::named(&std::env::var("USERNAME").unwrap()).as_ref(), Some(&own));
        assert_ne!(Account::named(r"NT AUTHORITY\SYSTEM").unwrap(), own);
    }
}
