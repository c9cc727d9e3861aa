/* { dg-options "-O0 -Wall -Wpadded -Wpacked -Wflex-array-member-not-at-end" } */
struct __attribute__((aligned(8))) aligned { int a, b; };
struct tail { int count; int items[]; };

struct gap { char c; int i; }; /* { dg-warning "Wpadded" } */
struct end { int i; char c; }; /* { dg-warning "Wpadded" } */
struct dense { int i; char c[4]; };
struct __attribute__((packed)) needless { int a, b; }; /* { dg-warning "Wpacked" } */
struct __attribute__((packed)) needed { char c; int i; };
struct __attribute__((packed)) loose { char c; struct aligned a; }; /* { dg-warning "Wpacked-not-aligned" } */
struct middle { struct tail t; int after; }; /* { dg-warning "Wflex-array-member-not-at-end" } */
struct last { int before; struct tail t; };
