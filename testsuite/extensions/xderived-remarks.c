/* { dg-do compile } */
/* { dg-options "-O2 -fmd=xderived.md -fopt-info-md" } */

int even(int x) { return x > 31 ? 31 : x < -32 ? -32 : x; } /* { dg-note {used '\*x.clip' \(.*xderived.md:\d+\)} } */
int uneven(int x) { return x > 30 ? 30 : x < -32 ? -32 : x; } /* { dg-note {did not use '\*x.clip'.*condition is false} } */
/* { dg-prune-output {x\.(mvnez|beqi)} } */
