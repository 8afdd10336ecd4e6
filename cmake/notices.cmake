# The licences of the libraries that the command, the wheel and the jar carry, as the system has them.
set(recsep_notices)
foreach(package libisal-dev zlib1g-dev libbz2-dev libzstd-dev liblzma-dev liblz4-dev libsnappy-dev
        libpcre2-dev libfast-float-dev libdragonbox-dev libxxhash-dev libarchive-dev libstdc++6)
  if(EXISTS /usr/share/doc/${package}/copyright)
    string(REGEX REPLACE "(1g-dev|-dev|6)$" ".txt" name ${package})
    configure_file(/usr/share/doc/${package}/copyright ${PROJECT_BINARY_DIR}/licenses/${name}
                   COPYONLY)
    list(APPEND recsep_notices ${PROJECT_BINARY_DIR}/licenses/${name})
  endif()
endforeach()
