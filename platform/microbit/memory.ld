/* The memory map of the BBC micro:bit version 1, which has 256K of flash and 16K of RAM. */
MEMORY
{
  CODE  : ORIGIN = 0x00000000, LENGTH = 144K
  SLOT0 : ORIGIN = 0x00024000, LENGTH = 56K
  SLOT1 : ORIGIN = 0x00032000, LENGTH = 56K
  RAM   : ORIGIN = 0x20000000, LENGTH = 16K
}
