/* expect: FAIL */
/* act: fail */
