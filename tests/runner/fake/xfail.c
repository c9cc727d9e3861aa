/* expect: XFAIL XPASS XFAIL XFAIL */
/* { dg-warning "absent" "" { xfail riscv*-*-* } } */
/* say: warning: present */ /* { dg-warning "present" "" { xfail { lp64 && { ! rv32 } } } } */
/* say: warning: bogus */ /* { dg-bogus "bogus" "" { target rv64 xfail { ilp32 || *-*-linux* } } } */
/* say: warning: excess */ /* { dg-excess-errors "known" } */
