# The program measures its own stack, by painting it, and exits with the number of words that it used.
cat > start.s <<'END'
    .globl _start
_start:
    .option norelax
    lla gp, __global_pointer$
    lla sp, top
    call main
    lla a1, bottom - 4
1:  addi a1, a1, 4
    lw a2, (a1)
    addi a2, a2, 1
    beqz a2, 1b
    sub a0, sp, a1
    srli a0, a0, 2
    li a7, 93
    ecall
    .data
    .balign 16
bottom: .fill 250, 4, -1
    .balign 16, 0xff
top:
END
cat > t.c <<'END'
#define TAKE(bytes) volatile int room[bytes / 4]; for (unsigned i = 0; i < sizeof room / 4; i++) room[i] = 0
#define APART __attribute__((noipa))
volatile int choice = 3;
APART int leaf(int x) { TAKE(96); return x; }
APART int shallow(int x) { TAKE(16); return x; }
APART int tail(int x) { return leaf(x + 1); }
APART int chosen(int x) {
    switch (x) {
    case 0: return shallow(1) + 1; case 1: return shallow(2) * 3; case 2: return x * choice;
    case 3: return tail(x) + 2; case 4: return shallow(x) - 7; case 5: return 9 / choice; case 6: return -choice;
    default: return 0;
    }
}
APART int middle(int x) { TAKE(48); return chosen(x) + shallow(x); }
static int (*const table[])(int) = {shallow, middle};
int (*volatile hook)(int) = middle;
APART int recursive(int x) { return x > 1 ? recursive(x - 1) * recursive(x - 2) + 1 : 1; }
APART int variable(int x) { volatile char room[x]; room[0] = 1; return room[0]; }
#ifdef HANDLER
__attribute__((interrupt, used)) void handler(void) { leaf(1); }
#endif
int main(void) { return CALL + 1; }
END
build() { rcc -nostdlib start.s t.c -Wl,--gc-sections,--print-stack-usage -ffunction-sections -fdata-sections "$@" > report; }
bound() { sed -n 's/^_start (entry point): \([0-9]*\) bytes.*/\1/p' report; }
for options in '-march=rv32imc -O0' '-march=rv32imc -O2' '-march=rv32im_zca_zcmp -Oz' '-march=rv64imc -O2 -mcmodel=medany' '-march=rv32imc -O2 -fPIC -mno-relax'; do
    build $options '-DCALL=table[choice & 1](choice)' -Wl,--stack-limit=1K
    rcc-sim a.out || used=$(($? * 4))
    [ "$(bound)" -ge $used ]
    [ "$(bound)" -le $((used + 16)) ]
    grep -E '^ +[0-9]+  leaf$' report
done

options='-march=rv32imc_zicsr -O2'
build $options '-DCALL=middle(choice)'
exact=$(bound)
build $options '-DCALL=middle(choice)' -Wl,--defsym=room=$exact,--stack-limit=room
fails build $options '-DCALL=middle(choice)' -Wl,--stack-limit=$((exact - 1)) 2> errors
grep "the stack may take $exact bytes" errors
[ ! -e a.out ]
fails build $options '-DCALL=middle(choice)' -DHANDLER -Wl,-u,handler,--stack-limit=$exact
grep '^handler (interrupt handler): [0-9]* bytes$' report
grep '^_start interrupted by handler' report

# A vector that never returns is a handler too, and no pointer is taken to lead to it.
build $options '-DCALL=({ asm("csrw mtvec, %0" : : "r"(recursive)); hook(choice); })'
grep '^recursive (interrupt handler): no bound' report
[ "$(bound)" -ge $exact ]

unbounded() {
    fails build $options "-DCALL=$1" -Wl,--stack-limit=1M
    grep -- "$2" report
}
unbounded 'recursive(choice)' 'unbounded: recursion: recursive -> recursive'
unbounded 'variable(choice)' 'unbounded: variable takes an amount that is not known'
unbounded '(*(int (**)(void))0x1000)()' 'unbounded: main calls through an unknown pointer from outside'
unbounded '((int (*)(void))0x1000)()' 'unbounded: main goes to code that is not in the program'
unbounded '({ asm(".insn r CUSTOM_0, 0, 0, a0, a0, a0"); 0; })' 'unbounded: main has asm'
unbounded 'hook(choice)' 'unknown pointer: main calls through one'
build $options '-DCALL=hook(choice)' -Wl,--stack-limit=1K,--stack-trust-pointers
[ "$(bound)" = $exact ]
