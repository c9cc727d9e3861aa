/* { dg-options "-O0" } */
const char *fine = "@ ` “quoted” – in a string";
int at @; /* { dg-error {stray '@' in program} } */
int quoted = “1”; /* { dg-error {stray '.*' .*(U.*+201C.*) in program; this is a typographic} } */ /* { dg-error {stray '.*' .*(U.*+201D.*) in program; this is a typographic} } */
int dash = 1 – 1; /* { dg-error {stray '.*' .*(U.*+2013.*) in program; this is a typographic} } */ /* { dg-error {expected ';' before numeric constant} } */
int wide ；; /* { dg-error {expected ';' before '.*'} } */
