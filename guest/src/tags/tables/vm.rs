//! Hypervisors, by systemd's names. The first row that matches wins. Unless a row says
//! otherwise, its facts are from <https://github.com/systemd/systemd/blob/HEAD/src/basic/virt.c>.
//!
//! Firmware goes before CPUID, since many hypervisors borrow KVM's or Hyper-V's signature.

use super::shared::*;
use crate::tags::test::Test::{self, *};
use crate::tags::test::{NO_TAG, Row};

const CPUID: &str = "cpu.hypervisor";
const TREE_HYPERVISOR: &str = "/proc/device-tree/hypervisor/compatible";
const TREE_MACHINE: &str = "/proc/device-tree/compatible";
/// Slow on a large machine, so it is read only when nothing else can tell.
const CPU_INFO: &str = "/proc/cpuinfo";

const ANY_CPUID: Test = System(CPUID, &["*"]);
const HYPER_V_CPUID: Test = System(CPUID, &["Microsoft Hv"]);
const HYPERVISOR_FLAG: Test = Line(CPU_INFO, &["flags*:* hypervisor*"]);
const NO_FIRMWARE: Test = Named("no DMI", &Not(&File(SYS_VENDOR, &["*"])));

const QEMU_FIRMWARE: Test = Named(
    "QEMU's firmware",
    &Any(&[
        File(SYS_VENDOR, &["QEMU"]),
        File(CHASSIS_VENDOR, &["QEMU"]),
        File(PRODUCT_VERSION, &["pc-q35-*", "pc-i440fx-*"]),
    ]),
);

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    // Windows that runs Hyper-V, if only for its own security, sees the same CPUID as a guest.
    (NO_TAG, All(&[HYPER_V_CPUID, Any(&[WINDOWS, Tagged(&["wsl:1"])])])),
    // Xen's control domain.
    (NO_TAG, Any(&[File("/proc/xen/capabilities", &["*control_d*"]), File(XEN_UUID, &["00000000-0000-0000-0000-000000000000"])])),
    // Bare metal in a cloud has the firmware names of the VMs beside it.
    (NO_TAG, All(&[Tagged(&["cloud"]), Not(&ANY_CPUID), Any(&[
        File(PRODUCT_NAME, &["*.metal", "*.metal-*"]),
        File(CHASSIS_TYPE, &["17", "23"]),
        All(&[Line(CPU_INFO, &["flags*:*"]), Not(&HYPERVISOR_FLAG)]),
    ])])),

    ("xen", Any(&[File(SYS_VENDOR, &["Xen"]), File("/sys/hypervisor/type", &["xen"]), Path("/proc/xen"), Line(TREE_HYPERVISOR, &["xen,*"])])),
    ("amazon", Any(&[File(SYS_VENDOR, &["Amazon EC2"]), File(BIOS_VENDOR, &["Amazon EC2"])])),
    ("google", File(PRODUCT_NAME, &["Google Compute Engine"])),
    // VirtualBox can show its host's strings but for the board's. Oracle's own servers have that board too.
    ("oracle", Any(&[File(PRODUCT_NAME, &["VirtualBox"]), File(SYS_VENDOR, &["innotek GmbH"]), All(&[File(BOARD_VENDOR, &["Oracle Corporation"]), ANY_CPUID]), System(CPUID, &["VBoxVBoxVBox"])])),
    ("parallels", Any(&[File(SYS_VENDOR, &["Parallels*"]), File(PRODUCT_NAME, &["Parallels*"])])),
    ("vmware", Any(&[File(SYS_VENDOR, &["VMware*"]), File(PRODUCT_NAME, &["VMware*"]), Line(TREE_HYPERVISOR, &["*vmware*"])])),
    // https://github.com/netdata/netdata/blob/HEAD/src/daemon/status-file-product.c
    ("apple", File(PRODUCT_NAME, &["Apple Virtualization*", "VirtualMac*"])),
    ("bhyve", Any(&[File(PRODUCT_NAME, &["BHYVE"]), File(BIOS_VENDOR, &["BHYVE"])])),
    // A Surface has the same vendor.
    ("microsoft", Any(&[All(&[File(SYS_VENDOR, &["Microsoft Corporation"]), File(PRODUCT_NAME, &["Virtual Machine"])]), File(PRODUCT_VERSION, &["Hyper-V*"]), Tagged(&["wsl:2"])])),

    ("kvm", System(CPUID, &["KVMKVMKVM", "Linux KVM Hv"])),
    ("qemu", System(CPUID, &["TCGTCGTCGTCG"])),
    ("xen", System(CPUID, &["XenVMMXenVMM"])),
    ("vmware", System(CPUID, &["VMwareVMware"])),
    ("bhyve", System(CPUID, &["bhyve bhyve"])),
    ("apple", System(CPUID, &["Apple VZ"])),
    ("qnx", System(CPUID, &["QNXQVMBSQG"])),
    ("acrn", System(CPUID, &["ACRNACRNACRN"])),
    ("sre", System(CPUID, &["SRESRESRESRE"])),

    // KVM on Arm, or dressed as Hyper-V. Nutanix's strings are reported.
    // https://github.com/oVirt/vdsm/blob/HEAD/tests/virt/data/domain.xml
    // https://github.com/google/crosvm/blob/HEAD/x86_64/src/smbios.rs
    // https://github.com/cloud-hypervisor/cloud-hypervisor/blob/HEAD/arch/src/x86_64/smbios.rs
    ("kvm", File(PRODUCT_NAME, &["KVM", "KVM *", "OpenStack *", "CloudStack KVM*", "RHEV Hypervisor", "AHV", "crosvm", "cloud-hypervisor"])),
    ("kvm", Any(&[File(SYS_VENDOR, &["KubeVirt", "oVirt"]), File(BOARD_VENDOR, &["KVM"]), Line(TREE_HYPERVISOR, &["linux,kvm"])])),
    ("kvm", All(&[QEMU_FIRMWARE, Any(&[HYPER_V_CPUID, Tagged(&["cloud"])])])),
    ("kvm", Any(&[File(PRODUCT_NAME, &["Alibaba Cloud ECS", "Droplet", "SCW-*"]), File(SYS_VENDOR, &["Tencent Cloud", "Linode", "Akamai", "UpCloud"])])),
    ("qemu", Any(&[QEMU_FIRMWARE, Line(TREE_MACHINE, &["qemu,pseries"])])),
    ("bochs", Any(&[File(SYS_VENDOR, &["Bochs"]), File(BIOS_VENDOR, &["Bochs"])])),
    ("microsoft", All(&[HYPER_V_CPUID, Any(&[NO_FIRMWARE, File(SYS_VENDOR, &["Microsoft Corporation"])])])),
    ("other", ANY_CPUID),

    ("zvm", Line("/proc/sysinfo", &["VM00 Control Program:* z/VM*"])),
    ("kvm", Line("/proc/sysinfo", &["VM00 Control Program:* KVM*"])),
    ("powervm", All(&[Path("/proc/device-tree/ibm,partition-name"), Path("/proc/device-tree/hmc-managed?")])),
    ("uml", All(&[NO_FIRMWARE, Line(CPU_INFO, &["vendor_id*: User Mode Linux*"])])),
    // The generic Arm machine of QEMU, Firecracker and others.
    ("other", Any(&[Line(TREE_MACHINE, &["linux,dummy-virt"]), Line(TREE_HYPERVISOR, &["*"]), All(&[NO_FIRMWARE, HYPERVISOR_FLAG])])),
];
