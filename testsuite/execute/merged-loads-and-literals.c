/* Loads become one only if nothing writes in between, and a literal may be made of what it replaces. */
/* { dg-do run } */
/* { dg-additional-options "-mno-strict-align" } */
#define APART __attribute__((noipa))
typedef unsigned char byte;
struct fields { unsigned a : 3, b : 7; int c : 5; unsigned d : 9; byte after; };
struct port { int first, second; char queue[100]; };

APART unsigned little(const byte *p) { return p[0] | p[1] << 8 | p[2] << 16 | (unsigned)p[3] << 24; }
APART unsigned big(const byte *p) { return p[3] | p[2] << 8 | p[1] << 16 | (unsigned)p[0] << 24; }
APART unsigned with_gap(const byte *p) { return p[0] + (p[1] << 8) + (p[3] << 16) + 1; }
APART int with_sign(const signed char *p) { return p[0] + p[1] * 256; }
APART unsigned cut_short(const byte *p) { return (unsigned)p[0] << 24 | (unsigned)((unsigned long long)p[1] << 32); }
APART unsigned long long wide(const unsigned short *p) { return p[0] | (unsigned)p[1] << 16 | (unsigned long long)p[2] << 32; }
APART unsigned across_store(byte *p, byte *q) { unsigned low = p[0]; *q = 9; return low | p[1] << 8; }
APART int total(const struct fields *p) { return p->a + p->b + p->c + p->d + (p->after >> 1); }
APART void swap(struct port *p) { *p = (struct port){.first = p->second, .second = p->first}; }

int main(void)
{
    byte bytes[] = {0x81, 0x82, 0x83, 0x84, 0x85};
    struct fields fields = {5, 100, -7, 300, 40};
    struct port port = {1, 2, "x"};
    swap(&port);
    return little(bytes + 1) != 0x85848382 || big(bytes) != 0x81828384 || with_gap(bytes) != 0x848282
        || with_sign((signed char *)bytes) != -127 - 126 * 256 || cut_short(bytes) != 0x81000000
        || wide((unsigned short[]){0x8001, 0x8002, 0x8003}) != 0x800380028001 || across_store(bytes, bytes + 1) != 0x981
        || total(&fields) != 418 || port.first != 2 || port.second != 1 || port.queue[0];
}
