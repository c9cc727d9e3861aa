//! The actions of the options that harden or instrument code.

use rcc_base::Sanitizers;
use rcc_rtl::Zeroing;

use super::Settings;
use crate::Result;

impl Settings {
    pub(super) fn set_zeroing(&mut self, choice: &str) -> Result {
        self.code.zeroing = Zeroing::from_name(choice);
        if self.code.zeroing.is_none() && choice != "skip" {
            return Err(
                "the choices are 'skip', and 'used', 'leafy' or 'all' followed by '-gpr', '-arg' or both".into()
            );
        }
        Ok(())
    }

    /// `-fsanitize=` or `-fno-sanitize=`.
    pub(super) fn set_sanitizers(&mut self, names: &str, on: bool) -> Result {
        if let Some(name) = names.split(',').find(|name| on && (*name == "all" || Sanitizers::ABSENT.contains(name))) {
            return Err(
                format!("'{name}' is not supported; rcc has 'undefined', its parts, and 'kernel-address'").into()
            );
        }
        change(&mut self.code.instrumentation.sanitizers, names, on)
    }

    pub(super) fn set_recovery(&mut self, names: &str, on: bool) -> Result {
        change(&mut self.code.instrumentation.fatal, names, !on)
    }

    pub(super) fn set_trapping(&mut self, names: &str, on: bool) -> Result {
        change(&mut self.code.instrumentation.trapping, names, on)
    }

    /// A `--param`, if it is one of the address sanitizer's.
    pub(super) fn set_sanitizer_parameter(&mut self, parameter: &str) {
        let options = &mut self.code.instrumentation;
        match parameter.split_once('=') {
            Some(("asan-globals", value)) => options.guards_globals = value != "0",
            Some(("asan-stack", value)) => options.guards_locals = value != "0",
            _ => {}
        }
    }

    pub(super) fn set_shadow_offset(&mut self, text: &str) -> Result {
        let offset = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16));
        self.code.instrumentation.shadow_offset = Some(offset.map_err(|_| "the value must be an address")?);
        Ok(())
    }

    pub(super) fn settle_instrumentation(&mut self) -> Result {
        let options = &mut self.code.instrumentation;
        self.dialect.sanitizers = options.sanitizers;
        self.preprocessor.logs_macros = self.code.debug.level > 2;
        options.fatal = options.fatal | Sanitizers::UNREACHABLE;
        // Otherwise an access would show that its pointer is not null, and remove the tests after it.
        if options.sanitizers.has(Sanitizers::NULL | Sanitizers::NONNULL_ARGUMENT | Sanitizers::NONNULL_RESULT) {
            self.code.null_is_invalid = false;
        }
        if options.sanitizers.has(Sanitizers::KERNEL_ADDRESS)
            && options.guards_locals
            && options.shadow_offset.is_none()
        {
            return Err("--param asan-stack=1 needs -fasan-shadow-offset=".into());
        }
        Ok(())
    }

    /// Whether a link needs the handlers of `runtime/sanitizer`.
    pub fn wants_sanitizer_handlers(&self) -> bool {
        let options = &self.code.instrumentation;
        options.sanitizers.without(options.trapping | Sanitizers::KERNEL_ADDRESS) != Sanitizers::NONE
    }
}

fn change(set: &mut Sanitizers, names: &str, on: bool) -> Result {
    for name in names.split(',') {
        let named = Sanitizers::from_name(name).ok_or_else(|| format!("there is no sanitizer '{name}'"))?;
        *set = if on { *set | named } else { set.without(named) };
    }
    Ok(())
}
