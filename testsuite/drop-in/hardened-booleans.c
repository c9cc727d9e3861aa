/* { dg-do run } */

typedef unsigned char __attribute__((hardbool(0x5a))) flag;
typedef long long __attribute__((hardbool(1, 1LL << 40))) wide;

struct state { flag whole, part : 4; } state = { 7, 0 };
int truth = (flag)2;

__attribute__((noipa)) flag negated(flag value) { return !value; }

int main(void) {
    flag made = negated(0);
    wide far = 0.5;
    if (*(unsigned char *)&made != 0xa5 || *(long long *)&far != 1LL << 40 || truth != 1) return 1;
    if (state.whole != 1 || state.part != 0 || sizeof far != 8 || sizeof(+far) != sizeof(int)) return 2;
    state.part |= 4;
    made -= 1;
    if (state.part + state.part != 2 || *(unsigned char *)&made != 0x5a) return 3;
    if (made++ != 0 || made++ != 1 || (made = 9) != 1 || negated(made)) return 4;
    return 0;
}
