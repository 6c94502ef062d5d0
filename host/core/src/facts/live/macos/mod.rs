//! What macOS says of the login, the machine and the processes above this one. None of it needs
//! root.

mod libproc;
mod lineage;
mod sandbox;
mod session;
mod sysctl;

pub(super) use lineage::environments_from;
use objc2_security::SessionAttributeBits;

use super::{system, yes_or_no};
use crate::facts::Failure;

pub(super) fn fact(name: &str) -> Result<String, Failure> {
    let fact = match name {
        "session.graphical" => {
            session::has(SessionAttributeBits::sessionHasGraphicAccess).map(yes_or_no)
        }
        "session.remote" => session::has(SessionAttributeBits::sessionIsRemote).map(yes_or_no),
        // <https://github.com/apple-oss-distributions/xnu/blob/e3723e1f1/bsd/kern/hvg_sysctl.c>
        "cpu.virtualized" => sysctl::number(c"kern.hv_vmm_present").map(|it| yes_or_no(it != 0)),
        // Such as Mac14,2, VirtualMac2,1 or VMware7,1.
        "firmware.product_name" => sysctl::text(c"hw.model"),
        "process.ancestors" => lineage::ancestors(),
        "multiplexer.clients" => lineage::clients(),
        "sandbox.opens" => sandbox::opens().map(String::from),
        // Only a sandbox would refuse, so no other process need go near the firewall.
        "network.listen" => sandbox::holds_this_process().then(|| system::may_listen().into()),
        _ if name.starts_with("firmware.") => None,
        _ => return Err(Failure::Unavailable),
    };
    fact.ok_or(Failure::Absent)
}
