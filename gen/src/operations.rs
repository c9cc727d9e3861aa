//! Names for expressions: `let` within one definition, and `define_operation` for all. Both are replaced by what they
//! stand for before any RTL is read, so no tool needs to know of them.

use std::borrow::Cow;

use rcc_base::Location;
use rcc_machine::{Code, Machine, NamedOperation};

use crate::Generator;
use crate::reader::parse;
use crate::syntax::{Form, Kind, Node, Result, split_mode};

/// How many nodes one expression may grow to, and how deeply operations may use each other.
const SIZE_LIMIT: usize = 20_000;
const DEPTH_LIMIT: usize = 200;

/// `(define_operation "NAME" (PARAMETER...) "DOCUMENTATION" BODY)`
pub fn define_operation(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = form.take("a name")?;
    if Code::from_name(name.word()?).is_some() || name.word()? == "let" {
        return Err(name.error(format!("'{}' is part of RTL", name.word()?)));
    }
    let parameters = form.take("its parameters")?.list()?.iter().map(Node::atom).collect::<Result<Vec<_>>>()?;
    let documentation = form.take("documentation")?.string()?.split_whitespace().collect::<Vec<_>>().join(" ");
    let operation = NamedOperation {
        name: generator.new_name("operation", name, |_: &NamedOperation| None)?,
        parameters: generator.text(&parameters.join(" ")),
        documentation: generator.text(&documentation),
        body: generator.text(&form.take("a body")?.to_string()),
    };
    generator.machine.add(operation);
    Ok(())
}

/// The expression with no named operation and no `let` left in it.
pub fn expand<'n>(machine: &Machine, node: &'n Node) -> Result<Cow<'n, Node>> {
    fn has_names(machine: &Machine, node: &Node) -> bool {
        let head = node.head();
        head == "let"
            || Code::from_name(head).is_none() && machine.find::<NamedOperation>(head).is_some()
            || node.items().iter().any(|item| has_names(machine, item))
    }
    if !has_names(machine, node) {
        return Ok(Cow::Borrowed(node));
    }
    let mut expander = Expander { machine, root: node, size: 0 };
    expander.expand(node, &Scope::default(), 0).map(Cow::Owned)
}

#[derive(Clone, Default)]
struct Scope {
    values: Vec<(String, Node)>,
    /// Within an operation's body: where it was used, and what the modes `M` and `A` are.
    usage: Option<(Location, [String; 2])>,
}

struct Expander<'a> {
    machine: &'a Machine,
    root: &'a Node,
    size: usize,
}

fn size_of(node: &Node) -> usize {
    1 + node.items().iter().map(size_of).sum::<usize>()
}

fn written_mode(node: &Node) -> Option<&str> {
    split_mode(node.items().first().unwrap_or(node).atom().ok()?).1
}

impl Expander<'_> {
    fn grow(&mut self, nodes: usize, depth: usize) -> Result<()> {
        self.size += nodes;
        if self.size > SIZE_LIMIT || depth > DEPTH_LIMIT {
            return Err(self.root.error("this is too large once its names are replaced; write a model in C"));
        }
        Ok(())
    }

    fn expand(&mut self, node: &Node, scope: &Scope, depth: usize) -> Result<Node> {
        self.grow(1, depth)?;
        let location = scope.usage.as_ref().map_or(node.location, |usage| usage.0);
        if let Kind::Atom(name) = &node.kind
            && let Some((_, value)) = scope.values.iter().rfind(|(bound, _)| *bound == **name)
        {
            self.grow(size_of(value), depth)?;
            return Ok(value.clone());
        } else if node.head() == "let" {
            return self.bind(node.form()?, scope.clone(), depth);
        }

        let mut copy = Node { location, kind: node.kind.clone() };
        let has_head = !node.head().is_empty();
        for (index, item) in copy.items_mut().iter_mut().enumerate() {
            *item = if index == 0 && has_head { head(item, scope)? } else { self.expand(item, scope, depth + 1)? };
        }
        match self.machine.find::<NamedOperation>(copy.head()) {
            Some(operation) => self.apply(&self.machine[operation], copy.form()?, depth),
            None => Ok(copy),
        }
    }

    /// `(let ((NAME VALUE)...) BODY)`. A value may use the names before it.
    fn bind(&mut self, mut form: Form<'_>, mut scope: Scope, depth: usize) -> Result<Node> {
        for binding in form.take("a list of (NAME VALUE)")?.list()? {
            let [name, value] = binding.list()? else { return Err(binding.error("expected (NAME VALUE)")) };
            let value = self.expand(value, &scope, depth + 1)?;
            scope.values.push((name.atom()?.to_owned(), value));
        }
        let body = form.take("a body")?;
        form.finish()?;
        self.expand(body, &scope, depth + 1)
    }

    fn apply(&mut self, operation: &NamedOperation, form: Form<'_>, depth: usize) -> Result<Node> {
        let parameters = self.machine[operation.parameters].split_whitespace().map(str::to_owned);
        let count = parameters.clone().count();
        if form.rest.len() != count {
            let plural = if count == 1 { "" } else { "s" };
            return Err(form.node.error(format!("'{}' takes {count} operand{plural}", form.name)));
        }
        let first = form.rest.first().and_then(written_mode).unwrap_or("X");
        let result = form.mode.or_else(|| form.rest.iter().find_map(written_mode)).unwrap_or("X");
        let scope = Scope {
            values: parameters.zip(form.rest.iter().cloned()).collect(),
            usage: Some((form.node.location, [result, first].map(str::to_owned))),
        };
        let body = parse(&self.machine[operation.body], form.node.location)?;
        self.expand(&body[0], &scope, depth + 1)
    }
}

fn head(node: &Node, scope: &Scope) -> Result<Node> {
    let Some((location, [result, first])) = &scope.usage else { return Ok(node.clone()) };
    Ok(match split_mode(node.atom()?) {
        (name, Some("M")) => Node::new_atom(*location, &format!("{name}:{result}")),
        (name, Some("A")) => Node::new_atom(*location, &format!("{name}:{first}")),
        _ => Node::new_atom(*location, node.atom()?),
    })
}
