# signed-monitor, a monitor whose key is the signed-monitor.pem beside it. Each build makes a key of its own.
if(NOT TARGET ingot::sodium)
  add_test(NAME signing_is_tested COMMAND sh -c "echo 'SIGNING WAS NOT TESTED: run ./dev sodium' && false")
elseif(INGOT_HOST_TOOLS OR (INGOT_BOARD AND INGOT_COMMAND))
  set(stem ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/signed-monitor)
  set(command ${INGOT_COMMAND})
  if(INGOT_HOST_TOOLS)
    set(command ingot)
  endif()
  add_custom_command(OUTPUT ${stem}.pem ${stem}.pub.pem
    COMMAND ${CMAKE_COMMAND} -E rm -f ${stem}.pem ${stem}.pub.pem
    COMMAND ${command} keygen -o ${stem}.pem VERBATIM)
  ingot_add_monitor(signed-monitor KEY ${stem}.pub.pem KEEPS "^elementwise_add_f32$")
endif()
