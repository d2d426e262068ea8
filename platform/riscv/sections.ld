/* The linker script for every RISC-V board. The board's memory.ld defines the regions CODE, SLOT0,
 * SLOT1 and RAM. The core must start at the first address of CODE. */
INCLUDE memory.ld
ENTRY(ingot_reset)

/* Firmware that needs more stack links with --defsym=ingot_stack_bytes=N, a multiple of 16. */
PROVIDE(ingot_stack_bytes = 6K);
ingot_slot0_begin = ORIGIN(SLOT0);
ingot_slot1_begin = ORIGIN(SLOT1);
ingot_slot0_end = ingot_slot0_begin + LENGTH(SLOT0);
ingot_slot1_end = ingot_slot1_begin + LENGTH(SLOT1);
ingot_memory_end = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS
{
  .text : {
    KEEP(*(.reset))
    *(.text .text.* .rodata .rodata.* .srodata .srodata.*)
    . = ALIGN(4);
    ingot_constructors_begin = .;
    KEEP(*(SORT(.init_array.*) .init_array))
    ingot_constructors_end = .;
    . = ALIGN(16);
  } > CODE

  /* The stack is at the bottom of RAM, so that an overflow faults instead of overwriting data. */
  .stack (NOLOAD) : {
    ingot_stack_begin = .;
    . += ingot_stack_bytes;
    ingot_stack_end = .;
  } > RAM

  .data : {
    ingot_data_begin = .;
    *(.data .data.* .sdata .sdata.*)
    . = ALIGN(16);
  } > RAM AT > CODE
  ingot_data_image = LOADADDR(.data);

  /* The C library keeps `errno` in thread-local data. The linker gives .tbss no room of its own. */
  .tdata : { *(.tdata .tdata.*) . = ALIGN(4); } > RAM AT > CODE
  .tbss (NOLOAD) : { *(.tbss .tbss.*) } > RAM AT > RAM
  ingot_thread_data = ADDR(.tdata);
  ingot_data_end = ADDR(.tdata) + SIZEOF(.tdata);
  ingot_zeros_begin = ingot_data_end;

  .bss (NOLOAD) : {
    . += SIZEOF(.tbss);
    *(.bss .bss.* .sbss .sbss.* COMMON)
    . = ALIGN(16);
    ingot_zeros_end = .;
    ingot_memory_begin = .;
  } > RAM AT > RAM

  /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}
