/* expect: PASS PASS */
/* { dg-do run } { dg-options "-march=rv64imac_zbb -mabi=lp64 -fPIC" } { dg-additional-sources "start-up.c" } */
