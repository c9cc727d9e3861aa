echo 'static int unused(void) { return 0; }' > t.c
rcc -Wall -fdiagnostics-format=sarif -c t.c 2>&1 | grep '"executionSuccessful": true'
fails rcc -Wall -Werror -fdiagnostics-format=sarif -c t.c 2> log
grep '"executionSuccessful": false' log
