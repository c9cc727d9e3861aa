echo 'int x;' > t.c
echo "[{\"directory\": \"$PWD\", \"file\": \"t.c\", \"command\": \"x86_64-linux-gnu-gcc -c t.c\"}]" > compile_commands.json
fails rcc --check-asm -p compile_commands.json
rcc --check-asm t.c
