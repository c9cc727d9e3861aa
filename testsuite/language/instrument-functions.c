/* { dg-do run } */
/* { dg-options "-finstrument-functions -finstrument-functions-exclude-function-list=main,quiet" } */
static int depth, deepest;
static void *last;

__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *function, void *caller)
{
  last = function;
  deepest = ++depth > deepest ? depth : deepest;
}

__attribute__((no_instrument_function)) void __cyg_profile_func_exit(void *function, void *caller) { depth--; }

static int stay_quiet(int n) { return n - 1; }
static int down(int n) { return n ? down(stay_quiet(n)) : 0; }

int main(void) { return down(3) || depth != 0 || deepest != 4 || last != down; }
