/* What the values of a column say of its type. Evidence only ever grows, and that of two stretches
 * is joined with |, so the type does not depend on how the rows were shared out. */
#ifndef RS_EVIDENCE_H
#define RS_EVIDENCE_H

#include "base/settings.h"
#include "table/values.h"

/* A bit for each type that some value has ruled out, and a few for what has been seen. */
typedef uint32_t rs_evidence;

/* Before any value. */
rs_evidence rs_evidence_initial(const rs_settings *settings);

/* Takes stripped text that is not null. */
rs_evidence rs_evidence_add(rs_evidence evidence, rs_bytes text);

/* Whether nothing can change the type any more, which is then string. */
bool rs_evidence_is_final(rs_evidence evidence);

bool rs_evidence_allows_double(rs_evidence evidence);

/* Whether a value that fits `type` adds nothing, unless it is an integer that a double would round.
 */
bool rs_evidence_expects(rs_evidence evidence, const rs_type *type);

typedef enum rs_ambiguity {
    RS_UNAMBIGUOUS,
    RS_DAY_OR_MONTH_FIRST,
    RS_FRACTION_OR_THOUSANDS
} rs_ambiguity;

/* `ambiguity` may be NULL. */
rs_type rs_evidence_type(rs_evidence evidence, rs_ambiguity *ambiguity);

static inline bool rs_inferred_types_are_equal(const rs_type *a, const rs_type *b) {
    return a->kind == b->kind && a->mark == b->mark && a->order == b->order;
}

#endif
