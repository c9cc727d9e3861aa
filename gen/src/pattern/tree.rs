//! A pattern's RTL as the generators work on it, and the operands that it declares.

use rcc_base::{Diagnostic, Location};
use rcc_machine::{Code, CodeClass, CodeSet, Id, MAX_OPERANDS, Machine, Mode, OperandRole, Predicate, Rtx};

use crate::Generator;
use crate::condition::Scope;
use crate::generator::mode_named;
use crate::genregisters::register_named;
use crate::syntax::{Form, Kind, Node, Result};

#[derive(Clone, Debug)]
pub struct Tree {
    pub location: Location,
    pub code: Code,
    pub mode: Mode,
    /// As in [`Rtx`].
    pub value: i64,
    pub children: Vec<Tree>,
    /// The operand that this inner node is, having been a `match_operator` or a label.
    pub binds: Option<u8>,
}

/// What a `match_operand`, `match_scratch` or `match_operator` says.
#[derive(Clone)]
pub struct Operand {
    pub location: Location,
    pub mode: Mode,
    pub predicate: Option<Id<Predicate>>,
    /// The codes that can match. `Reg` stands for any value.
    pub codes: CodeSet,
    pub constraint: Option<Node>,
    pub role: OperandRole,
}

impl Tree {
    pub fn new(location: Location, code: Code, mode: Mode, children: Vec<Tree>) -> Tree {
        Tree { location, code, mode, value: 0, children, binds: None }
    }

    pub fn integer(location: Location, value: i64) -> Tree {
        Tree { value, ..Tree::new(location, Code::ConstInt, Mode::Void, Vec::new()) }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.location, message)
    }

    pub fn literal(&self) -> Option<i64> {
        (self.code == Code::ConstInt).then_some(self.value)
    }

    /// The number of the operand that a leaf stands for.
    pub fn operand(&self) -> Option<usize> {
        matches!(self.code, Code::MatchOperand | Code::MatchScratch | Code::MatchDup).then_some(self.value as usize)
    }

    /// Calls `visit` on every node, parents first.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Tree)) {
        visit(self);
        self.children.iter().for_each(|child| child.walk(visit));
    }

    pub fn any(&self, test: &impl Fn(&Tree) -> bool) -> bool {
        test(self) || self.children.iter().any(|child| child.any(test))
    }

    /// The members of a `parallel`, or else the tree itself.
    pub fn effects(&self) -> &[Tree] {
        if self.code == Code::Parallel { &self.children } else { std::slice::from_ref(self) }
    }

    /// The one `set` among effects that are otherwise clobbers.
    pub fn single_set(&self) -> Option<(&Tree, &Tree)> {
        let mut effects = self.effects().iter().filter(|effect| effect.code != Code::Clobber);
        let set = effects.next().filter(|effect| effect.code == Code::Set && effects.next().is_none())?;
        Some((&set.children[0], &set.children[1]))
    }

    /// Whether all that the effects do is to compute integers from operands that are not memory.
    pub fn is_function(&self, operands: &[Operand]) -> bool {
        let is_foreign = |node: &Tree| match node.operand() {
            Some(number) => {
                !node.mode.is_integer() && !operands[number].is_constant() || operands[number].codes.contains(Code::Mem)
            }
            None => {
                !(node.code.is_operation() || matches!(node.code, Code::Set | Code::ConstInt)) || node.mode.is_float()
            }
        };
        self.effects().iter().all(|effect| effect.code == Code::Clobber || !effect.any(&is_foreign))
    }

    /// Whether the two are the same but for where they were written.
    pub fn is_like(&self, other: &Tree) -> bool {
        (self.code, self.mode, self.value, self.children.len())
            == (other.code, other.mode, other.value, other.children.len())
            && self.children.iter().zip(&other.children).all(|(left, right)| left.is_like(right))
    }

    pub fn add_to(&self, machine: &mut Machine) -> Id<Rtx> {
        let rtx = self.to_rtx(machine);
        machine.add(rtx)
    }

    pub fn to_rtx(&self, machine: &mut Machine) -> Rtx {
        let children: Vec<_> = self.children.iter().map(|child| child.to_rtx(machine)).collect();
        Rtx { code: self.code, mode: self.mode, value: self.value, children: machine.add_all(children) }
    }
}

impl Operand {
    pub fn constraint_text(&self) -> &str {
        self.constraint.as_ref().and_then(|node| node.string().ok()).unwrap_or_default().trim()
    }

    pub fn is_written(&self) -> bool {
        matches!(self.role, OperandRole::Output | OperandRole::InputOutput | OperandRole::Scratch)
    }

    pub fn is_constant(&self) -> bool {
        self.codes.is_subset(CodeSet::CONSTANTS)
    }
}

/// Makes trees, and collects the operands that they declare.
pub struct TreeReader<'g, 'a> {
    pub generator: &'g mut Generator<'a>,
    declared: Vec<Option<Operand>>,
    /// The trees are to be emitted and not matched, so constants may be computed.
    pub is_replacement: bool,
}

impl<'g, 'a> TreeReader<'g, 'a> {
    pub fn new(generator: &'g mut Generator<'a>) -> TreeReader<'g, 'a> {
        TreeReader { generator, declared: Vec::new(), is_replacement: false }
    }

    pub fn effects(&mut self, vector: &Node) -> Result<Vec<Tree>> {
        let vector = crate::operations::expand(self.generator.machine, vector)?;
        vector.vector()?.iter().map(|node| self.tree(node)).collect()
    }

    /// The operands, once every number up to the highest has been declared and every duplicate has its original.
    pub fn operands(&self, at: &Node, trees: &[&Tree]) -> Result<Vec<Operand>> {
        let mut orphan = None;
        for tree in trees {
            tree.walk(&mut |node| {
                let is_declared = self.declared.get(node.value as usize).is_some_and(Option::is_some);
                if matches!(node.code, Code::MatchDup | Code::MatchOpDup) && !is_declared {
                    orphan
                        .get_or_insert_with(|| node.error(format!("there is no operand {} to duplicate", node.value)));
                }
            });
        }
        let missing = |number| at.error(format!("operand {number} is missing, though a later one is used"));
        let operands =
            self.declared.iter().enumerate().map(|(number, operand)| operand.clone().ok_or_else(|| missing(number)));
        orphan.map_or_else(|| operands.collect(), Err)
    }

    fn tree(&mut self, node: &Node) -> Result<Tree> {
        if let Kind::Atom(name) = &node.kind {
            return match &**name {
                "pc" => Ok(Tree::new(node.location, Code::Pc, Mode::Void, Vec::new())),
                _ => Ok(Tree::integer(node.location, self.generator.number(node)?)),
            };
        }
        let mut form = node.form()?;
        let code = match Code::from_name(form.name) {
            Some(code) if code != Code::Computed => code,
            _ if form.name == "subreg" => {
                return Err(node.error("there are no subregs; use truncate, bitcast, lo or hi"));
            }
            _ => return Err(node.unknown("code", form.name, Code::ALL.iter().map(|code| code.name()))),
        };
        let mut tree = Tree::new(node.location, code, mode_named(node, form.mode)?, Vec::new());
        match code {
            _ if code.class() == CodeClass::Match => self.match_form(&mut tree, &mut form)?,
            Code::ConstInt | Code::ConstDouble => self.constant(&mut tree, form.take("a value")?)?,
            Code::Reg => tree.value = self.register(form.take("a register")?)?,
            Code::SymbolRef => return Err(node.error("a pattern cannot name a symbol; use match_operand")),
            _ => self.children(&mut tree, &mut form)?,
        }
        form.finish()?;
        if code == Code::LabelRef && tree.children[0].code == Code::MatchOperand {
            let number = tree.children[0].value as usize;
            self.declared[number].iter_mut().for_each(|operand| operand.role = OperandRole::Label);
        }
        Ok(tree)
    }

    fn children(&mut self, tree: &mut Tree, form: &mut Form<'_>) -> Result<()> {
        let format = tree.code.format();
        for letter in format.chars() {
            let item = form.take(["", "one operand", "two operands", "three operands"][format.len()])?;
            match letter {
                'e' => tree.children.push(self.tree(item)?),
                'E' => tree.children = self.effects(item)?,
                _ => tree.value = self.generator.number(item)?,
            }
        }
        Ok(())
    }

    fn constant(&mut self, tree: &mut Tree, value: &Node) -> Result<()> {
        if value.string().is_err() {
            tree.value = self.generator.number(value)?;
            return Ok(());
        }
        let term = self.generator.compile(value, Scope::Pattern(self.declared.len()))?;
        match self.generator.constant_value(term) {
            Some(constant) => tree.value = constant,
            None if self.is_replacement => (tree.code, tree.value) = (Code::Computed, term.index() as i64),
            None => return Err(value.error("only a constant that is emitted can be computed; use match_operand")),
        }
        Ok(())
    }

    /// A register's name, its number, or a constant that gives the number.
    fn register(&self, node: &Node) -> Result<i64> {
        let machine = &*self.generator.machine;
        match self.generator.number(node) {
            Ok(number) if (number as usize) < machine.registers.len() => Ok(number),
            _ => register_named(machine, node.word()?, node.location).map(|register| i64::from(register.0)),
        }
    }

    fn match_form(&mut self, tree: &mut Tree, form: &mut Form<'_>) -> Result<()> {
        tree.value = form.take("an operand's number")?.integer_in(0..=MAX_OPERANDS as i64 - 1)?;
        let (location, mode) = (tree.location, tree.mode);
        let mut operand = Operand {
            location,
            mode,
            predicate: None,
            codes: CodeSet::ALL,
            constraint: None,
            role: OperandRole::Input,
        };
        if matches!(tree.code, Code::MatchOperand | Code::MatchOperator)
            && let Some(name) = form.optional()
            && !name.string()?.is_empty()
        {
            let predicate = self.generator.named::<Predicate>("predicate", name.string()?, name.location)?;
            (operand.predicate, operand.codes) = (Some(predicate), self.generator.machine[predicate].codes);
        }
        match tree.code {
            Code::MatchDup => return Ok(()),
            Code::MatchOpDup | Code::MatchOperator => {
                tree.children = self.effects(form.take("a vector of operands")?)?
            }
            _ => operand.constraint = form.optional().map(|node| node.string().map(|_| node.clone())).transpose()?,
        }
        match tree.code {
            Code::MatchOpDup => return Ok(()),
            Code::MatchScratch => (operand.role, operand.codes) = (OperandRole::Scratch, CodeSet::of(&[Code::Reg])),
            _ if self.is_replacement => {
                return Err(tree.error("what is emitted can only duplicate an operand; use match_dup"));
            }
            Code::MatchOperator => operand.role = OperandRole::Operator,
            _ => {}
        }
        let number = tree.value as usize;
        self.declared.resize(self.declared.len().max(number + 1), None);
        match self.declared[number].replace(operand) {
            None => Ok(()),
            // A name that stands for an operand has been used twice.
            Some(first) if first.location == location && tree.code == Code::MatchOperand => {
                tree.code = Code::MatchDup;
                Ok(())
            }
            Some(first) => Err(tree
                .error(format!("operand {number} is numbered twice; use (match_dup {number}) to repeat it"))
                .with_note(first.location, "it is first used here")),
        }
    }
}
