//! Finds the alias by which an instruction is best known: `ret` for `jalr zero,0(ra)`.

use rcc_base::Arrange;
use rcc_machine::{Machine, Opcode, OpcodeId, OpcodeKind};

use crate::operand::Operands;
use crate::{Encoder, Operand};

pub(crate) struct Aliases {
    /// Each opcode with one of its aliases. Those with fewer operands say more, and so come first.
    pairs: Vec<(OpcodeId, OpcodeId)>,
    has_alias: Vec<bool>,
}

impl Aliases {
    pub fn all(machine: &Machine) -> Aliases {
        Aliases::new(machine, |_, _| true)
    }

    /// Those that are compressed where the instruction itself is not.
    pub fn compressible(machine: &Machine) -> Aliases {
        Aliases::new(machine, |alias, opcode| alias.compression.is_some() && opcode.compression.is_none())
    }

    fn new(machine: &Machine, is_wanted: impl Fn(&Opcode, &Opcode) -> bool) -> Aliases {
        let aliases = machine.rows::<Opcode>().filter(|(_, opcode)| opcode.kind == OpcodeKind::Alias);
        let mut pairs: Vec<_> = aliases.map(|(id, alias)| (machine[alias.expansion][0].opcode, id)).collect();
        pairs.retain(|&(opcode, alias)| is_wanted(&machine[alias], &machine[opcode]));
        pairs.arrange_by_key(|&(opcode, alias)| (opcode, machine[alias].operands.len(), alias));
        let mut has_alias = vec![false; machine.opcodes.len()];
        pairs.iter().for_each(|(opcode, _)| has_alias[opcode.index()] = true);
        Aliases { pairs, has_alias }
    }

    #[inline]
    pub fn prefer(
        &self,
        encoder: &Encoder<'_>,
        opcode: OpcodeId,
        operands: &[Operand],
    ) -> Option<(OpcodeId, Operands)> {
        if self.has_alias[opcode.index()] { self.search(encoder, opcode, operands) } else { None }
    }

    fn search(&self, encoder: &Encoder<'_>, opcode: OpcodeId, operands: &[Operand]) -> Option<(OpcodeId, Operands)> {
        if operands.iter().any(|operand| matches!(operand, Operand::Address(address) if address.operator.is_some())) {
            return None;
        }
        let machine = &encoder.machine;
        let pairs = &self.pairs[self.pairs.partition_point(|pair| pair.0 < opcode)..];
        let (alias, own) = pairs.iter().take_while(|pair| pair.0 == opcode).find_map(|&(_, alias)| {
            let sources = encoder.bind(machine[machine[alias].expansion][0].operands, operands)?;
            let sources = &sources[..machine[alias].operands.len()];
            let own: Operands =
                sources.iter().map(|&source| operands.get(usize::from(source)).copied()).collect::<Option<_>>()?;
            encoder.encode(alias, |index| &own[index]).map(|_| (alias, own))
        })?;
        self.prefer(encoder, alias, &own).or(Some((alias, own)))
    }
}
