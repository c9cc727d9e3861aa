/* expect: PASS PASS */
/* { dg-do run } { dg-options "-march=rv32ec -mabi=ilp32e" } { dg-additional-sources "start-up.c" } */
