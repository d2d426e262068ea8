/* The linker script for every Cortex-M board. The board's memory.ld defines the regions CODE,
 * SLOT0, SLOT1 and RAM. */
INCLUDE memory.ld
ENTRY(ingot_reset)

PROVIDE(ingot_stack_bytes = 4K);
ingot_slot0_begin = ORIGIN(SLOT0);
ingot_slot0_end = ORIGIN(SLOT0) + LENGTH(SLOT0);
ingot_slot1_begin = ORIGIN(SLOT1);
ingot_slot1_end = ORIGIN(SLOT1) + LENGTH(SLOT1);

SECTIONS
{
  .text : {
    KEEP(*(.vectors))
    *(.text .text.* .rodata .rodata.*)
    . = ALIGN(4);
    ingot_constructors_begin = .;
    KEEP(*(SORT(.init_array.*) .init_array))
    ingot_constructors_end = .;
  } > CODE
  ASSERT(ORIGIN(CODE) % 128 == 0, "CODE holds the vector table, and must start at a multiple of 128")

  /* The stack is at the bottom of RAM, so that an overflow faults instead of overwriting data.
   * Firmware that needs more than 4K links with --defsym=ingot_stack_bytes=N. */
  .stack (NOLOAD) : {
    ingot_stack_begin = .;
    . += ingot_stack_bytes;
    ingot_stack_end = .;
  } > RAM

  .data : ALIGN(4) {
    ingot_data_begin = .;
    *(.data .data.*)
    . = ALIGN(4);
    ingot_data_end = .;
  } > RAM AT > CODE
  ingot_data_image = LOADADDR(.data);

  .bss (NOLOAD) : ALIGN(4) {
    ingot_zeros_begin = .;
    *(.bss .bss.* COMMON)
    . = ALIGN(4);
    ingot_zeros_end = .;
    *(.noinit)
    . = ALIGN(16);
    ingot_memory_begin = .;
  } > RAM AT > RAM
  ingot_memory_end = ORIGIN(RAM) + LENGTH(RAM);

  /* Discard the unwind tables. Nothing throws, and they would pull the unwinder into the link. */
  /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}
