//! Hypervisors, by systemd's names. The first row that matches wins. Unless a row says
//! otherwise, its facts are from <https://github.com/systemd/systemd/blob/HEAD/src/basic/virt.c>.
//!
//! Firmware goes before CPUID, since many hypervisors borrow KVM's or Hyper-V's signature.

use hostkind_model::system;

use super::terms::*;
use crate::rule::Rule::{self, *};
use crate::rule::{NO_TAG, Row};

const CPUID: &str = system::HYPERVISOR.name;
const TREE_HYPERVISOR: &str = "/proc/device-tree/hypervisor/compatible";
const TREE_MACHINE: &str = "/proc/device-tree/compatible";
/// Slow on a large machine, so it is read only when nothing else can tell.
const CPU_INFO: &str = "/proc/cpuinfo";

const ANY_CPUID: Rule = System(CPUID, &["*"]);
const HYPER_V_CPUID: Rule = System(CPUID, &["Microsoft Hv"]);
const HYPERVISOR_FLAG: Rule = Line(CPU_INFO, &["flags*:* hypervisor*"]);
/// Bit 11 of a hexadecimal number. A pattern cannot skip exactly two digits, so it is given the
/// last two: those that Xen's common/kernel.c can give a translated or a paravirtual domain.
macro_rules! control_domain_feature {
    ($($low:literal),+) => {
        File("/sys/hypervisor/properties/features", &[$(
            concat!("*8", $low), concat!("*9", $low), concat!("*a", $low), concat!("*b", $low),
            concat!("*c", $low), concat!("*d", $low), concat!("*e", $low), concat!("*f", $low)
        ),+])
    };
}

const MICROSOFT_FIRMWARE: Rule = Firmware(SYS_VENDOR, &["Microsoft Corporation"]);
const NO_FIRMWARE: Rule = Named("no firmware strings", &Not(&Firmware(SYS_VENDOR, &["*"])));

/// A PC's maker may choose any short product name, but no hypervisor that does boots these.
const PC_FIRMWARE: Rule = Named(
    "a PC's firmware",
    &Firmware(
        BIOS_VENDOR,
        &[
            "American Megatrends*",
            "AMI",
            "Award*",
            "Insyde*",
            "Phoenix*",
            "Intel*",
            "Dell*",
            "LENOVO",
        ],
    ),
);

/// <https://github.com/qemu/qemu/blob/05814d9663a0/hw/i386/fw_cfg.c>; the machines' names are reported.
const QEMU_FIRMWARE: Rule = Named(
    "QEMU's firmware",
    &Any(&[
        Firmware(SYS_VENDOR, &["QEMU"]),
        Firmware(CHASSIS_VENDOR, &["QEMU"]),
        Firmware(PRODUCT_VERSION, &["pc-q35-*", "pc-i440fx-*"]),
    ]),
);

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    // Xen's control domain. No source confirms the last.
    (NO_TAG, control_domain_feature!("05", "15", "e0", "f0")),
    (NO_TAG, File("/proc/xen/capabilities", &["*control_d*"])),
    (NO_TAG, File(XEN_UUID, &["00000000-0000-0000-0000-000000000000"])),
    // hostkind's own judgement: bare metal in a cloud has the firmware names of the VMs beside it.
    (NO_TAG, All(&[Tagged(&["cloud"]), Not(&ANY_CPUID), Any(&[
        Firmware(PRODUCT_NAME, &["*.metal", "*.metal-*"]),
        Firmware(CHASSIS_TYPE, &["17", "23"]),
        All(&[Line(CPU_INFO, &["flags*:*"]), Not(&HYPERVISOR_FLAG)]),
    ])])),

    ("xen", Any(&[Firmware(SYS_VENDOR, &["Xen"]), File("/sys/hypervisor/type", &["xen"])])),
    ("xen", Any(&[Path("/proc/xen"), Line(TREE_HYPERVISOR, &["xen,*"])])),
    ("amazon", Any(&[
        Firmware(SYS_VENDOR, &["Amazon EC2"]),
        Firmware(BIOS_VENDOR, &["Amazon EC2"]),
    ])),
    ("google", Firmware(PRODUCT_NAME, &["Google Compute Engine"])),
    ("oracle", Firmware(PRODUCT_NAME, &["VirtualBox"])),
    ("oracle", Firmware(SYS_VENDOR, &["innotek GmbH"])),
    // VirtualBox can show its host's strings but for the board's, which Oracle's servers have too.
    ("oracle", All(&[Firmware(BOARD_VENDOR, &["Oracle Corporation"]), ANY_CPUID])),
    // Reported.
    ("oracle", System(CPUID, &["VBoxVBoxVBox"])),
    ("parallels", Firmware(SYS_VENDOR, &["Parallels*"])),
    ("parallels", Firmware(PRODUCT_NAME, &["Parallels*"])),
    ("vmware", Any(&[Firmware(SYS_VENDOR, &["VMware*"]), Firmware(PRODUCT_NAME, &["VMware*"])])),
    ("vmware", Firmware(BIOS_VENDOR, &["VMW", "VMware*"])),
    ("vmware", Line(TREE_HYPERVISOR, &["*vmware*"])),
    // Reported.
    ("orbstack", ORBSTACK_KERNEL),
    // All but the first string are reported.
    ("apple", Firmware(PRODUCT_NAME, &["Apple Virtualization*", "VirtualMac*"])),
    ("apple", Line(TREE_HYPERVISOR, &["apple,*"])),
    ("bhyve", Any(&[Firmware(PRODUCT_NAME, &["BHYVE"]), Firmware(BIOS_VENDOR, &["BHYVE"])])),
    // Reported. A Surface has the same vendor.
    ("microsoft", All(&[MICROSOFT_FIRMWARE, Firmware(PRODUCT_NAME, &["Virtual Machine"])])),
    ("microsoft", Any(&[Firmware(PRODUCT_VERSION, &["Hyper-V*"]), Tagged(&["wsl:2"])])),

    ("kvm", System(CPUID, &["KVMKVMKVM", "Linux KVM Hv"])),
    ("qemu", System(CPUID, &["TCGTCGTCGTCG"])),
    ("xen", System(CPUID, &["XenVMMXenVMM"])),
    ("vmware", System(CPUID, &["VMwareVMware"])),
    ("bhyve", System(CPUID, &["bhyve bhyve"])),
    ("apple", System(CPUID, &["Apple VZ"])),
    ("qnx", System(CPUID, &["QNXQVMBSQG"])),
    ("acrn", System(CPUID, &["ACRNACRNACRN"])),
    ("sre", System(CPUID, &["SRESRESRESRE"])),

    // KVM on Arm, or dressed as Hyper-V.
    // https://github.com/google/crosvm/blob/HEAD/x86_64/src/smbios.rs
    // https://github.com/cloud-hypervisor/cloud-hypervisor/blob/HEAD/arch/src/x86_64/smbios.rs
    ("kvm", All(&[
        Any(&[
            Firmware(PRODUCT_NAME, &["KVM", "KVM *", "OpenStack *", "crosvm", "cloud-hypervisor"]),
            Firmware(BOARD_VENDOR, &["KVM"]),
            // These two are reported.
            Firmware(PRODUCT_NAME, &["CloudStack KVM*", "RHEV Hypervisor", "AHV"]),
            Firmware(PRODUCT_NAME, &["Alibaba Cloud ECS", "Droplet", "SCW-*"]),
        ]),
        Not(&PC_FIRMWARE),
    ])),
    // https://github.com/oVirt/vdsm/blob/HEAD/tests/virt/data/domain.xml
    ("kvm", Firmware(SYS_VENDOR, &["KubeVirt", "oVirt"])),
    ("kvm", Line(TREE_HYPERVISOR, &["linux,kvm"])),
    ("kvm", All(&[QEMU_FIRMWARE, Any(&[HYPER_V_CPUID, Tagged(&["cloud"])])])),
    // Reported.
    ("kvm", Firmware(SYS_VENDOR, &["Tencent Cloud", "Linode", "Akamai", "UpCloud"])),
    ("qemu", Any(&[QEMU_FIRMWARE, Line(TREE_MACHINE, &["qemu,pseries"])])),
    ("bochs", Any(&[Firmware(SYS_VENDOR, &["Bochs"]), Firmware(BIOS_VENDOR, &["Bochs"])])),
    // Windows that runs Hyper-V, if only for its own security, sees the same CPUID as a guest.
    (NO_TAG, All(&[HYPER_V_CPUID, Any(&[WINDOWS, Tagged(&["wsl:1"])])])),
    ("microsoft", All(&[HYPER_V_CPUID, Any(&[NO_FIRMWARE, MICROSOFT_FIRMWARE])])),
    ("other", Any(&[ANY_CPUID, System(system::VIRTUALIZED.name, &["yes"])])),

    ("zvm", Line("/proc/sysinfo", &["VM00 Control Program:* z/VM*"])),
    ("kvm", Line("/proc/sysinfo", &["VM00 Control Program:* KVM*", "VM00 Control Program:*"])),
    ("powervm", All(&[
        Path("/proc/device-tree/ibm,partition-name"),
        Path("/proc/device-tree/hmc-managed?"),
        Not(&Path("/proc/device-tree/chosen/qemu,graphic-width")),
    ])),
    ("uml", All(&[NO_FIRMWARE, Line(CPU_INFO, &["vendor_id*: User Mode Linux*"])])),
    // The generic Arm machine of QEMU, Firecracker and others.
    // https://github.com/firecracker-microvm/firecracker/blob/01384a4a4de9/src/vmm/src/arch/aarch64/fdt.rs
    ("other", Any(&[Line(TREE_MACHINE, &["linux,dummy-virt"]), Line(TREE_HYPERVISOR, &["*"])])),
    ("other", File("/sys/hypervisor/type", &["*"])),
    // The kernel's name for CPUID's hypervisor bit, for a host that cannot read CPUID.
    ("other", All(&[NO_FIRMWARE, HYPERVISOR_FLAG])),
];
