/* Members of variable size: layout, copies, and passing by reference.
   { dg-do run } */
#define CHECK(...) if (!(__VA_ARGS__)) return __LINE__

static int last_of(int n, ...)
{
  __builtin_va_list list;
  __builtin_va_start(list, n);
  struct { char text[n]; } copy;
  copy = __builtin_va_arg(list, __typeof__(copy));
  __builtin_va_end(list);
  return copy.text[n - 1];
}

__attribute__((noipa)) static int test(int n)
{
  struct row { char text[n]; int number; short tail[n][2]; unsigned flag : 1; } rows[2], *second = rows + 1;
  union either { char text[n]; int number; };
  struct { char text[n]; } plain;
  n = 100;
  CHECK(__builtin_offsetof(struct row, number) == 8 && __builtin_offsetof(struct row, tail[1][1]) == 18);
  CHECK(sizeof(struct row) == 36 && sizeof rows == 72 && sizeof(union either) == 8);
  rows[0].text[4] = 'e', rows[0].number = 42, rows[0].tail[4][1] = -1, rows[0].flag = 1;
  *second = ({ struct row local; local = rows[0]; local.number++; local; });
  CHECK(second->text[4] == 'e' && second->number == 43 && second->tail[4][1] == -1 && second->flag);
  plain.text[4] = 7;
  CHECK(last_of(5, plain) == 7);
  return 0;
}

int main(void) { return test(5); }
