/* { dg-options "-O0" } */
struct pair { int a, b; };
struct flexible { int n; int items[]; };
struct later;

int excess[1] = {1, 2}; /* { dg-warning {excess elements in array initializer} } */
struct flexible lasting = {1, {2, 3}};
struct flexible nested[1] = {{1, {2}}}; /* { dg-error {initialization of flexible array member in a nested context} } */
struct pair braces = {{1}, 2}; /* { dg-warning {braces around scalar initializer} } */
int field[2] = {.a = 1}; /* { dg-error {field name not in record or union initializer} } */
struct pair indexed = {[0] = 1}; /* { dg-error {array index in non-array initializer} } */
int backward[4] = {[2 ... 1] = 1}; /* { dg-error {empty index range in initializer} } */
int forward[4] = {[1 ... 2] = 1};
char lengthy[2] = "abc"; /* { dg-warning {initializer-string for array of 'char' is too long} } */
char exact[3] = "abc";
struct later unknown = {1}; /* { dg-error {variable 'unknown' has initializer but incomplete type} } */

void block(int n)
{
    struct flexible local = {1, {2}}; /* { dg-error {non-static initialization of a flexible array member} } */
    int variable[n] = {1}; /* { dg-error {variable-sized object may not be initialized} } */
    (int[n]){1}; /* { dg-error {compound literal has variable size or function type} } */
}
