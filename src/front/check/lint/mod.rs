//! Warnings about valid programs. Each follows GCC's of the same flag, and where it cannot be sure that GCC would
//! warn, it does not: a `-Werror` build that is clean there must be clean here.

mod declaration;
mod flow;
mod format;
mod operator;
mod unused;
