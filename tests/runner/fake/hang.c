/* expect: FAIL */
/* act: hang */ /* { dg-timeout 10 } { dg-timeout-factor 0.02 } */
