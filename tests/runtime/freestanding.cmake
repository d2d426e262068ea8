# Checks that the static library LIBRARY needs nothing from outside but a short list of functions, and
# has no static constructor and no mutable global. Run with -DNM=... -DLIBRARY=... -P.
cmake_minimum_required(VERSION 3.25)

# Memory and exact maths from the C library, the compiler's own helpers, and the CPU's features.
set(allowed "^(mem(cpy|move|set|cmp|chr)|strlen|strncmp|(sqrt|floor|ceil|rint|round|fmod)f|getauxval")
string(APPEND allowed "|__aeabi_([fdilu][a-z0-9]+|mem[a-z0-9]+|unwind_cpp_pr[01])|__gnu_thumb1_case_[a-z]+")
string(APPEND allowed "|__[a-z]+[sd][if][23]|__(fix|float)[a-z]*[sd][if]|__stack_chk_(fail|guard)|_GLOBAL_OFFSET_TABLE_)$")

execute_process(COMMAND ${NM} --format=sysv ${LIBRARY} OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE " " "" table "${table}")
string(REGEX MATCHALL "[^\n|]+\\|[^\n]+" rows "${table}")
foreach(row IN LISTS rows)
  string(REGEX MATCH "^[^|]+" name "${row}")
  if(row MATCHES "\\|\\*UND\\*$")
    list(APPEND needed ${name})
  elseif(name MATCHES "^_GLOBAL__sub_I")
    list(APPEND faults "static constructor ${name}")
  elseif(name STREQUAL "_ZZN5ingot3x863hasEjE5known")
    list(APPEND defined ${name})  # CPUID's answer, which libgcc would otherwise keep in __cpu_model.
  elseif(row MATCHES "\\|OBJECT\\|.*\\|\\.(bss|data)" AND NOT row MATCHES "\\|\\.data\\.rel\\.ro")
    list(APPEND faults "mutable global ${name}")
  else()
    list(APPEND defined ${name})
  endif()
endforeach()
if(NOT defined MATCHES "ingot6Runner3run")
  message(FATAL_ERROR "${LIBRARY} does not look like the runtime")
endif()

list(REMOVE_DUPLICATES needed)
list(REMOVE_ITEM needed ${defined})
list(FILTER needed EXCLUDE REGEX "${allowed}")
list(TRANSFORM needed PREPEND "reference to ")
list(APPEND faults ${needed})
if(faults)
  list(JOIN faults "\n  " faults)
  message(FATAL_ERROR "${LIBRARY} is not freestanding:\n  ${faults}")
endif()
