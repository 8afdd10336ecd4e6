/* Inference in parts: each task gathers the evidence of its own rows, and one reader joins it. */
#ifndef RS_SURVEY_H
#define RS_SURVEY_H

#include "engine/reader.h"

/* Reads the reader, and gives an rs_evidence for each field. */
bool rs_survey(recsep_reader *reader, rs_buffer *survey, recsep_error *error);

/* Gives a type to each field that lacks one. */
bool rs_use_surveys(recsep_reader *reader, rs_bytes surveys, recsep_error *error);

#endif
