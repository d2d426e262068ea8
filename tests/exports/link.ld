/* Fits the micro:bit, the MPS2 AN386 and the MPS3 AN547 alike. */
MEMORY
{
  CODE : ORIGIN = 0x00000000, LENGTH = 256K
  RAM  : ORIGIN = 0x20000000, LENGTH = 16K
}
ENTRY(reset)

SECTIONS
{
  .text : {
    LONG(ORIGIN(RAM) + LENGTH(RAM))
    LONG(reset | 1)
    *(.text .text.* .rodata .rodata.*)
  } > CODE
  .init_array : { KEEP(*(.init_array*)) } > CODE
  ASSERT(SIZEOF(.init_array) == 0, "an export must have no static constructor")
  .data : { *(.data .data.*) } > RAM
  .bss : { *(.bss .bss.* COMMON) } > RAM
  /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}
