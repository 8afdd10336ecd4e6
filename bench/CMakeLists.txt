add_recsep_program(recsep-bench programs.c)

file(GLOB command_sources CONFIGURE_DEPENDS ../cli/*.c)
add_recsep_program(recsep-serial serial_share.c ${command_sources})
target_include_directories(recsep-serial PRIVATE ../src)
foreach(name rs_stage_fetch rs_stage_accept rs_stage_stitch rs_members_next rs_scheduler_start
        rs_guess_slice pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock)
  target_link_options(recsep-serial PRIVATE LINKER:--wrap=${name})
endforeach()
