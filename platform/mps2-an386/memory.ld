/* The memory map of the MPS2 AN386. The code and the plan slots share SSRAM 1, which the board
 * loads from its SD card at power-up. */
MEMORY
{
  CODE  : ORIGIN = 0x00000000, LENGTH = 256K
  SLOT0 : ORIGIN = 0x00040000, LENGTH = 1920K
  SLOT1 : ORIGIN = 0x00220000, LENGTH = 1920K
  RAM   : ORIGIN = 0x20000000, LENGTH = 4M
}
