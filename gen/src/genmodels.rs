//! Models in C. A description only names them. What one reads and writes is known once it has been compiled for a
//! target, and only then are its opcode's builtin and patterns derived.

use rcc_base::{Diagnostics, Location};
use rcc_machine::{Effects, Field, FieldKind, Id, Machine, Model, ModelFile, Opcode, Span};

use crate::reader::Reader;
use crate::syntax::{Form, Node, Result};
use crate::{Generator, genselect};

/// `(define_models "PATH" "SOURCE")`. Where a description gives only the path, the reader has added the source.
pub fn define_models(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let path = generator.text(form.take("a file's name")?.string()?);
    let source = generator.machine.add_text(form.take("its source")?.string()?);
    generator.machine.add(ModelFile { path, source });
    Ok(())
}

/// Records the `model` clause of an opcode. One that declares its effects needs nothing more.
pub fn add(
    generator: &mut Generator<'_>,
    opcode: Id<Opcode>,
    function: &Node,
    condition: &str,
    is_settled: bool,
) -> Result<()> {
    let (first, end) = (generator.inherited_model_files, generator.machine.model_files.len());
    if first == end {
        return Err(function.error("a model needs a file; name one with (define_models \"FILE\")"));
    }
    let model = Model {
        opcode,
        function: generator.text(function.string()?),
        files: Span::new(first, end - first),
        condition: generator.text(condition),
        is_settled,
        formulas: Span::EMPTY,
        origin: generator.origin(function.location),
    };
    generator.machine.add(model);
    Ok(())
}

/// What must be assumed of a model that has not been compiled.
pub fn unknown_effects(fields: &[Field]) -> Effects {
    let registers = fields.iter().enumerate().filter(|(_, field)| field.kind == FieldKind::Register);
    let all = registers.map(|(index, _)| 1 << index).sum();
    Effects { read_operands: all, written_operands: all, loads: true, stores: true, is_volatile: true, ..Effects::NONE }
}

/// Gives models the effects that have been inferred, and derives their patterns. Faults are reported at the locations.
pub fn settle_models(machine: &mut Machine, models: &[(Id<Model>, Effects, Location)], diagnostics: &Diagnostics) {
    let reader = Reader::new(machine, diagnostics);
    let mut generator = Generator::new(machine, &reader, diagnostics);
    for &(id, effects, location) in models {
        let model = generator.machine[id];
        generator.machine.row_mut(id).is_settled = true;
        generator.machine.row_mut(model.opcode).effects = generator.machine.add(effects);
        if let Err(error) = genselect::derive_for_model(&mut generator, &model, location) {
            diagnostics.report(error);
        }
    }
    generator.run();
}
