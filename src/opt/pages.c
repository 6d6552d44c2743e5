/* When the high byte of a word mostly serves to index one large array, keeps that array's page in its place, so that
 * an access needs no addition. The few other users subtract the array's address again. Needs frequencies. */
#include "opt/edit.h"
#include "opt/passes.h"

enum { MAX_WEB = 64 };

/* The phis and carry additions that make up one high byte's life. */
typedef struct {
    Object *object;
    Value *members[MAX_WEB], *pages[MAX_WEB];
    int count;
    float entry_frequency; /* of making a page from a value outside the web */
} Web;

static int member_index(const Web *web, const Value *value) {
    for (int i = 0; i < web->count; i++)
        if (web->members[i] == value)
            return i;
    return -1;
}

static int linked_args(const Value *value) {
    return value->op == OP_PHI ? value->arg_count : value->op == OP_ADD && !ir_is_const(value->args[2]);
}

static void gather(Web *web, Value *value, float frequency) {
    if (member_index(web, value) >= 0)
        return;
    if (!linked_args(value) || web->count == MAX_WEB) {
        web->entry_frequency += ir_is_const(value) ? 0 : frequency;
        return;
    }
    web->members[web->count++] = value;
    for (int i = 0; i < linked_args(value); i++)
        gather(web, value->args[i], (value->op == OP_PHI ? value->block->preds.items[i] : value->block)->frequency);
}

static bool repays(const Web *web, const Function *function, Arena *scratch) {
    bool *is_member = NEW_ARRAY(scratch, bool, function->value_count);
    for (int i = 0; i < web->count; i++)
        is_member[web->members[i]->id] = true;
    float gain = -web->entry_frequency;
    FOR_EACH (Block *, block, function->blocks)
        for (const Value *value = block->first; value; value = value->next)
            for (int i = is_member[value->id] ? linked_args(value) : 0; i < value->arg_count; i++) {
                bool is_page = value->op == OP_PAGE && value->object == web->object && value->number == 1;
                if (is_member[value->args[i]->id])
                    gain += is_page ? block->frequency : -block->frequency;
            }
    return gain > 0;
}

static Value *build_page(Value *before, Object *object, int sign, Value *high) {
    Builder builder = builder_before(before);
    Value *page = build_value(&builder, OP_PAGE, 1);
    page->object = object;
    page->number = sign;
    page->args[0] = high;
    return page;
}

static void rebase(Web *web) {
    for (int i = 0; i < web->count; i++) {
        Value *member = web->members[i];
        Builder builder = builder_before(member);
        web->pages[i] = build_value(&builder, member->op, member->arg_count);
    }
    for (int i = 0; i < web->count; i++) {
        Value *member = web->members[i], *page = web->pages[i];
        for (int arg = 0; arg < member->arg_count; arg++) {
            int index = member_index(web, member->args[arg]);
            Value *place = member->op == OP_PHI ? member->block->preds.items[arg]->last : page;
            page->args[arg] = arg >= linked_args(member) ? member->args[arg]
                              : index >= 0               ? web->pages[index]
                                                         : build_page(place, web->object, 1, member->args[arg]);
        }
    }
    for (int i = 0; i < web->count; i++) {
        Value *member = web->members[i], *place = member->op == OP_PHI ? first_non_phi(member->block) : member;
        ir_replace(member, build_page(place, web->object, -1, web->pages[i]));
    }
}

bool keep_pages(Optimizer *opt, Function *function) {
    enum { MAX_TRIES = 16 };
    bool *was_tried = NEW_ARRAY(&opt->scratch, bool, function->value_count), changed = false;
    int first_new = function->value_count, tries = 0;
    FOR_EACH (Block *, block, function->blocks)
        for (Value *value = block->first; value && block->loop && tries < MAX_TRIES; value = value->next) {
            if (value->op != OP_PAGE || value->number != 1 || value->args[0]->id >= first_new ||
                was_tried[value->args[0]->id])
                continue;
            Web web = {.object = value->object};
            gather(&web, value->args[0], block->frequency);
            bool is_fresh = web.count > 1;
            for (int i = 0; i < web.count; i++) {
                is_fresh = is_fresh && web.members[i]->id < first_new;
                if (is_fresh)
                    was_tried[web.members[i]->id] = true;
            }
            tries += is_fresh;
            if (is_fresh && repays(&web, function, &opt->scratch)) {
                rebase(&web);
                ir_resolve_all(function);
                changed = true;
            }
        }
    return changed;
}
