# Fills TO with the folder OTHER, if given, and a folder for CPU. That holds LIBRARY, and any library
# that it needs but for the C and C++ runtimes that any JVM has.
file(GET_RUNTIME_DEPENDENCIES MODULES ${LIBRARY} RESOLVED_DEPENDENCIES_VAR needed
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|pthread|gcc_s|stdc\\+\\+)\\.so")
file(REMOVE_RECURSE ${TO})
foreach(file ${needed} ${LIBRARY})
  get_filename_component(name ${file} NAME)
  configure_file(${file} ${TO}/linux-${CPU}/${name} COPYONLY)
  file(APPEND ${TO}/linux-${CPU}/files.txt "${name}\n")
endforeach()
if(OTHER)
  file(COPY ${OTHER} DESTINATION ${TO})
endif()
