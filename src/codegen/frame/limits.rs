//! `-Wstack-usage=` and `-Wframe-larger-than=`.

use rcc_base::Warning;
use rcc_rtl::Function;

use super::plan::Frame;
use crate::Context;
use crate::notes::StackUsage;

pub(super) fn check(function: &Function, frame: &Frame, usage: StackUsage, context: &Context) {
    let (diagnostics, location) = (context.diagnostics, context.module[function.symbol].location);
    if let Some(limit) = diagnostics.value(Warning::StackUsage, location).filter(|&limit| limit != u64::MAX) {
        if usage.is_dynamic {
            diagnostics.warning(Warning::StackUsage, location, "stack usage might be unbounded");
        } else if usage.bytes > limit {
            diagnostics.warning(Warning::StackUsage, location, format!("stack usage is {} bytes", usage.bytes));
        }
    }
    if let Some(limit) = diagnostics.value(Warning::FrameLargerThan, location) {
        let size = frame.size_of_slots(function);
        if size > limit {
            let message = format!("the frame size of {size} bytes is larger than {limit} bytes");
            diagnostics.warning(Warning::FrameLargerThan, location, message);
        }
    }
}
