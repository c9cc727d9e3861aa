# cmake --toolchain toolchain.cmake: an RV32 bare-metal program, linked with picolibc.
# For Linux, name that system and drop the flags.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR riscv32)
set(CMAKE_C_COMPILER rcc)
set(CMAKE_ASM_COMPILER rcc)
set(CMAKE_AR riscv64-unknown-elf-ar)
set(CMAKE_RANLIB riscv64-unknown-elf-ranlib)
set(CMAKE_C_FLAGS_INIT "-march=rv32imac")
set(CMAKE_ASM_FLAGS_INIT "-march=rv32imac")
set(CMAKE_EXE_LINKER_FLAGS_INIT "--oslib=semihost --crt0=semihost")
set(CMAKE_CROSSCOMPILING_EMULATOR rcc-sim)
