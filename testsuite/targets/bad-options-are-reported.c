/* { dg-do compile } */

__attribute__((optimize("pic"))) void unit_wide(void) {} /* { dg-warning "bad option '-fpic'" } */
__attribute__((optimize("split-stack"))) void lacking(void) {} /* { dg-error "not supported" } */
__attribute__((target("tune=abacus"))) void mistuned(void) {} /* { dg-error "no core 'abacus'" } */
