/* expect: UNRESOLVED */
/* { dg-do compile { target rv46 } } */
