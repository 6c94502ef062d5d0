//! Reads the firmware's SMBIOS table as Linux does for /sys/class/dmi/id, so that one set of rules
//! serves both. The offsets are those of Linux's drivers/firmware/dmi_scan.c.

const BIOS: u8 = 0;
const SYSTEM: u8 = 1;
const BOARD: u8 = 2;
const CHASSIS: u8 = 3;
const END: u8 = 127;

/// Its type, its length and a handle.
const HEADER_BYTES: usize = 4;

/// Each string's name, structure and offset. Serial numbers are left out: Linux shows them only
/// to root.
const STRINGS: [(&str, u8, usize); 15] = [
    ("bios_vendor", BIOS, 4),
    ("bios_version", BIOS, 5),
    ("bios_date", BIOS, 8),
    ("sys_vendor", SYSTEM, 4),
    ("product_name", SYSTEM, 5),
    ("product_version", SYSTEM, 6),
    ("product_sku", SYSTEM, 0x19),
    ("product_family", SYSTEM, 0x1a),
    ("board_vendor", BOARD, 4),
    ("board_name", BOARD, 5),
    ("board_version", BOARD, 6),
    ("board_asset_tag", BOARD, 8),
    ("chassis_vendor", CHASSIS, 4),
    ("chassis_version", CHASSIS, 6),
    ("chassis_asset_tag", CHASSIS, 8),
];

/// The structures, with no entry point before them. A damaged table ends at the damage.
#[derive(Clone, Copy)]
pub(super) struct Table<'a>(pub(super) &'a [u8]);

struct Structure<'a> {
    /// Starts with the header.
    fields: &'a [u8],
    /// With a NUL between each two.
    strings: &'a [u8],
}

impl<'a> Table<'a> {
    /// By the name of its file on Linux.
    pub(super) fn field(self, name: &str) -> Option<String> {
        if name == "chassis_type" {
            // The top bit says whether the chassis has a lock.
            return self.byte(CHASSIS, 5).map(|(byte, _)| (byte & 0x7f).to_string());
        }
        let &(_, kind, offset) = STRINGS.iter().find(|it| it.0 == name)?;
        let (number, structure) = self.byte(kind, offset)?;
        // Strings count from 1, and 0 is the empty one.
        let mut strings = structure.strings.split(|&byte| byte == 0);
        let string = usize::from(number).checked_sub(1).and_then(|index| strings.nth(index));
        Some(String::from_utf8_lossy(string.unwrap_or_default()).trim().to_owned())
    }

    /// Many hypervisors leave this bit clear, so only `true` tells anything.
    /// <https://github.com/systemd/systemd/blob/HEAD/src/basic/virt.c>
    pub(super) fn describes_a_virtual_machine(self) -> bool {
        self.byte(BIOS, 0x13).is_some_and(|(byte, _)| byte & 1 << 4 != 0)
    }

    /// From the first structure of its kind that is long enough to have it.
    fn byte(self, kind: u8, offset: usize) -> Option<(u8, Structure<'a>)> {
        let mut of_kind = self.structures().filter(|it| it.fields[0] == kind);
        of_kind.find_map(|it| Some((*it.fields.get(offset)?, it)))
    }

    fn structures(self) -> impl Iterator<Item = Structure<'a>> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let (fields, after) = rest.split_at_checked((*rest.get(1)?).into())?;
            let end = after.windows(2).position(|pair| pair == [0, 0])?;
            rest = &after[end + 2..];
            (fields.len() >= HEADER_BYTES && fields[0] != END)
                .then_some(Structure { fields, strings: &after[..end] })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn structure(kind: u8, fields: &[u8], strings: &[&str]) -> Vec<u8> {
        let header = [kind, (HEADER_BYTES + fields.len()) as u8, 0, 0];
        [&header, fields, strings.join("\0").as_bytes(), &[0, 0]].concat()
    }

    fn sample() -> Vec<u8> {
        [
            structure(BIOS, &[2, 1, 0, 0, 0], &["1.0", "Amazon EC2"]),
            structure(4, &[0; 8], &[]),
            structure(SYSTEM, &[1, 2, 3, 4], &["Amazon EC2", "t3.micro ", "   ", "serial"]),
            structure(SYSTEM, &[1], &["a second system"]),
            structure(CHASSIS, &[9, 0x80 | 23], &["unnumbered"]),
            structure(END, &[], &[]),
            structure(BOARD, &[1], &["past the end"]),
        ]
        .concat()
    }

    #[test]
    fn fields_are_what_linux_would_show() {
        let table = sample();
        for (name, expected) in [
            ("bios_vendor", Some("Amazon EC2")),
            ("bios_version", Some("1.0")),
            ("bios_date", Some("")),
            ("sys_vendor", Some("Amazon EC2")),
            ("product_name", Some("t3.micro")),
            ("product_version", Some("")),
            ("product_serial", None),
            ("product_family", None),
            ("chassis_vendor", Some("")),
            ("chassis_type", Some("23")),
            ("board_vendor", None),
        ] {
            assert_eq!(Table(&table).field(name).as_deref(), expected, "{name}");
        }
    }

    #[test]
    fn one_bit_says_that_the_machine_is_virtual() {
        for (byte, expected) in [(0x10, true), (0xef, false)] {
            let table = structure(BIOS, &[&[0; 15][..], &[byte]].concat(), &[]);
            assert_eq!(Table(&table).describes_a_virtual_machine(), expected);
        }
        assert!(!Table(&sample()).describes_a_virtual_machine());
    }

    #[test]
    fn a_cut_table_gives_a_whole_field_or_none() {
        let table = sample();
        for length in 0..table.len() {
            let name = Table(&table[..length]).field("product_name");
            assert!(name.is_none_or(|name| name == "t3.micro"), "{length}");
        }
    }

    #[test]
    fn a_damaged_table_causes_no_panic() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut table = sample();
            for _ in 0..4 {
                let index = random.usize(..table.len());
                table[index] = if random.bool() { random.u8(..5) } else { random.u8(..) };
            }
            STRINGS.iter().for_each(|it| drop(Table(&table).field(it.0)));
        }
    }

    #[test]
    fn every_field_that_the_detector_needs_can_be_read() {
        let needs = crate::facts::needs::ALL.iter();
        let needed: Vec<_> = needs.filter_map(|need| need.name.strip_prefix("firmware.")).collect();
        let table =
            [BIOS, SYSTEM, BOARD, CHASSIS].map(|it| structure(it, &[1; 32], &["x"])).concat();
        assert!(needed.contains(&"sys_vendor"));
        for name in needed {
            assert!(Table(&table).field(name).is_some(), "{name}");
        }
    }
}
