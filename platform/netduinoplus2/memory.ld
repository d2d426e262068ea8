/* Flash sectors 0 to 5, 6 to 8, and 9 to 11. The 64K of core-coupled RAM lie apart, and are not used. */
MEMORY
{
  CODE  : ORIGIN = 0x08000000, LENGTH = 256K
  SLOT0 : ORIGIN = 0x08040000, LENGTH = 384K
  SLOT1 : ORIGIN = 0x080A0000, LENGTH = 384K
  RAM   : ORIGIN = 0x20000000, LENGTH = 128K
}
