//! The description's relocations and relaxations, in the form in which they are used.

use cranelift_entity::SecondaryMap;
use object::elf;
use rcc_base::Arrange;
use rcc_machine::{
    AddressPart, BinaryOperator, BitRun, Expression, Extension, Isa, LinkVariable, Machine, PositionIndependence,
    Query, R_RISCV_VENDOR, Relaxation, RelocationAction, RelocationData, RelocationType, Role, Target, TargetMachine,
};
use rustc_hash::FxHashMap;

use crate::state::{File, FileId, Link, Relocation};
use crate::{Failure, Result};

pub struct Kind {
    pub name: &'static str,
    pub number: u32,
    pub action: &'static RelocationAction,
    /// The bytes that it patches, and the bits of them that take the value.
    pub size: u8,
    pub mask: u64,
    pub runs: &'static [BitRun],
    /// It stores the value's bits from `lowest`, up to but not including `width`.
    pub lowest: u8,
    pub width: u8,
    pub slot: Option<LinkVariable>,
    /// The variables of a formula that only adds and subtracts them, each with its sign. Most do, and are faster so.
    pub sum: Option<Vec<(LinkVariable, i64)>>,
    pub is_paired: bool,
    pub is_thread_local: bool,
    pub is_pc_relative: bool,
    /// It adds to or takes from what is there, as half of a difference.
    pub is_cumulative: bool,
    /// The shortest result first.
    pub shortenings: Vec<Shortening>,
}

pub struct Shortening {
    pub rule: &'static Relaxation,
    pub from_size: u32,
    pub to_size: u32,
    pub uses_global_pointer: bool,
}

pub struct Rules {
    pub machine: &'static Machine,
    /// By their rows in the machine. A type with no formula has none.
    kinds: Vec<Option<Kind>>,
    targets: Vec<TargetMachine<'static>>,
    file_targets: SecondaryMap<FileId, usize>,
    /// The instructions that do nothing, the longest first.
    pub fillers: Vec<Vec<u8>>,
}

fn terms(machine: &Machine, formula: rcc_machine::Id<Expression>, sign: i64) -> Option<Vec<(LinkVariable, i64)>> {
    match machine[formula] {
        Expression::Query { query: Query::Integer, node } => {
            let row = LinkVariable::NAMES.iter().find(|row| machine[node] == Expression::Operand(row.1 as u8))?;
            Some(vec![(row.1, sign)])
        }
        Expression::Binary { operator: operator @ (BinaryOperator::Add | BinaryOperator::Subtract), left, right } => {
            let right_sign = if operator == BinaryOperator::Add { sign } else { -sign };
            Some([terms(machine, left, sign)?, terms(machine, right, right_sign)?].concat())
        }
        _ => None,
    }
}

impl Kind {
    fn new(machine: &'static Machine, id: rcc_machine::Id<RelocationType>) -> Option<Kind> {
        let row = &machine[id];
        let (action, runs) = (&machine[row.action?], &machine[row.runs]);
        let names = |variable| machine.formula_names(action.value, variable);
        let (size, width, mask) = match action.data {
            RelocationData::None => {
                (row.size, runs.iter().map(|run| run.from + run.width).max().unwrap_or(0), BitRun::scatter(runs, -1))
            }
            RelocationData::Bits(bits) => (bits.div_ceil(8), bits, u64::MAX >> (64 - bits)),
            RelocationData::Uleb128 => (1, 64, 0),
        };
        let shortening = |rule: &'static Relaxation| {
            let [from_size, to_size] = [rule.from, rule.to]
                .map(|lines| machine[lines].iter().map(|line| u32::from(machine[line.opcode].size)).sum());
            let formulas = rule
                .becomes
                .and_then(|other| machine[other].action)
                .map(|action| machine[action].value)
                .into_iter()
                .chain([rule.condition]);
            let uses_global_pointer =
                formulas.into_iter().any(|formula| machine.formula_names(formula, LinkVariable::GlobalPointer));
            Shortening { rule, from_size, to_size, uses_global_pointer }
        };
        let mut shortenings: Vec<_> = machine.relaxations.iter().filter(|rule| rule.of == id).map(shortening).collect();
        shortenings.arrange_by_key(|shortening| std::cmp::Reverse(shortening.from_size - shortening.to_size));
        let slot = [LinkVariable::AddressSlot, LinkVariable::OffsetSlot, LinkVariable::ModuleSlots]
            .into_iter()
            .find(|&slot| names(slot));
        Some(Kind {
            name: &machine[row.name],
            number: row.number,
            action,
            size,
            mask,
            runs,
            lowest: runs.iter().map(|run| run.from).min().unwrap_or(0),
            width,
            slot,
            sum: terms(machine, action.value, 1),
            is_paired: names(LinkVariable::Pair),
            is_thread_local: names(LinkVariable::ThreadBlock)
                || slot.is_some_and(|slot| slot != LinkVariable::AddressSlot),
            is_pc_relative: names(LinkVariable::Place),
            is_cumulative: names(LinkVariable::Contents),
            shortenings,
        })
    }

    pub fn is_high(&self) -> bool {
        self.action.part == Some(AddressPart::High)
    }

    pub fn is_low(&self) -> bool {
        self.action.part == Some(AddressPart::Low)
    }
}

/// What may be put into an object's code. Only its flag says whether all of it may be compressed.
fn isa_of(file: &File, xlen: u32) -> Isa {
    let mut isa = file.architecture.and_then(Isa::from_attribute).unwrap_or(Isa { xlen, extensions: Vec::new() });
    isa.xlen = xlen;
    if file.flags & elf::EF_RISCV_RVC == 0 {
        isa.extensions.retain(|extension| extension.name != "c" && !extension.name.starts_with("zc"));
    } else if !isa.has_compressed() {
        isa.extensions.push(Extension { is_derived: false, name: "zca".into(), major: 1, minor: 0 });
    }
    isa
}

fn fillers(machine: &Machine) -> Vec<Vec<u8>> {
    let Some(alias) = machine.opcode_with_role(Role::NoOperation) else { return Vec::new() };
    let long = &machine[machine[machine[alias].expansion][0].opcode];
    let short = machine.compressions(long).map(|it| &machine[it.short]).find(|short| short.operands.is_empty());
    [long].into_iter().chain(short).map(|opcode| opcode.bits.to_le_bytes()[..opcode.size.into()].to_vec()).collect()
}

impl Rules {
    /// Also gives each relocation of the link its kind.
    pub fn new(machine: &'static Machine, link: &mut Link) -> Result<Rules> {
        let kinds = machine.rows::<RelocationType>().map(|(id, _)| Kind::new(machine, id)).collect();
        let mut rules =
            Rules { machine, kinds, targets: Vec::new(), file_targets: SecondaryMap::new(), fillers: fillers(machine) };
        let position_independence =
            if link.is_shared() { PositionIndependence::Library } else { PositionIndependence::None };
        let mut known = FxHashMap::default();
        for (id, file) in link.files.iter() {
            rules.file_targets[id] = *known.entry((file.architecture, file.flags)).or_insert_with(|| {
                let target =
                    Target { position_independence, ..Target::bare(isa_of(file, link.word_bytes() as u32 * 8)) };
                rules.targets.push(TargetMachine::new(machine, target));
                rules.targets.len() - 1
            });
        }
        rules.classify(link)?;
        Ok(rules)
    }

    fn classify(&self, link: &mut Link) -> Result {
        let machine = self.machine;
        let find = |vendor: &str, number: u32| {
            machine.relocation_types.iter().position(|row| row.number == number && &machine[row.vendor] == vendor)
        };
        let standard: Vec<_> = (0..=u8::MAX).map(|number| find("", number.into())).collect();
        for section in link.sections.values_mut().filter(|section| section.is_live()) {
            let (mut vendor, mut latest) = (None, None::<usize>);
            for index in 0..section.relocations.len() {
                let Relocation { offset, number, symbol, .. } = section.relocations[index];
                let (name, number) =
                    (vendor.take().filter(|it: &(u32, _)| it.0 == offset).map(|it| it.1), u32::from(number));
                match number {
                    R_RISCV_VENDOR => vendor = Some((offset, link.symbols[symbol].name)),
                    elf::R_RISCV_NONE | elf::R_RISCV_ALIGN => {}
                    elf::R_RISCV_RELAX => {
                        let marked =
                            latest.map(|latest| &mut section.relocations[latest]).filter(|it| it.offset == offset);
                        marked.into_iter().for_each(|relocation| relocation.may_relax = true);
                    }
                    _ => {
                        let row = name.map_or(standard[number as usize], |name| find(name, number));
                        let place = || format!("{}:({}+{offset:#x})", link.files[section.file], section.name);
                        let Some((row, kind)) = row.and_then(|row| Some((row, self.kinds[row].as_ref()?))) else {
                            return Err(unknown(machine, &place(), row, name, number));
                        };
                        if u64::from(offset) + u64::from(self.reach(kind)) > section.data.len() as u64 {
                            return Err(
                                format!("{}: this {} runs past the end of its section", place(), kind.name).into()
                            );
                        }
                        (section.relocations[index].kind, latest) = (row as u16, Some(index));
                    }
                }
            }
        }
        Ok(())
    }

    /// How many bytes a relocation patches, with those of any that follow it.
    pub fn reach(&self, kind: &Kind) -> u32 {
        u32::from(kind.size) + kind.action.followed_by.map_or(0, |next| self.reach(self.kind(next.index() as u16)))
    }

    #[inline]
    pub fn kind(&self, row: u16) -> &Kind {
        self.kinds[usize::from(row)].as_ref().expect("only types with formulas are used")
    }

    pub fn kind_of(&self, relocation: &Relocation) -> Option<&Kind> {
        self.kinds.get(usize::from(relocation.kind))?.as_ref()
    }

    pub fn slot_of(&self, relocation: &Relocation) -> Option<LinkVariable> {
        self.kind_of(relocation)?.slot
    }

    #[inline]
    pub fn target_of(&self, file: FileId) -> &TargetMachine<'static> {
        &self.targets[self.file_targets[file]]
    }
}

fn unknown(machine: &Machine, place: &str, row: Option<usize>, vendor: Option<&str>, number: u32) -> Failure {
    match row.map(|row| &machine[machine.relocation_types[row].name]) {
        Some(name) if number > R_RISCV_VENDOR => {
            format!("{place}: the description of {name} has no 'value' clause").into()
        }
        None if number > R_RISCV_VENDOR => {
            let owner = vendor.map_or_else(String::new, |vendor| format!(" of '{vendor}'"));
            format!("{place}: relocation {number}{owner} is unknown; load its description with -fmd=FILE").into()
        }
        name => Failure::Unsupported(format!(
            "{place}: the relocation {}",
            name.map_or_else(|| number.to_string(), str::to_owned)
        )),
    }
}
