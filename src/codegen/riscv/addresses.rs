//! How the address of a symbol is formed, under each code model and each model of thread-local storage.

use rcc_machine::{CodeModel, Mode, PositionIndependence, Target};
use rcc_rtl::{Builder, Effects, Op, Purity, Symbol, SymbolData, TlsModel, Value};

use super::Hooks;
use crate::Context;
use crate::emit::{self, Operand, standard_pattern};
use crate::library;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// In the lowest or highest 2 GiB, so that a load or store can hold the low part.
    Absolute,
    /// Within 2 GiB of the code.
    Relative,
    /// Anywhere: the global offset table has its address.
    Table,
    /// Anywhere: a literal beside the code has its address.
    Literal,
}

pub fn reach(symbol: &SymbolData, target: &Target) -> Reach {
    let is_position_independent = target.position_independence != PositionIndependence::None;
    match target.code_model {
        _ if is_position_independent && !symbol.binds_locally(target) => Reach::Table,
        CodeModel::Medlow if !is_position_independent => Reach::Absolute,
        CodeModel::Large => Reach::Literal,
        // Address zero may be out of the code's reach.
        _ if symbol.may_be_absent() => Reach::Table,
        _ => Reach::Relative,
    }
}

/// Whether a relocation may carry this offset. One far outside the object could leave the code model's range.
pub fn allows_addend(symbol: &SymbolData, target: &Target, offset: i64) -> bool {
    let is_near = offset.unsigned_abs() < symbol.size.max(1 << 12) && Mode::SI.wrap(offset) == offset;
    offset == 0 || is_near && reach(symbol, target) != Reach::Table
}

impl Hooks {
    /// Loads a symbol's address, plus an offset that [`allows_addend`].
    pub fn load_symbol(
        &self,
        builder: &mut Builder,
        context: &Context,
        destination: Value,
        symbol: Symbol,
        offset: i64,
    ) {
        let code = match reach(&context.module[symbol], context.target) {
            Reach::Absolute => self.absolute_address,
            Reach::Relative => self.relative_address,
            Reach::Table => self.got_address,
            Reach::Literal => self.literal_address,
        };
        let address = builder.symbol_address(symbol, offset);
        emit::insn(builder, context.machine, code, &[destination], &[address]);
    }

    /// The base to which a load or store adds the low part of an absolute address.
    pub fn high_part(&self, builder: &mut Builder, context: &Context, address: Value) -> Value {
        let high = builder.new_variable(context.target.word_mode());
        emit::insn(builder, context.machine, self.high, &[high], &[address]);
        high
    }
}

/// The address of this thread's instance of a symbol. With `effects`, it stays between the calls around it.
pub fn thread_local(
    builder: &mut Builder,
    context: &mut Context,
    symbol: Symbol,
    declared: TlsModel,
    effects: Effects,
) -> Value {
    let data = &context.module[symbol];
    let implied = match context.target.position_independence {
        PositionIndependence::Library => TlsModel::GlobalDynamic,
        _ if data.binds_locally(context.target) => TlsModel::LocalExec,
        _ => TlsModel::InitialExec,
    };
    let model = declared.max(implied);
    let name = match model {
        TlsModel::GlobalDynamic if context.options.has_tls_descriptors => "tls_descriptor",
        TlsModel::GlobalDynamic => "tls_global_dynamic",
        TlsModel::InitialExec => "tls_initial_exec",
        TlsModel::LocalExec => "tls_local_exec",
    };
    let operands = [Operand::Output, Operand::Input(builder.symbol_address(symbol, 0))];
    let insn = emit::pattern(builder, context.machine, standard_pattern(context.machine, name), &operands);
    let address = builder[insn].result();
    if model == TlsModel::GlobalDynamic && !context.options.has_tls_descriptors {
        let purity = if effects == Effects::NONE { Purity::Const } else { Purity::Pure };
        let found =
            library::call(builder, context, "__tls_get_addr", purity, Some(context.target.word_mode()), &[address]);
        return found.expect("the call has a result");
    }
    if let Op::Machine(_, own) = &mut builder[insn].op {
        *own = effects;
    }
    address
}
