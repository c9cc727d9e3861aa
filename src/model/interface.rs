//! How a model's parameters and result stand for its opcode's operands, and the wrappers in C that connect them.

use std::fmt::Write;

use rcc_base::{Arrange, Diagnostic};
use rcc_front::{FunctionId, TranslationUnit, Type, TypeKind, Types};
use rcc_machine::{Field, FieldKind, Machine, Mode, OPERAND_LIMIT, OpcodeId};

/// A parameter whose name is a field's with this after it points to where that register's new value goes.
const OUTPUT_SUFFIX: &str = "_out";

pub struct Interface {
    /// The positions of the operands that are parameters.
    pub inputs: Vec<usize>,
    /// A bit for each of those that is a register.
    pub registers_read: u8,
    /// The registers that are written, in the order of the syntax, each with the mode of its value.
    pub outputs: Vec<(usize, Mode)>,
    /// Statements that call the model with `__in0` and on, and leave its results in `__out`.
    body: String,
}

pub fn run_wrapper(opcode: OpcodeId) -> String {
    format!("__rcc_run_{}", opcode.index())
}

pub fn value_wrapper(opcode: OpcodeId, output: usize) -> String {
    format!("__rcc_value_{}_{output}", opcode.index())
}

/// A type of the same size and kind.
fn spelling(types: &Types, ty: Type) -> Option<String> {
    let integer = ["char", "short", "int", "long long"].get(types.size(ty).checked_ilog2()? as usize)?;
    match types.mode(ty) {
        Mode::SF if types.is_real(ty) => Some("float".into()),
        Mode::DF if types.is_real(ty) => Some("double".into()),
        _ if types.is_pointer(ty) => Some("void *".into()),
        _ if matches!(types.kind(ty), TypeKind::Bool) => Some("_Bool".into()),
        _ => types
            .is_integer(ty)
            .then(|| format!("{} {integer}", if types.is_signed(ty) { "signed" } else { "unsigned" })),
    }
}

/// What a register holds for a value: a float's bits, and an `unsigned` sign-extended as the psABI has it.
fn register_bits(types: &Types, ty: Type, value: &str) -> Option<(Mode, String)> {
    let own = spelling(types, ty)?;
    Some(match types.mode(ty) {
        mode if mode.is_float() => (mode, format!("((union {{ {own} value; long long bits; }}){{ {value} }}).bits")),
        _ if types.is_pointer(ty) => (Mode::DI, format!("(long)({value})")),
        _ => (Mode::DI, format!("({})({value})", if types.size(ty) == 4 { "int" } else { &own })),
    })
}

impl Interface {
    pub fn new(
        machine: &Machine,
        opcode: OpcodeId,
        unit: &TranslationUnit,
        function: FunctionId,
    ) -> Result<Interface, Diagnostic> {
        let (types, definition) = (&unit.types, &unit[function]);
        let fields: Vec<&Field> = machine.opcode_fields(opcode).collect();
        let position = |name: &str| fields.iter().position(|field| machine.is_text(field.name, name));
        let is_register = |index: &usize| fields[*index].kind == FieldKind::Register;
        let unsuited = |location| {
            Diagnostic::error(
                location,
                "an operand of a model is an integer of up to 64 bits, a pointer, a float or a double",
            )
        };
        let (mut inputs, mut outputs, mut arguments, mut body) = (Vec::new(), Vec::new(), Vec::new(), String::new());

        for parameter in
            definition.body.iter().flat_map(|body| &unit[body.parameters]).map(|&parameter| &unit[parameter])
        {
            let name = parameter.name.as_str();
            let output = name
                .strip_suffix(OUTPUT_SUFFIX)
                .and_then(position)
                .filter(is_register)
                .zip(types.pointee(parameter.ty));
            if let Some(index) = position(name) {
                let own = spelling(types, parameter.ty).ok_or_else(|| unsuited(parameter.location))?;
                inputs.push(index);
                arguments.push(match types.mode(parameter.ty).is_float() {
                    true => format!("((union {{ long long bits; {own} value; }}){{ __in{index} }}).value"),
                    false if types.is_pointer(parameter.ty) => format!("(void *)(long)__in{index}"),
                    false => format!("({own})__in{index}"),
                });
            } else if let Some((index, ty)) = output {
                let own = spelling(types, ty).ok_or_else(|| unsuited(parameter.location))?;
                let _ = write!(body, "{own} __cell{index} = 0; ");
                arguments.push(format!("(void *)&__cell{index}"));
                outputs.extend(register_bits(types, ty, &format!("__cell{index}")).map(|bits| (index, bits)));
            } else {
                let message = format!("'{name}' is not a field of '{}'", machine.opcode_syntax(opcode));
                return Err(Diagnostic::error(parameter.location, message));
            }
        }

        let call = format!("({})({})", definition.name, arguments.join(", "));
        let result = types.signature(definition.ty).map_or(Type::VOID, |signature| signature.result);
        if types.is_void(result) {
            let _ = write!(body, "{call}; ");
        } else {
            let is_unwritten = |index: &usize| outputs.iter().all(|output| output.0 != *index);
            let unnamed: Vec<usize> =
                (0..fields.len()).filter(is_register).filter(is_unwritten).filter(|it| !inputs.contains(it)).collect();
            let index = if let [only] = unnamed[..] {
                Some(only)
            } else {
                position("rd").filter(is_register).filter(is_unwritten)
            };
            let index = index.ok_or_else(|| {
                let message = format!(
                    "no one register of '{}' is left for the result; use a parameter 'FIELD{OUTPUT_SUFFIX}'",
                    machine.opcode_syntax(opcode)
                );
                Diagnostic::error(definition.location, message)
            })?;
            let _ = write!(body, "__auto_type __result = {call}; ");
            outputs
                .push((index, register_bits(types, result, "__result").ok_or_else(|| unsuited(definition.location))?));
        }
        outputs.arrange_by_key(|output| output.0);
        for (number, (_, (_, bits))) in outputs.iter().enumerate() {
            let _ = write!(body, "__out[{number}] = {bits}; ");
        }
        Ok(Interface {
            registers_read: inputs.iter().copied().filter(is_register).map(|index| 1 << index).sum(),
            inputs,
            outputs: outputs.into_iter().map(|(index, (mode, _))| (index, mode)).collect(),
            body,
        })
    }

    /// One function that runs the model, and one that returns each of its results.
    pub fn wrappers(&self, opcode: OpcodeId) -> String {
        let list = |prefix: &str| {
            (0..OPERAND_LIMIT).map(|index| format!("{prefix}__in{index}")).collect::<Vec<_>>().join(", ")
        };
        let (run, parameters, arguments) = (run_wrapper(opcode), list("long long "), list(""));
        let mut text =
            format!("__attribute__((flatten)) void {run}(long long *__out, {parameters}) {{ {} }}\n", self.body);
        for output in 0..self.outputs.len() {
            let name = value_wrapper(opcode, output);
            let body = format!("long long __out[{OPERAND_LIMIT}]; {run}(__out, {arguments}); return __out[{output}];");
            let _ = writeln!(text, "__attribute__((flatten)) long long {name}({parameters}) {{ {body} }}");
        }
        text
    }
}
