//! Steps from a frame to its caller's, by the frame descriptions.

use addr2line::gimli::{
    self, BaseAddresses, CfaRule, DebugFrame, EhFrame, LittleEndian, RegisterRule, RiscV, UnwindContext, UnwindSection,
};

use crate::Bytes;

pub type Registers = [u64; 32];

/// Reads the word at an address.
type Memory<'m> = &'m mut dyn FnMut(u64) -> u64;

pub struct Frames<'d> {
    /// `.eh_frame`, after its address.
    pub loaded: (u64, &'d [u8]),
    /// `.debug_frame`.
    pub unloaded: &'d [u8],
    pub word_bytes: u8,
}

impl Frames<'_> {
    /// The return address of the frame at an address, and the caller's registers.
    pub fn unwind(&self, address: u64, registers: &Registers, memory: Memory) -> Option<(u64, Registers)> {
        let mut loaded = EhFrame::new(self.loaded.1, LittleEndian);
        let mut unloaded = DebugFrame::new(self.unloaded, LittleEndian);
        loaded.set_address_size(self.word_bytes);
        unloaded.set_address_size(self.word_bytes);
        let bases = BaseAddresses::default().set_eh_frame(self.loaded.0);
        unwind_by(&loaded, &bases, address, registers, memory)
            .or_else(|| unwind_by(&unloaded, &bases, address, registers, memory))
    }
}

fn unwind_by<'d, Section: UnwindSection<Bytes<'d>>>(
    section: &Section,
    bases: &BaseAddresses,
    address: u64,
    registers: &Registers,
    memory: Memory,
) -> Option<(u64, Registers)> {
    let description = section.fde_for_address(bases, address, Section::cie_from_offset).ok()?;
    let mut context = UnwindContext::new();
    let row = description.unwind_info_for_address(section, bases, &mut context, address).ok()?;
    let value = |register: gimli::Register| registers.get(usize::from(register.0)).copied();
    let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() else { return None };
    let (frame, mut restored) = (value(register)?.wrapping_add_signed(offset), *registers);
    restored[usize::from(RiscV::SP.0)] = frame;
    for (register, rule) in row.registers() {
        let Some(slot) = restored.get_mut(usize::from(register.0)) else { continue };
        *slot = match *rule {
            RegisterRule::Offset(offset) => memory(frame.wrapping_add_signed(offset)),
            RegisterRule::Register(other) => value(other)?,
            RegisterRule::SameValue => *slot,
            _ => 0,
        };
    }
    Some((*restored.get(usize::from(description.cie().return_address_register().0))?, restored))
}
