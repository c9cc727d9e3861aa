/* run: rcc-test --cc ../../runner/fake-cc --output %t/out %s */
int a; /* say: error: wanted */ /* { dg-error "wanted" } */
int b; /* say: warning: unwanted */
int c; /* { dg-warning "absent" "a known gap" { xfail *-*-* } } */
