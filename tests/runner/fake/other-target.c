/* expect: UNSUPPORTED */
/* { dg-do compile { target { i?86-*-* x86_64-*-* } } } */
