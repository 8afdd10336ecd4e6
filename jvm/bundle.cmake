# Copies LIBRARY to TO with the libraries it needs, but for the C and C++ runtimes that any JVM has.
file(GET_RUNTIME_DEPENDENCIES MODULES ${LIBRARY} RESOLVED_DEPENDENCIES_VAR needed
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|pthread|gcc_s|stdc\\+\\+)\\.so")
file(REMOVE_RECURSE ${TO})
foreach(file ${needed} ${LIBRARY})
  get_filename_component(name ${file} NAME)
  configure_file(${file} ${TO}/${name} COPYONLY)
  file(APPEND ${TO}/files.txt "${name}\n")
endforeach()
