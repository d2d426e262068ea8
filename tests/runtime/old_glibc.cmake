# Checks that PROGRAM asks for nothing that Debian 11 and Ubuntu 20.04 lack: they have glibc 2.31 and the
# libraries of GCC 10. Run with -DREADELF=... -DPROGRAM=... -P.
cmake_minimum_required(VERSION 3.25)

set(newest_GLIBC 2.31)
set(newest_GLIBCXX 3.4.28)
set(newest_CXXABI 1.3.12)
set(newest_GCC 7.0.0)

execute_process(COMMAND ${READELF} --wide --dynamic --dyn-syms ${PROGRAM} OUTPUT_VARIABLE table
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[A-Za-z0-9_]+@[A-Z]+_[0-9.]+" symbols "${table}")
if(NOT symbols MATCHES "pthread_create@")
  message(FATAL_ERROR "${PROGRAM} does not look like a monitor that is linked dynamically")
endif()
foreach(symbol IN LISTS symbols)
  string(REGEX MATCH "@([A-Z]+)_(.*)" version ${symbol})
  if(CMAKE_MATCH_2 VERSION_GREATER "${newest_${CMAKE_MATCH_1}}")
    list(APPEND faults "it needs ${symbol}, so add that to platform/linux/old_glibc.cpp")
  endif()
endforeach()
# In glibc 2.31 the threads and dlopen are not in libc.
foreach(library IN ITEMS libpthread.so.0 libdl.so.2)
  if(NOT table MATCHES "NEEDED[^\n]*${library}")
    list(APPEND faults "it does not load ${library}")
  endif()
endforeach()
if(faults)
  list(JOIN faults "\n  " faults)
  message(FATAL_ERROR "${PROGRAM} would not start on glibc 2.31:\n  ${faults}")
endif()
