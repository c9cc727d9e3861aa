/* expect: FAIL FAIL FAIL FAIL FAIL FAIL */
/* say: warning: kind */ /* { dg-error "kind" } */
/* say: error: wording */ /* { dg-error "only in the excerpt" } */
/* say: error: column */ /* { dg-error "4:column" } */
/* say: error: line */
/* { dg-error "line" } */
/* say: warning: bogus */ /* { dg-bogus "bogus" } */
