# Each row has a message, options, a source with @ in it, and what for @ must draw the message and must draw none.
wrong=
row() {
    printf '%b\n' "${3//@/"$4"}" > bad.c
    printf '%b\n' "${3//@/"$5"}" > good.c
    rcc -march=rv32imac $2 -c bad.c 2> said || true
    grep -qF -- "$1" said || wrong+="lacks: $1: $(head -1 said)"$'\n'
    rcc -march=rv32imac $2 -c good.c 2> said && test ! -s said || wrong+="not quiet: $1: $(grep -m1 ': ' said)"$'\n'
}
vector='#include <riscv_vector.h>\n' v='-march=rv32gcv'
big='struct __attribute__((scalar_storage_order("big-endian")))'
repeat() { printf -- "$1%.0s" $(seq "$2"); }

row 'line number out of range' -pedantic '#line @\nint a;' 0 1
row 'style of line directive is a GCC extension' -pedantic '#@ 3 "a.c"\nint a;' '' line
row 'invalid flag "7" in line directive' '' '# 3 "a.c" @' 7 3
row 'missing terminating > character' '' '#include <stddef.h@' '' '>'
row 'nested more than 5 deep' -fmax-include-depth=5 '#if __INCLUDE_LEVEL__ < @\n#include __FILE__\n#endif' 9 2
row 'invalid raw string delimiter' '' 'char *a = R"@(b)@";' 'a b' ab
row 'unterminated raw string' '' 'char *a = R"x(b)@";' y x
row 'C++ style comments are not allowed' -std=c89 'int a; @ b */' // '/*'
row 'must be UTF-8' '' 'int a@;' '\xe9' '\xc3\xa9'
row 'typographic quote' '' 'int a = @;' '\xe2\x80\x98a\xe2\x80\x99' "'a'"
row 'full-width character' -std=c89 'int a = 1 @ 2;' '\xef\xbc\x8b' '+'
row 'Unicode space' '' 'int a =@1;' '\xe2\x80\x83' ' '
row "ignoring final '\\'" '' '#define S(a) #a\nchar *a = S(@);' '\\' a
row 'only one of a pair' -Wbidi-chars=unpaired,ucn 'char *a = "\\u202e@";' '\xe2\x80\xac' '\\u202c'
row 'location of the previous definition' '' '#define A 1\n#define A @' 2 1
row 'the conditional began here' '' '#if 1\n#else\n@\n#endif' '#else' ''
row 'defined here' '' '#define A(a) a\nint A(@);' 'a, b' a
row 'at most 16384 parameters' '' '#define A(@)' "$(seq -s, -f 'a%g' 16385)" a
row 'nested more than 4096 deep' '' '#define A(a) a\nint a = @;' "$(repeat 'A(' 4100)1$(repeat ')' 4100)" 'A(1)'

row 'forbids an empty translation unit' -pedantic '@' '' 'int a;'
row 'nested more than 20000 deep' '' 'int a = @;' "$(repeat '(' 20001)1$(repeat ')' 20001)" '(1)'
row 'refers to the symbol itself' '' 'void a(void), b(void); void a(void) __attribute__((copy(@)));' a b
row 'needs to be defined to have a version' '' '__attribute__((symver("a\x40V"))) int a(void) @ int b(void) { return a(); }' ';' '{ return 0; }'
row 'cannot be changed by a typedef' '' 'struct s { @ a; }; typedef struct s __attribute__((scalar_storage_order("big-endian"))) t;' \
    '_Atomic int' int
row 'an object of a supported size' '' 'void f(@ p) { __atomic_load_4(p, 0); }' int 'int *'
row 'needs an integer or a pointer' '' 'int f(@ a) { return __builtin_align_up(a, 4); }' float int
row 'needs a power of 2' '' 'int f(int a) { return __builtin_align_up(a, @); }' 3 4
row 'for so wide a type' '' 'int f(_BitInt(@) a) { return __builtin_align_up(a, 4); }' 300 30
row 'no function that matches' '' 'float a(float); double b(double); int f(@ x) { return __builtin_tgmath(a, b, x); }' \
    'long double' float
row 'cannot tell the padding' '' 'void f(int n) { struct { char a[@]; int b; } s; __builtin_clear_padding(&s); }' n 3
row 'that is not a tuple' "$v -mrvv-vector-bits=zvl" "${vector}typedef @ t __attribute__((riscv_rvv_vector_bits(128)));" int vint8m1_t
row 'has no form that takes' "$v" "${vector}void f(vint8m1_t a) { __riscv_vadd(@, 1, 4); }" 1 a
row "cannot be an array's element" "$v" "${vector}void f(void) { @ a[2]; }" vint8m1_t int
row 'not by a cast' "$v" "${vector}void f(vint8m1_t a) { (@)a; }" vint16m1_t vint8m1_t
row "both normally and as 'alias'" '' 'int b; extern int a __attribute__((alias("b"))); @' 'int a = 1;' ''
row 'only through a typedef' '' 'void f(int n) { int (*g(void))[@] { return 0; } g(); }' n 2
row 'cannot have reverse storage order' '' "$big s { @ a; };" '_Atomic int' int
row 'element by element' '' "$big s { short a[3]; } s = { @ };" 'u"ab"' '{ 1 }'
row 'only supported on integral types' '' 'typedef @ __attribute__((hardbool)) t;' float char
row 'requires different values' '' 'typedef char __attribute__((hardbool(1, @))) t;' 1 2
row "too large for the widest" -std=c23 'int a = 0x@wb > 0;' "$(repeat f 16400)" ff
row 'exact result would be wider' '' 'int f(_BitInt(@) a) { return __builtin_mul_overflow(a, a, &a); }' 65535 300
row 'ranges in an initializer may cover' '' 'char a[] = { [0 ... @] = 1 };' 20000000 20
row 'of an enclosing function' '' 'void f(void) { __label__ l; void g(void) { asm goto("" :::: @); m:; } l: g(); }' l m
row 'the length modifier in' '-std=c89 -pedantic -Wformat' 'int printf(const char *, ...); void f(void) { printf("%@d", 1); }' hh h
row 'operand number formats' '-pedantic -Wformat' 'int printf(const char *, ...); void f(void) { printf("%@d", 1); }' '1$' ''
row 'rcc keeps no record of' '' 'int a; int b = __builtin_has_attribute(a, @);' leaf aligned

row 'it uses variable argument lists' '' \
    'static inline @ int f(int n, ...) { __builtin_va_list l; __builtin_va_start(l, n); return __builtin_va_arg(l, int); } int g(void) { return f(1, 2); }' \
    '__attribute__((always_inline))' ''
row 'address of global register variable' '' 'register int a asm("s5"); int b; void f(void) { asm volatile("" : "=m"(@)); }' a b
row 'does not exist on this target' '' 'void f(void) { register float a asm("@") = 1; asm("" :: "r"(a)); }' fa0 a0
row 'already has an initial value' '' 'int f(int a) { asm("" : "@r"(a) : "0"(1)); return a; }' + =
row 'a trap would skip it' '-fexceptions -fnon-call-exceptions' 'void c(int *); void f(void) { int a @ = 0; c(&a); }' \
    '__attribute__((cleanup(c)))' ''
row 'needs atomic instructions' '-march=rv32imc -fprofile-arcs -fprofile-update=atomic' '@ void f(void) {}' '' \
    '__attribute__((no_profile_instrument_function))'
row 'shared with a nested function' "$v" "${vector}void f(@ a, @ *p) { void g(void) { *p = a; } g(); }" vint8m1_t int
row 'is defined twice' '' 'int a asm("x") = 1; int b asm("@") = 2;' x y
row "'ifunc' is not supported" '' 'static void *r(void) { return 0; } void f(void) __attribute__((@("r")));' ifunc alias
row 'RISC-V withdrew them' '' '__attribute__((interrupt("@"))) void f(void) {}' user machine
row 'must be a constant in its range' -march=rv32imc_xcvsimd 'int f(int a) { return __builtin_riscv_cv_simd_shuffle_sci_b(a, @); }' a 15

row 'the place of an argument' '' 'register int g asm("@"); void h(int, int); void f(void) { h(1, 2); }' a1 a2
row 'the program has set it aside' '' 'register int g asm("@"); void h(void *); void f(int n) { char a[n]; h(a); }' s0 s5
row 'local objects is too large' '' 'void h(void *, void *); void f(void) { char a[@], b[@]; h(a, b); }' 0x7fff0000 8
row 'is naked, so it has no frame' -O2 'void h(void *); __attribute__((@)) void f(void) { int a; h(&a); }' naked cold
row 'the constraint is empty' '' 'void f(int a) { asm("" :: "@"(a)); }' '' r
row 'is in the clobber list' '' 'void f(int a) { asm("" :: "cr"(a) : "s0", "s1", "a0", "a1", "a2", "a3", "a4", "@"); }' a5 a6
row 'the operand is an output' '' 'void f(int a) { asm("" : "=@"(a)); }' I r
row 'the value is an address' '' 'int a; void f(void) { asm("" :: "@"(&a)); }' I i
row 'a floating-point constant' -march=rv32imafc 'void f(void) { asm("" :: "I"(@)); }' 1.5f 1
row 'without optimization' '' 'void f(void) { int a = 1; asm("" :: "I"(@)); }' a 1
row 'needs the F extension' '' 'void f(float a) { asm("" :: "@"(a)); }' f r
row 'between earlyclobber operand and input' '' \
    'void f(void) { register int a asm("a0"), b asm("@") = 1; asm volatile("" : "=&r"(a) : "r"(b)); }' a0 a1
row 'only zero initializers' '' 'int a __attribute__((section(".bss"))) = @;' 1 0
row "needs the 'v' extension" "$v" \
    "${vector}__attribute__((target(\"arch=rv32gc@\"))) void f(vint8m1_t *p) { vint8m1_t a = *p; *p = a; }" '' v
row 'too few vector registers' "$v -O2" \
    "${vector}void f(vint8m@_t *a, vint8m@_t *b, vint8m@_t *c, vint8m@_t *d, vint8m@_t *e) { asm volatile(\"\" :: \"vr\"(*a), \"vr\"(*b), \"vr\"(*c), \"vr\"(*d), \"vr\"(*e)); }" 8 1

printf '%s' "$wrong"
test -z "$wrong"
