//! Just enough of an assembler for x86-64.

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Host(pub u8);

pub const AX: Host = Host(0);
pub const CX: Host = Host(1);
pub const DX: Host = Host(2);
pub const BX: Host = Host(3);
pub const SP: Host = Host(4);
pub const BP: Host = Host(5);
pub const SI: Host = Host(6);
pub const DI: Host = Host(7);

/// The operand that may be in memory.
#[derive(Clone, Copy)]
pub enum Place {
    Register(Host),
    /// A base, perhaps an index, and a displacement.
    Memory(Host, Option<Host>, i32),
}

impl From<Host> for Place {
    fn from(register: Host) -> Place {
        Place::Register(register)
    }
}

/// The bytes of an opcode. Those that take a register and a place put the result in the register, but for the stores.
pub type Opcode = &'static [u8];

pub const LOAD: Opcode = &[0x8b];
pub const STORE: Opcode = &[0x89];
pub const STORE_BYTE: Opcode = &[0x88];
pub const LOAD_ADDRESS: Opcode = &[0x8d];
pub const SIGN_EXTEND_BYTE: Opcode = &[0x0f, 0xbe];
pub const SIGN_EXTEND_HALF: Opcode = &[0x0f, 0xbf];
pub const SIGN_EXTEND_WORD: Opcode = &[0x63];
pub const ZERO_EXTEND_BYTE: Opcode = &[0x0f, 0xb6];
pub const ZERO_EXTEND_HALF: Opcode = &[0x0f, 0xb7];
pub const MULTIPLY: Opcode = &[0x0f, 0xaf];
pub const FLOAT_LOAD: Opcode = &[0x0f, 0x10];
pub const FLOAT_ADD: Opcode = &[0x0f, 0x58];
pub const FLOAT_MULTIPLY: Opcode = &[0x0f, 0x59];
pub const FLOAT_SUBTRACT: Opcode = &[0x0f, 0x5c];
pub const FLOAT_DIVIDE: Opcode = &[0x0f, 0x5e];
/// With the prefix for halves, it moves the bits of a float register to a place.
pub const FLOAT_BITS: Opcode = &[0x0f, 0x7e];

pub const HALF_PREFIX: u8 = 0x66;
pub const SINGLE_PREFIX: u8 = 0xf3;
pub const DOUBLE_PREFIX: u8 = 0xf2;

#[derive(Clone, Copy)]
pub enum Arithmetic {
    Add = 0,
    Or = 1,
    And = 4,
    Subtract = 5,
    Xor = 6,
    Compare = 7,
}

#[derive(Clone, Copy)]
pub enum Shift {
    RotateLeft = 0,
    RotateRight = 1,
    Left = 4,
    UnsignedRight = 5,
    Right = 7,
}

/// These work on DX and AX together.
#[derive(Clone, Copy)]
pub enum Wide {
    UnsignedMultiply = 4,
    Multiply = 5,
    UnsignedDivide = 6,
    Divide = 7,
}

#[derive(Clone, Copy)]
pub enum Condition {
    Below = 2,
    NotBelow = 3,
    Equal = 4,
    Unequal = 5,
    Less = 12,
    NotLess = 13,
}

/// Where the distance of a jump is, to be filled in.
#[derive(Clone, Copy)]
pub struct Gap(pub usize);

/// Code that is to be put at `origin` in its buffer. `is_wide` always asks for 64 bits rather than 32.
#[derive(Default)]
pub struct Assembler {
    pub origin: usize,
    pub bytes: Vec<u8>,
}

/// The bytes for a gap, so that it leads to a target.
pub fn distance(gap: Gap, target: usize) -> [u8; 4] {
    (target.wrapping_sub(gap.0 + 4) as u32).to_le_bytes()
}

impl Assembler {
    pub fn here(&self) -> usize {
        self.origin + self.bytes.len()
    }

    pub fn prefix(&mut self, prefix: u8) -> &mut Assembler {
        self.bytes.push(prefix);
        self
    }

    pub fn emit(&mut self, opcode: &[u8], is_wide: bool, Host(register): Host, place: impl Into<Place>) {
        let place = place.into();
        let (Host(base), index) = match place {
            Place::Register(register) => (register, None),
            Place::Memory(base, index, _) => (base, index),
        };
        let extension =
            u8::from(is_wide) << 3 | register >> 3 << 2 | index.map_or(0, |index| index.0 >> 3 << 1) | base >> 3;
        self.bytes.extend((extension != 0).then_some(0x40 | extension));
        self.bytes.extend(opcode);
        let fields = |top: u8, middle: u8, bottom: u8| top << 6 | (middle & 7) << 3 | bottom & 7;
        let Place::Memory(.., displacement) = place else { return self.bytes.push(fields(3, register, base)) };
        let (form, size) = if i8::try_from(displacement).is_ok() { (1, 1) } else { (2, 4) };
        if index.is_some() || base & 7 == SP.0 {
            self.bytes.extend([fields(form, register, SP.0), fields(0, index.unwrap_or(SP).0, base)]);
        } else {
            self.bytes.push(fields(form, register, base));
        }
        self.bytes.extend(&displacement.to_le_bytes()[..size]);
    }

    pub fn arithmetic(&mut self, kind: Arithmetic, is_wide: bool, register: Host, place: impl Into<Place>) {
        self.emit(&[(kind as u8) << 3 | 3], is_wide, register, place);
    }

    pub fn immediate(&mut self, kind: Arithmetic, is_wide: bool, place: impl Into<Place>, number: i32) {
        let (opcode, size) = if i8::try_from(number).is_ok() { (0x83, 1) } else { (0x81, 4) };
        self.emit(&[opcode], is_wide, Host(kind as u8), place);
        self.bytes.extend(&number.to_le_bytes()[..size]);
    }

    /// Compares with zero those bits of a byte that a mask has.
    pub fn test_byte(&mut self, place: impl Into<Place>, mask: u8) {
        self.emit(&[0xf6], false, Host(0), place);
        self.bytes.push(mask);
    }

    /// Without a count, it is in CX.
    pub fn shift(&mut self, kind: Shift, is_wide: bool, register: Host, count: Option<u8>) {
        self.emit(&[if count.is_some() { 0xc1 } else { 0xd3 }], is_wide, Host(kind as u8), register);
        self.bytes.extend(count);
    }

    pub fn wide(&mut self, kind: Wide, is_wide: bool, operand: Host) {
        self.emit(&[0xf7], is_wide, Host(kind as u8), operand);
    }

    /// It leaves the flags as they are.
    pub fn constant(&mut self, register: Host, number: u64) {
        if let Ok(number) = i32::try_from(number as i64) {
            self.emit(&[0xc7], number < 0, Host(0), register);
            self.bytes.extend(number.to_le_bytes());
        } else {
            self.bytes.extend([0x48 | register.0 >> 3, 0xb8 | register.0 & 7]);
            self.bytes.extend(number.to_le_bytes());
        }
    }

    /// Sets AX to whether the condition holds.
    pub fn set_if(&mut self, condition: Condition) {
        self.emit(&[0x0f, 0x90 | condition as u8], false, Host(0), AX);
        self.emit(ZERO_EXTEND_BYTE, false, AX, AX);
    }

    pub fn move_if(&mut self, condition: Condition, register: Host, place: impl Into<Place>) {
        self.emit(&[0x0f, 0x40 | condition as u8], true, register, place);
    }

    fn gap(&mut self, opcode: &[u8]) -> Gap {
        self.bytes.extend(opcode);
        self.bytes.extend([0; 4]);
        Gap(self.here() - 4)
    }

    /// Until its gap is filled, it goes to the next instruction.
    pub fn jump_if(&mut self, condition: Condition) -> Gap {
        self.gap(&[0x0f, 0x80 | condition as u8])
    }

    pub fn fill(&mut self, gap: Gap, target: usize) {
        self.bytes[gap.0 - self.origin..][..4].copy_from_slice(&distance(gap, target));
    }

    pub fn jump(&mut self, target: usize) {
        let gap = self.gap(&[0xe9]);
        self.fill(gap, target);
    }

    pub fn call(&mut self, target: usize) {
        let gap = self.gap(&[0xe8]);
        self.fill(gap, target);
    }

    /// Jumps to the offset in the buffer that CX holds. It changes DX.
    pub fn jump_to_offset(&mut self) {
        let gap = self.gap(&[0x48, LOAD_ADDRESS[0], DX.0 << 3 | 5]);
        self.fill(gap, 0);
        self.arithmetic(Arithmetic::Add, true, CX, DX);
        self.emit(&[0xff], false, Host(4), CX);
    }

    pub fn call_register(&mut self, register: Host) {
        self.emit(&[0xff], false, Host(2), register);
    }

    pub fn push(&mut self, register: Host) {
        self.emit(&[0xff], false, Host(6), register);
    }

    pub fn pop(&mut self, register: Host) {
        self.emit(&[0x8f], false, Host(0), register);
    }

    pub fn go_back(&mut self) {
        self.bytes.push(0xc3);
    }
}
