//! What macOS says of the login, the machine and its processes. None of it needs root.

mod libproc;
mod sandbox;
mod session;
mod sysctl;

use std::sync::Arc;

use hostkind_model::values::{Text, Truth};
use objc2_security::SessionAttributeBits;

use super::{environment, system};
use crate::facts::Failure;
use crate::facts::processes::{Survey, gather};

pub(super) fn survey() -> Survey {
    Survey::new(Arc::new(libproc::Libproc), Box::new(environment::variable))
}

pub(super) fn fact(survey: &Survey, name: &str) -> Result<String, Failure> {
    gather!(name, {
        GRAPHICAL => session::has(SessionAttributeBits::sessionHasGraphicAccess).map(Truth::from),
        REMOTE => session::has(SessionAttributeBits::sessionIsRemote).map(Truth::from),
        // https://github.com/apple-oss-distributions/xnu/blob/e3723e1f1/bsd/kern/hvg_sysctl.c
        VIRTUALIZED => sysctl::number(c"kern.hv_vmm_present").map(|is_present| Truth::from(is_present != 0)),
        // Such as Mac14,2, VirtualMac2,1 or VMware7,1.
        PRODUCT_NAME => sysctl::text(c"hw.model").map(Text),
        SANDBOX_OPENS => sandbox::opens(),
        // Only a sandbox would refuse, so no other process need go near the firewall.
        MAY_LISTEN => sandbox::holds_this_process().then(system::may_listen),
    } else if name.starts_with("firmware.") { Err(Failure::Absent) } else { survey.fact(name) })
}
