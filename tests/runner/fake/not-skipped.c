/* expect: PASS */
/* { dg-options "-O2 -g" } */
/* { dg-skip-if "only one of the options" { *-*-* } { "-O3 -g" } } */
/* { dg-skip-if "excluded" { *-*-* } { "*" } { "-g" } } */
/* { dg-require-weak "" } { dg-add-options ieee } */
