/* expect: PASS PASS PASS PASS PASS PASS */
/* say: error: a[1] is wrong */ /* { dg-error "3:a\\\[1\\\] is" } */
/* say: warning: {odd} */
/* { dg-warning {\{odd\}} "the line above" { target *-*-* } .-1 } */
/* { dg-message "note: see" "by name" { target rv64 } there } */
/* say: note: see here */ /* { dg-line there } */
/* { dg-bogus "nothing" } */
/* { dg-error "elsewhere" "" { target rv32 } } */
/* say: warning: anywhere */
/* { dg-warning "anywhere" "" { target *-*-* } 0 } */
/* say: note: notes are never excess */
/* say: warning: noise */ /* { dg-prune-output "noi.e" } */
