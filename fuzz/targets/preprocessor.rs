//! Any text gives errors or preprocessed text.
#![no_main]

use rcc_base::{Diagnostics, Name};
use rcc_fuzz::{dialect, may_read_files, with_large_stack};
use rcc_preprocess::{Language, Options, Preprocessor, PrintOptions};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if may_read_files(text) {
        return;
    }
    with_large_stack(|| {
        let language = if text.len().is_multiple_of(7) { Language::Assembler } else { Language::C };
        let options = Options { language, dialect: dialect(text.len()), ..Options::default() };
        let print = PrintOptions { keep_comments: text.len().is_multiple_of(5), ..PrintOptions::default() };
        Preprocessor::print(Name::new("input.c"), text.to_vec(), &options, print, &Diagnostics::default());
    });
});
