/* The memory map of the MPS3 AN547. CODE and RAM are the tightly coupled memories, and the plan
 * slots are in the internal SRAM. */
MEMORY
{
  CODE  : ORIGIN = 0x00000000, LENGTH = 512K
  SLOT0 : ORIGIN = 0x21000000, LENGTH = 2M
  SLOT1 : ORIGIN = 0x21200000, LENGTH = 2M
  RAM   : ORIGIN = 0x20000000, LENGTH = 512K
}
