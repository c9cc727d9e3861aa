//! Machine modes: the size and kind of a value.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub enum Mode {
    #[default]
    Void,
    QI,
    HI,
    SI,
    DI,
    TI,
    HF,
    SF,
    DF,
    TF,
    /// That many vector registers. They count as sixteen bytes each, but their true size is known only at run time.
    VR1,
    VR2,
    VR3,
    VR4,
    VR5,
    VR6,
    VR7,
    VR8,
    /// A DI value in one register of an added file, on RV32. Only the instructions of that file take it.
    HeldDI,
    /// Memory of no fixed size.
    BLK,
}

impl Mode {
    pub const ALL: [Mode; 20] = {
        use Mode::*;
        [Void, QI, HI, SI, DI, TI, HF, SF, DF, TF, VR1, VR2, VR3, VR4, VR5, VR6, VR7, VR8, HeldDI, BLK]
    };

    pub fn name(self) -> &'static str {
        [
            "VOID", "QI", "HI", "SI", "DI", "TI", "HF", "SF", "DF", "TF", "VR1", "VR2", "VR3", "VR4", "VR5", "VR6",
            "VR7", "VR8", "HELD_DI", "BLK",
        ][self as usize]
    }

    pub fn from_name(name: &str) -> Option<Mode> {
        // Descriptions of version 1 call one vector register so.
        let name = if name == "V16QI" { "VR1" } else { name };
        Mode::ALL.into_iter().find(|mode| mode.name() == name)
    }

    #[inline]
    pub const fn is_scalable(self) -> bool {
        self as u8 >= Mode::VR1 as u8 && self as u8 <= Mode::VR8 as u8
    }

    pub const fn of_vector_registers(count: u32) -> Mode {
        Mode::ALL[Mode::VR1 as usize + count as usize - 1]
    }

    /// Of a scalable mode.
    pub const fn vector_registers(self) -> u32 {
        self.bytes() / Mode::VR1.bytes()
    }

    #[inline]
    pub const fn bytes(self) -> u32 {
        [0, 1, 2, 4, 8, 16, 2, 4, 8, 16, 16, 32, 48, 64, 80, 96, 112, 128, 8, 0][self as usize]
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        self.bytes() * 8
    }

    #[inline]
    pub const fn is_integer(self) -> bool {
        matches!(self, Mode::QI | Mode::HI | Mode::SI | Mode::DI | Mode::TI)
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Mode::HF | Mode::SF | Mode::DF | Mode::TF)
    }

    pub const fn integer_of_bytes(bytes: u64) -> Option<Mode> {
        match bytes {
            1 => Some(Mode::QI),
            2 => Some(Mode::HI),
            4 => Some(Mode::SI),
            8 => Some(Mode::DI),
            16 => Some(Mode::TI),
            _ => None,
        }
    }

    /// The mode's bits, all set.
    #[inline]
    pub const fn mask(self) -> u128 {
        /// By the count of bytes.
        const MASKS: [u128; 16] = {
            let (mut masks, mut bytes) = ([0; 16], 0);
            while bytes < masks.len() {
                masks[bytes] = (1 << (8 * bytes)) - 1;
                bytes += 1;
            }
            masks
        };
        if self.bytes() < 16 { MASKS[self.bytes() as usize] } else { u128::MAX }
    }

    /// Sign-extends the mode's bits of `value`. That is how integer constants are always held.
    #[inline]
    pub const fn wrap(self, value: i64) -> i64 {
        match self {
            Mode::QI => value as i8 as i64,
            Mode::HI => value as i16 as i64,
            Mode::SI => value as i32 as i64,
            _ => value,
        }
    }

    /// Zero-extends the mode's bits of `value`.
    #[inline]
    pub const fn unsigned(self, value: i64) -> u64 {
        value as u64 & self.mask() as u64
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
