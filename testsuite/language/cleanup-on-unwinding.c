/* { dg-do run { target *-*-linux* } } */
/* { dg-options "-fexceptions -pthread" } */
#include <pthread.h>
#include <string.h>

static char order[16];
static void note(const char **letter) { strcat(order, *letter); }
static void pushed(void *letter) { strcat(order, letter); }
#define GUARD(name, letter) __attribute__((cleanup(note))) const char *name = letter

__attribute__((noipa)) static double perhaps_exit(int does) { if (does) pthread_exit(0); return 1.5; }

static inline __attribute__((always_inline)) double inlined(int does)
{
  GUARD(innermost, "a");
  return perhaps_exit(does) + 1;
}

static void never_returns(void) { pthread_exit(0); }

__attribute__((noipa)) static void middle(int does)
{
  GUARD(first, "?");
  {
    GUARD(ended, "0");
    perhaps_exit(0);
  }
  first = "c";
  GUARD(second, "b");
  if (inlined(does) == 2.5)
    second = "B";
  never_returns();
}

static void *thread(void *does)
{
  pthread_cleanup_push(pushed, "d");
  middle(does != 0);
  pthread_cleanup_pop(0);
  return 0;
}

int main(void)
{
  for (long does = 0; does < 2; does++) {
    pthread_t id;
    pthread_create(&id, 0, thread, (void *)does);
    pthread_join(id, 0);
  }
  return strcmp(order, "0aBcd0abcd") != 0;
}
