//! Extensions, architecture shorthands and named conditions.

use rcc_machine::{ArchShorthand, Condition, Core, ExtensionDefinition, Processor, Span, Text};

use crate::Generator;
use crate::condition::Scope;
use crate::syntax::{Form, Node, Result, comma_list};

/// `(define_extension "NAME" (version MAJOR MINOR) (implies "A,B") (conflicts "C"))`
pub fn define_extension(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = form.take("a name")?;
    let text = name.word()?;
    let is_valid = text
        .starts_with(|first: char| first.is_ascii_lowercase() && (text.len() == 1 || "xzs".contains(first)))
        && text.ends_with(|last: char| last.is_ascii_lowercase())
        && text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    if !is_valid {
        return Err(
            name.error("an extension's name is in lower case, starts with 'x', 'z' or 's', and ends with a letter")
        );
    }
    hide_built_in(generator, text);
    let mut extension = ExtensionDefinition {
        name: generator.unique_name("extension", name, |old: &ExtensionDefinition| Some(old.origin))?,
        major: 1,
        minor: 0,
        implies: Span::EMPTY,
        conflicts: Span::EMPTY,
        given_by: Span::EMPTY,
        is_automatic: generator.is_extension,
        origin: generator.origin(name.location),
    };
    for clause in form.remaining() {
        let mut clause = clause.form()?;
        match clause.name {
            "version" => {
                extension.major = clause.take("a major version")?.integer_in(0..=999)? as u32;
                extension.minor = clause.take("a minor version")?.integer_in(0..=999)? as u32;
            }
            "implies" => extension.implies = extension_list(generator, clause.take("extensions")?)?,
            "conflicts" => extension.conflicts = extension_list(generator, clause.take("extensions")?)?,
            "given_by" => {
                let lists: Result<Vec<_>> =
                    clause.remaining().iter().map(|it| Ok(generator.text(it.word()?))).collect();
                extension.given_by = generator.machine.add_all(lists?);
            }
            other => return Err(clause.node.unknown("clause", other, ["version", "implies", "conflicts", "given_by"])),
        }
        clause.finish()?;
    }
    generator.machine.add(extension);
    Ok(())
}

/// A user's file may have described a standard extension before rcc did. It keeps the name, and the built-in
/// instructions stay off.
fn hide_built_in(generator: &mut Generator<'_>, name: &str) {
    let Some(old) = generator.machine.find::<ExtensionDefinition>(name) else { return };
    if generator.is_extension && !generator.machine[old].is_automatic && name.starts_with(['z', 's']) {
        let row = generator.machine.row_mut(old);
        (row.name, row.given_by) = (Text::EMPTY, Span::EMPTY);
    }
}

fn extension_list(generator: &mut Generator<'_>, list: &Node) -> Result<Span<Text>> {
    let mut names = Vec::new();
    for name in comma_list(list.string()?) {
        let extension = generator.named::<ExtensionDefinition>("extension", name, list.location)?;
        names.push(generator.machine[extension].name);
    }
    Ok(generator.machine.add_all(names))
}

/// `(define_arch "NAME" "rv64i...")`. The expansion may begin with an earlier name.
pub fn define_arch(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = generator.new_name("architecture", form.take("a name")?, |_: &ArchShorthand| None)?;
    let string = form.take("an architecture string")?;
    let text: String = string.string()?.split_whitespace().collect();
    let isa = generator.machine.parse_arch(&text).map_err(|message| string.error(message))?;
    let expansion = generator.text(&isa.arch_string());
    generator.machine.add(ArchShorthand { name, expansion });
    Ok(())
}

/// `(define_processor "NAME,NAME" "CORE" "rv64i...")`
pub fn define_processor(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let (names, core) = (form.take("names")?.word()?, form.take("a core")?);
    let core = generator.named::<Core>("core", core.word()?, core.location)?;
    let string = form.take("an architecture string")?;
    let text: String = string.string()?.split_whitespace().collect();
    let standard = text.split("_x").next().unwrap_or_default();
    generator.machine.parse_arch(standard).map_err(|message| string.error(message))?;
    let arch = generator.text(&text);
    for name in comma_list(names) {
        let name = generator.text(name);
        generator.machine.add(Processor { name, arch, core });
    }
    Ok(())
}

/// `(define_condition "NAME" "EXPRESSION")`
pub fn define_condition(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = generator.new_name("condition", form.take("a name")?, |_: &Condition| None)?;
    let value = generator.compile(form.take("an expression")?, Scope::Target)?;
    generator.machine.add(Condition { name, value });
    Ok(())
}
