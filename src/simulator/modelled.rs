//! Executes the instructions whose meaning is a model in C.

use rcc_machine::{Decoded, FieldKind, Id, Mode, Model, OPERAND_LIMIT, Register, VectorGroup};
use rcc_model::{Fault, Memory, Models};

use crate::Trap;
use crate::hart::{Event, Hart};

/// The program's memory, as the hart sees it.
struct Reach<'h, 'm> {
    hart: &'h mut Hart<'m>,
    trap: Option<Trap>,
}

impl Memory for Reach<'_, '_> {
    fn load(&mut self, address: u64, bytes: u32) -> Option<u64> {
        let (address, mut bits) = (address & self.hart.address_mask(), [0; 8]);
        self.trap = self.hart.read_memory(address, &mut bits[..bytes as usize]).err();
        self.trap.is_none().then_some(u64::from_le_bytes(bits))
    }

    fn store(&mut self, address: u64, bytes: u32, bits: u64) -> Option<()> {
        let address = address & self.hart.address_mask();
        self.trap = self.hart.write_memory(address, &bits.to_le_bytes()[..bytes as usize]).err();
        self.trap.is_none().then_some(())
    }
}

impl Hart<'_> {
    pub(crate) fn run_model(&mut self, model: Id<Model>, decoded: &Decoded) -> Result<(), Trap> {
        let machine = self.machine;
        let fields: Vec<_> = machine.opcode_fields(decoded.opcode).collect();
        let register = |index: usize| Register(decoded.operands[index] as u8);
        let is_pair = |index: usize| fields[index].group == VectorGroup::Count(2) && !machine.target.is_64_bit();
        let operands: [u64; OPERAND_LIMIT] =
            std::array::from_fn(|index| match fields.get(index).map(|field| field.kind) {
                Some(FieldKind::Register) if is_pair(index) => self.read_register(register(index), Mode::DI) as u64,
                Some(FieldKind::Register) => self.registers[register(index).index()],
                _ => decoded.operands[index] as u64,
            });

        let mut models = self.models.take().unwrap_or_else(|| Box::new(Models::new(machine)));
        let mut reach = Reach { hart: self, trap: None };
        let (outcome, trap) = (models.run(model, &operands, &mut reach), reach.trap);
        self.models = Some(models);
        let written = outcome.map_err(|fault| match fault {
            Fault::Access => trap.unwrap_or(Trap::Illegal),
            Fault::Wrong(report) => Trap::WrongModel(report),
        })?;
        for (index, mode, bits) in written {
            let own = if is_pair(index) { Mode::DI } else { machine.register_mode(register(index)) };
            let mode = if mode.is_float() && register(index).is_float() { mode } else { own };
            self.write_register(register(index), mode, u128::from(bits) & mode.mask());
            self.record(Event::Register(register(index)));
        }
        Ok(())
    }
}
