add_recsep_program(recsep-bench programs.c)
