//! The actions of the options that harden or instrument code.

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
}
