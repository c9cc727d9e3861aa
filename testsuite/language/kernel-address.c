/* { dg-do run } */
/* { dg-options "-fsanitize=kernel-address --param asan-globals=1" } */
/* The hooks here stand for a kernel's. */
#define CHECK(holds) ((holds) ? (void)0 : __builtin_abort())
#define HOOK __attribute__((no_sanitize_address)) void
#define APART __attribute__((noipa))

static struct { void *address; long size; } last;
HOOK __asan_load1_noabort(void *address) { last.address = address, last.size = 1; }
HOOK __asan_load4_noabort(void *address) { last.address = address, last.size = 4; }
HOOK __asan_store2_noabort(void *address) { last.address = address, last.size = -2; }
HOOK __asan_storeN_noabort(void *address, long size) { last.address = address, last.size = -size; }
HOOK __asan_handle_no_return(void) {}

struct global { char *start; unsigned long size, with_zone; const char *name, *file; void *rest[3]; };
struct record { int word; short half; unsigned flag : 1; struct { char bytes[3]; } three; } record;
static struct global seen;

HOOK __asan_register_globals(struct global *all, unsigned long count)
{
  while (count--)
    if (all[count].start == (char *)&record)
      seen = all[count];
}
HOOK __asan_unregister_globals(struct global *all, unsigned long count) {}

APART static void exercise(struct record *p)
{
  CHECK(p->word == 0 && last.address == p && last.size == 4);
  p->half = 1;
  CHECK(last.address == &p->half && last.size == -2);
  CHECK(!p->flag && last.address == (char *)p + 6 && last.size == 1);
  p->three = record.three;
  CHECK(last.address == &p->three && last.size == -3);
}

int main(void)
{
#ifndef __SANITIZE_ADDRESS__
#error no macro
#endif
  exercise(&record);
  CHECK(seen.size == sizeof record && seen.with_zone >= seen.size + 32 && !__builtin_strcmp(seen.name, "record"));
  return 0;
}
