/* The memory map of the STM32F405. CODE is flash sectors 0 to 5, SLOT0 is sectors 6 to 8, and SLOT1
 * is sectors 9 to 11. The 64K of core-coupled RAM is not contiguous with the main RAM, and is not
 * used. */
MEMORY
{
  CODE  : ORIGIN = 0x08000000, LENGTH = 256K
  SLOT0 : ORIGIN = 0x08040000, LENGTH = 384K
  SLOT1 : ORIGIN = 0x080A0000, LENGTH = 384K
  RAM   : ORIGIN = 0x20000000, LENGTH = 128K
}
