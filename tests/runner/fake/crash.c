/* expect: FAIL FAIL */
/* act: crash */
