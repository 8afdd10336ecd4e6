file(GLOB sources CONFIGURE_DEPENDS *.c)
add_recsep_program(recsep ${sources})
