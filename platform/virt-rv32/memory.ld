/* The memory map of QEMU's machine `virt`, whose RAM also stands in for flash. The 64K below RAM
 * are left free, and port.cpp makes any access to them fault. */
MEMORY
{
  CODE  : ORIGIN = 0x80000000, LENGTH = 448K
  SLOT0 : ORIGIN = 0x80070000, LENGTH = 2M
  SLOT1 : ORIGIN = 0x80270000, LENGTH = 2M
  RAM   : ORIGIN = 0x80480000, LENGTH = 4M
}
