/* expect: UNSUPPORTED */
/* { dg-options "-march=rv32imac" } */
/* { dg-require-effective-target int128 } */
