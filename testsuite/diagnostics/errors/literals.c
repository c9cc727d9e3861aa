/* { dg-options "-O0" } */
double fine = 1.5e3 + 0x1.8p1 + 1e-300;
double points = 1.2.3; /* { dg-error {too many decimal points in number} } */
double binary = 0b1.1; /* { dg-error {invalid prefix "0b" for floating constant} } */
double bare = 0x.p1; /* { dg-error {no digits in hexadecimal floating constant} } */
double exponent = 0x1.8; /* { dg-error {hexadecimal floating constants require an exponent} } */
double digits = 1e+; /* { dg-error {exponent has no digits} } */
int suffix = 12xyz; /* { dg-error {invalid suffix "xyz" on integer constant} } */
float huge = 1e99f; /* { dg-warning {floating constant exceeds range of 'float'} } */
float tiny = 1e-99f; /* { dg-warning {floating constant truncated to zero} } */
int octal = 089; /* { dg-error {invalid digit "8" in octal constant} } */
unsigned long long vast = 99999999999999999999; /* { dg-warning {integer constant is too large for its type} } */
unsigned long long top = 18446744073709551615; /* { dg-warning {integer constant is so large that it is unsigned} } */
unsigned long long marked = 18446744073709551615u;
char escapes[] = "\x41\101\u00e9\n";
char hexadecimal[] = "\xg"; /* { dg-error {.*x used with no following hex digits} } */
char unknown[] = "\q"; /* { dg-warning {unknown escape sequence: '.*q'} } */
char range[] = "\x100"; /* { dg-warning {hex escape sequence out of range} } */
char incomplete[] = "\u12"; /* { dg-error {incomplete universal character name .*u12} } */
char surrogate[] = "\ud800"; /* { dg-error {.*ud800 is not a valid universal character} } */
int empty = ''; /* { dg-error {empty character constant} } */
int lengthy = 'abcde'; /* { dg-warning {character constant too long for its type} } */
int mixed = sizeof(u"a" U"b"); /* { dg-error {unsupported non-standard concatenation of string literals} } */
int label asm(L"wide"); /* { dg-error {a wide string is invalid in this context} } */
