/* expect: UNRESOLVED */
/* { dg-eror "misspelt" } */
