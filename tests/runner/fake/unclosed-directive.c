/* expect: UNRESOLVED */
/* { dg-error "open } */
