/* expect: UNSUPPORTED */
/* { dg-options "-O2 -g" } */
/* { dg-skip-if "both options" { *-*-* } { "-O3" "-O* -g" } { "" } } */
