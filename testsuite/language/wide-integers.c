/* { dg-do run } */
/* { dg-options "-std=gnu23 -O1" } */
/* Each result is checked as a constant and at run time. The expected values are from Python's integers. */
#define CHECK(holds) ((holds) ? (void)0 : __builtin_abort())
#define BOTH(type, a, operator, b, expected) do {                \
    static_assert(((type)a operator (type)b) == expected);       \
    static volatile type left = a, right = b;                    \
    CHECK((left operator right) == expected);                    \
  } while (0)
typedef _BitInt(100) s100;
typedef _BitInt(200) s200;
typedef unsigned _BitInt(256) u256;

static_assert(sizeof(s200) == 32 && alignof(s200) == 2 * sizeof(long) && sizeof(s100) == 16);

static void operators(void)
{
  BOTH(s100, -0x3bde5c0994164d8399f767c45wb, +, 0x3f1446beab0c11fdecb91ce37wb, 0x335eab516f5c47a52c1b51f2wb);
  BOTH(s100, -0x2ec1d7da0a6eb8c9ebd69fe29wb, -, 0x377330bdbd7210dff076ce2efwb, -0x66350897c7e0c9a9dc4d6e118wb);
  BOTH(s100, -0x17f83f17fd374wb, *, 0x1a8ca6233255wb, -0x27c61b93566b6f014799dd84wb);
  BOTH(s100, -0x31cfb10f62827688de6a16a3bwb, /, 0xfde5271007814e8a2wb, -0x32396844wb);
  BOTH(s100, -0x21a1afe878b33e968617959cewb, %, 0x2e035b73993fd42359wb, -0x1e0dbf4ea6d86dc1d9wb);
  BOTH(s100, -0x2478c281d687c966c377b9aa2wb, ^, 0x1c4069545de11cc9dea959c21wb, -0x3838abd58b66d5af1ddee0681wb);
  BOTH(s100, 0xb30474dwb, <<, 0x43wb, 0x59823a680000000000000000wb);
  BOTH(s100, -0x30074513021da8978206f5c66wb, >>, 0x43wb, -0x600e8a27wb);
  BOTH(s100, -0x2fb7ff337f5cae3bf3729c619wb, <, 0x14a0fe75d2a9eba0cdf561d80wb, 0x1wb);
  BOTH(s200, -0x2da02fdaa1ad864c44e049548e8a0a8c9632ea6928f6236bf2wb, +,
       0x3df770c2263266aa3bb0cde917f7f35634f0e3cd972e81d66dwb,
       0x105740e78484e05df6d08494896de8c99ebdf9646e385e6a7bwb);
  BOTH(s200, -0x2a6a3753915c76f18a0585a01c4c7d6df0621aef57e4cc4132wb, -,
       0x344d25deb354f46a6910acff0043892dfc254cb864ef901b93wb,
       -0x5eb75d3244b16b5bf316329f1c90069bec8767a7bcd45c5cc5wb);
  BOTH(s200, -0x400ddb74d960d5a8f9a656aafwb, *,
       0x568068b9b52a43abad8d194awb,
       -0x15a4c8db13f2a7503a1cb8f985099887f8282d66f8e1eed96wb);
  BOTH(s200, -0x34b24891917b121dc54e5a3a26d18a669a5af84e6b4f596727wb, /,
       0x1e7b3120df2f4d4c86wb,
       -0x1ba93b06c691c7a4bc368cd98e2527d9awb);
  BOTH(s200, -0x21f06313fff9a01fe8419521fe0e979cf32d1634b4b4653252wb, %,
       0x16bff29101f3001ceewb,
       -0x103182711aa4f40364wb);
  BOTH(s200, -0x376b384309c9a937a68c8f95ef04a012e8677fd139d84a1d3awb, ^,
       0x2d0bf64ef773ec28d00252f615d75b1e249419cf4d60597bdcwb,
       -0x1a60ce0dfeba451f768edd63fad3fb0cccf3661e74b81366e6wb);
  BOTH(s200, 0xc079e08658c93cfa07d14cc93bd21aadwb, <<,
       0x43wb,
       0x603cf0432c649e7d03e8a6649de90d5680000000000000000wb);
  BOTH(s200, -0x26767d5274c68deb5d403a960a8652dbd0e488b6c85ad3ba32wb, >>,
       0x43wb,
       -0x4cecfaa4e98d1bd6ba80752c150ca5b7bwb);
  BOTH(s200, -0x35355f2af41757905efa749692f21ff5eb6ed78f5d0960afe9wb, <,
       0x115707967025f02628eb07c30d5cd5061c9c5f319e834c1b69wb,
       0x1wb);
  BOTH(u256, 0xce613a365119cdccaf9b74f84ffcbf4217921e6c8b8e8f4eb3de08f9ec983704wb, +,
       0x4f2e84fcb06dbee0b89c4e56261c374ba07657d61404ab1ecc7c6d812d6f2efcwb,
       0x1d8fbf3301878cad6837c34e7618f68db80876429f933a6d805a767b1a076600wb);
  BOTH(u256, 0x99c4258bfc98500014b9adb50c6dea3db85a5cd22959fea37bd9e8a1ff297d0ewb, -,
       0x58056ed0980dc6ffbd953dc23cc217790825c7cc67e84707ec717f158895787fwb,
       0x41beb6bb648a890057246ff2cfabd2c4b0349505c171b79b8f68698c7694048fwb);
  BOTH(u256, 0xfaa30fac0e42d43c2547f19c6bf84914a6a5bc9974a677c6400db00dd3881a50wb, *,
       0x3501e088d6a34d3e558d2adb7e5a3930cd39e15808606af8a36939efea83854awb,
       0xd44ba0b63db711ab7e05eb23fa2fc6c8cee64207366c6298df961a4771f32b20wb);
  BOTH(u256, 0xe580c35ea161d90921fdac3af325ffbe90656c8fbb4e5c11fb368220216d27a2wb, /,
       0x669f0441ec9bafe62wb,
       0x23c855ce7ee182c4395044107d8371063d844bb839abfc66wb);
  BOTH(u256, 0xcb78dc3d6baf71d7d8407b1a0f0b97522634f16f5f7cc5d86f3f02402b37d817wb, %,
       0x3b7401f5ce2425d75awb,
       0x3b64546dc83c4a51fbwb);
  BOTH(u256, 0xf5cb2afc741b324d85ae8770f9dba1db2b56955dda2d3b3d9ed2aa0cffd21f09wb, ^,
       0x785737974a807546462731417aa286ac5154ef5fbac0d757b057c1627cf7fcf6wb,
       0x8d9c1d6b3e9b470bc389b631837927777a027a0260edec6a2e856b6e8325e3ffwb);
  BOTH(u256, 0x8820e3bdfd06f9f6d272324860831ef21cd0c151258170f9e6e053f7675ebe3bwb, <<,
       0x43wb,
       0x939192430418f790e6860a892c0b87cf37029fbb3af5f1d80000000000000000wb);
  BOTH(u256, 0x80b91b2ede0d0fc58c5050eac832652e83e2c32845b61df27deaab6416d1b5acwb, >>,
       0x43wb,
       0x10172365dbc1a1f8b18a0a1d59064ca5d07c586508b6c3bewb);
  BOTH(u256, 0xab163406b4581e378f2f39495d09dd294e424b92c277af3208c9196da9fd1ce9wb, <,
       0xb74acffbb0ddb48bfb1ff91ac50e2b9943cdc3567c55dde1d5d1cbd047e5eb8dwb,
       0x1wb);
}

__attribute__((noipa)) static s200 passed(int first, s200 number, ...)
{
  __builtin_va_list list;
  __builtin_va_start(list, number);
  number += first;
  return -number + __builtin_va_arg(list, s100);
}

static void conversions(void)
{
  volatile s200 big = (s200)1 << 150, negative = -5;
  volatile double real = -0x1.8p140;
  CHECK((int)negative == -5 && (unsigned char)negative == 251 && (bool)big && !(long long)big && !!big);
  CHECK((u256)negative == ~(u256)4 && (s100)big == 0 && (unsigned _BitInt(130))negative >> 129 == 1);
  CHECK((s200)real == -3 * (big >> 11) && (double)(s200)real == real && (s100)(real / 0x1p139) == -3);
  /* A tie goes to even, unless any lower bit breaks it. */
  CHECK((double)(big + (big >> 53)) == 0x1p150 && (double)(big + (big >> 53) + 1) == 0x1.0000000000001p150);
  CHECK((float)negative == -5 && (long double)(big + (big >> 112)) == 0x1p150L + 0x1p38L);
  static const double folded = ((s200)1 << 150) + ((s200)1 << 97) + 1;
  static const s200 truncated = -0x1.8p140;
  CHECK(folded == 0x1.0000000000001p150 && truncated == (s200)real);
}

__attribute__((noipa)) static int chosen(s200 number)
{
  switch (number) {
  case -1: return 1;
  case (s200)1 << 128: return 2;
  case ((s200)1 << 150) - 2 ... (s200)1 << 150: return 3;
  default: return 0;
  }
}

__attribute__((noipa)) static void counts(u256 number)
{
  CHECK(__builtin_clzg(number) == 115 && __builtin_ctzg(number) == 138 && __builtin_popcountg(number) == 2);
  CHECK(__builtin_clrsbg(-(s200)number) == 58 && __builtin_ffsg((s200)number) == 139 && __builtin_ctzg(number - number, 7) == 7);
}

int main(void)
{
  CHECK(chosen(-1) == 1 && chosen(0) == 0 && chosen((s200)1 << 128) == 2 && chosen(((s200)1 << 150) - 1) == 3);
  counts((u256)5 << 138);
  operators();
  conversions();
  s200 counter = 0xffffffffffffffffffffffffffffffffwb, product;
  int table[3] = {7, 8, 9}, narrow;
  CHECK(counter++ >> 127 == 1 && counter == (s200)1 << 128 && table[counter >> 127] == 9 && 1 << (counter >> 127) == 4);
  CHECK(passed(1, counter, (s100)3) == 2 - counter && (counter ? counter : 1) > 1);
  CHECK(__builtin_mul_overflow(counter, counter, &product) && !__builtin_mul_overflow(counter, -2, &product));
  CHECK(product == -2 * counter && __builtin_add_overflow(counter, 5, &narrow) && narrow == 5);
  return 0;
}
