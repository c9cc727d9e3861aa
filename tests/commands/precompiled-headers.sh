mkdir headers built
echo 'enum { ANSWER = 42 };' > headers/all.h
rcc -x c-header -c headers/all.h -o built/all.h.gch
echo 'int answer = ANSWER;' > t.c
rcc -Ibuilt -Winvalid-pch -include all.h -c t.c
rcc headers/all.h
[ -f headers/all.h.gch ] && [ ! -e a.out ]
echo 'int broken(' > broken.h
fails rcc broken.h
[ ! -e broken.h.gch ]
