/* { dg-options "-O0" } */
typedef int four __attribute__((vector_size(16)));
typedef void *pointers __attribute__((vector_size(16))); /* { dg-error {invalid vector type for attribute 'vector_size'} } */
typedef int ragged __attribute__((vector_size(6))); /* { dg-error {vector size not an integral multiple of component size} } */
typedef int none __attribute__((vector_size(0))); /* { dg-error {zero vector size} } */
typedef int three __attribute__((vector_size(12))); /* { dg-error {number of vector components 3 not a power of} } */
typedef char vast __attribute__((vector_size(1 << 20))); /* { dg-error {number of vector components 1048576 exceeds 65536} } */
typedef int byte __attribute__((mode(QI)));
typedef int odd __attribute__((mode(ZZ))); /* { dg-error {mode 'ZZ' is unknown, or does not suit type} } */
int placed __attribute__((section(".here"), weak, visibility("hidden"), aligned(8)));
void local(void) { int x __attribute__((section(".here"))); } /* { dg-error {section attribute cannot be specified for local variables} } */
static int hidden __attribute__((weak)); /* { dg-error {weak declaration of 'hidden' must be public} } */
extern int referred __attribute__((weakref("placed"))); /* { dg-error {'weakref' symbol 'referred' must have static linkage} } */
int seen __attribute__((visibility("dim"))); /* { dg-error {visibility argument must be one of 'default', 'hidden', 'protected',} } */
void handler(void) __attribute__((interrupt("machine")));
void handler(void) __attribute__((interrupt("supervisor"))); /* { dg-error {the function is already a handler for another mode} } */
void moded(void) __attribute__((interrupt("other"))); /* { dg-error {argument to 'interrupt' attribute is not "supervisor", "machine" or} } */
__attribute__((interrupt, naked)) void bare(void) {} /* { dg-error {function attributes 'interrupt' and 'naked' are mutually exclusive} } */
__attribute__((interrupt)) int valued(void) { return 0; } /* { dg-error {'interrupt' function cannot return a value} } */
__attribute__((interrupt)) void given(int x) {} /* { dg-error {'interrupt' function cannot have arguments} } */
void early(void) __attribute__((constructor(200)));
void late(void) __attribute__((constructor(70000))); /* { dg-error {constructor priorities must be integers from 0 to 65535} } */
__thread int fast __attribute__((tls_model("local-exec")));
__thread int slow __attribute__((tls_model("slow"))); /* { dg-error {'slow' is not a 'tls_model'} } */
void release(int *);
void cleans(void) { int x __attribute__((cleanup(release))); }
void fails(void) { int x __attribute__((cleanup(placed))); } /* { dg-error {cleanup argument not a function} } */
int counted __attribute__((section)); /* { dg-error {wrong number of arguments specified for 'section' attribute} } */
int numbered __attribute__((section(1))); /* { dg-error {'section' attribute argument is not a string} } */
void negative(void) __attribute__((constructor(-1))); /* { dg-error {'constructor' attribute argument value '-1' is out of range} } */
int copied __attribute__((copy(1))); /* { dg-error {the 'copy' attribute is supported only for the name} } */
int zero __attribute__((aligned(0))); /* { dg-warning {requested alignment '0' is not a positive power of} } */
int uneven __attribute__((aligned(3))); /* { dg-error {requested alignment '3' is not a positive power of} } */
int extreme __attribute__((aligned(1 << 30))); /* { dg-error {requested alignment '1073741824' exceeds maximum 268435456} } */
struct __attribute__((scalar_storage_order("middle"))) order { int a; }; /* { dg-error {'scalar_storage_order' argument must be one of "big-endian" or "little-endian"} } */
void gone(void) __attribute__((unavailable("use another")));
void user(void) { gone(); } /* { dg-error {'gone' is unavailable: use another} } */
int asked = __builtin_has_attribute(placed, weak);
int unknown = __builtin_has_attribute(placed, no_such_thing); /* { dg-error {unknown attribute 'no_such_thing'} } */
