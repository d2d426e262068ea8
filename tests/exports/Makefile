# Builds firmware from a C main and the exports `digits` and `wine`, in one compiler command.
#
#   make CORE=cortex-m4 FLOAT_ABI=hard COMPILER=clang LTO=-flto

MACHINE = -mthumb -mcpu=$(CORE) -mfloat-abi=$(FLOAT_ABI)
FLAGS = -O2 $(LTO) -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections -Wall -Wextra -Werror
LINK = -nostdlib -Wl,--gc-sections -T link.ld -lm -lc_nano -lgcc

ifeq ($(COMPILER),gcc)
CXX = arm-none-eabi-g++ -std=c++20
else
# Clang brings no libraries for a bare board, so it borrows GCC's.
GCC = arm-none-eabi-g++ $(MACHINE)
HEADERS = $(shell $(GCC) -xc++ -E -v /dev/null 2>&1 | grep '^ /.*\(c++\|eabi/include$$\)' | grep -v cc1)
LIBRARIES = $(dir $(shell $(GCC) -print-libgcc-file-name) $(shell $(GCC) -print-file-name=libm.a))
# The driver of Clang 16 cannot link bitcode for a bare board.
VERSION = $(if $(LTO),19,16)
CXX = clang++-$(VERSION) -std=c++20 --target=arm-none-eabi -fshort-enums -fuse-ld=lld-$(VERSION) \
      -Wno-deprecated $(HEADERS:%=-isystem %) $(LIBRARIES:%=-L%)
endif

firmware.elf: main.c digits/digits.cpp wine/wine.cpp
	$(CXX) $(MACHINE) $(FLAGS) $^ $(LINK) -o $@
