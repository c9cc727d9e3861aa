/* { dg-options "-O0" } */
struct kind { int a; };
struct later;
union kind *wrong; /* { dg-error {'kind' defined as wrong kind of tag} } */
struct silent { int; int a; }; /* { dg-warning {declaration does not declare anything} } */
struct method { int call(void); }; /* { dg-error {field 'call' declared as a function} } */
struct nothing { void v; }; /* { dg-error {variable or field 'v' declared void} } */
struct early { struct later l; }; /* { dg-error {field 'l' has incomplete type} } */
struct aligned { _Alignas(8) int a : 3; }; /* { dg-error {alignment specified for bit-field 'a'} } */
struct real { float f : 3; }; /* { dg-error {bit-field 'f' has invalid type} } */
struct atomic { _Atomic int a : 3; }; /* { dg-error {bit-field 'a' has atomic type} } */
struct negative { int a : -1; }; /* { dg-error {negative width in bit-field 'a'} } */
struct zero { int a : 0; }; /* { dg-error {zero width for bit-field 'a'} } */
struct padded { int a : 3, : 0; };
struct nested { struct nested { int a; } inner; }; /* { dg-error {nested redefinition of 'struct nested'} } */
struct vast { char a[__PTRDIFF_MAX__], b[2]; }; /* { dg-error {type 'struct vast' is too large} } */
union open { int n; int items[]; }; /* { dg-error {flexible array member in union} } */
struct middle { int n; int items[]; int after; }; /* { dg-error {flexible array member not at end of struct} } */
struct only { int items[]; }; /* { dg-error {flexible array member in a struct with no named} } */
struct flexible { int n; int items[]; };
struct unended { int a }; /* { dg-warning {no semicolon at end of struct or union} } */
enum unclosed { ONE TWO }; /* { dg-error {expected ',' or '.*' before 'TWO'} } */
