/* The `nes` builtins that act at build time, and the rules on where `nes.run` and its like may stand. All the others
 * are ordinary routines of the runtime. */
#include <math.h>
#include <string.h>

#include "front/checker.h"

static bool is_in_main(const Checker *c) { return c->at.notes && c->at.notes->routine == c->program->main; }
static bool is_unconditional(const Checker *c) { return !c->at.branch_depth && !c->at.loop_depth; }

static Scope *find_asset(const Checker *c, const Name *name) {
    return table_get(&c->assets_by_name, &name->id, sizeof name->id);
}

/* ---- nes.run ---- */

static void check_run(Checker *c, Span span) {
    const char *fix = "call it once, directly in the main block";
    if (!is_in_main(c))
        reject(c, span, E_RUN_IN_ROUTINE, "'nes.run' cannot be in a routine or a unit", fix);
    else if (c->at.loop_depth)
        reject(c, span, E_RUN_IN_LOOP, "'nes.run' cannot be in a loop", fix);
    else if (c->at.branch_depth)
        reject(c, span, E_CONDITIONAL_RUN, "'nes.run' cannot be in a branch", fix);
    else if (c->run.source)
        reject(c, span, E_SECOND_RUN, say(c, "'nes.run' was already called, on line %d", span_line(c->run)), fix);
    else
        c->run = span;
}

void check_builtin_placement(Checker *c, const Call *call) {
    if (strcmp(call->name->text, "run") == 0)
        check_run(c, call->span);
    bool precedes_run = !c->run.source && (is_in_main(c) || (c->at.notes && c->at.notes->is_unit_block));
    if (precedes_run && !c->early_wait.source && strcmp(call->name->text, "wait_frame") == 0)
        c->early_wait = call->span;
}

void finish_main_block(Checker *c, Span final_end) {
    const Symbol *run = find_symbol(c->builtins, intern_string(&c->names, "run"));
    if (run && !run->routine->is_used && !run->name->is_doubted)
        reject(c, final_end, E_NO_RUN, "the program never calls 'nes.run', so the picture would stay off",
               "put 'nes.run;' in the main block, after the set-up");
    if (c->run.source && c->early_wait.source)
        reject(c, c->early_wait, E_WAIT_BEFORE_RUN, "there are no frames to wait for before 'nes.run'",
               "move this to after 'nes.run'");
    if (c->run.source && c->early_exit.source)
        reject(c, c->early_exit, E_CONDITIONAL_RUN, "this 'exit' would skip 'nes.run'", "move it to after 'nes.run'");
    FOR_EACH (const Scope *, asset, c->assets)
        if (!asset->is_used && !asset->is_imported && !c->diag->error_count) {
            Span span = c->program->assets->metasprites.items[asset_at].span;
            warn(c, span.source ? span : final_end, W_UNUSED_METASPRITE,
                 say(c, "the metasprite asset '%s' is never used", asset->name->text),
                 "create a metasprite from one of its frames, or leave the file out");
        }
}

/* ---- Callbacks and imports ---- */

static Routine *check_callback(Checker *c, const Node *node) {
    const Symbol *symbol = is_name(c, node) ? lookup_node(c, node) : NULL;
    if (!symbol && is_name(c, node))
        reject_unknown(c, node, E_UNKNOWN_CALLBACK, "procedure", 1 << SYMBOL_ROUTINE);
    else if (symbol && symbol->kind == SYMBOL_BROKEN)
        return NULL;
    else if (!symbol || symbol->kind != SYMBOL_ROUTINE || symbol->routine->result || symbol->routine->is_runtime)
        reject(c, node->span, E_UNKNOWN_CALLBACK, say(c, "'%s' is not one of your procedures", quote_node(c, node)),
               "give the name of a procedure, with no parentheses after it");
    else if (symbol->routine->parameters.count)
        reject(c, node->span, E_CALLBACK_PARAMETERS, say(c, "the callback '%s' has parameters", symbol->spelling),
               "register a procedure without parameters that calls it");
    else
        return symbol->routine;
    return NULL;
}

static Expr *check_registration(Checker *c, const Call *call, Routine **callback, Span *name, int second_code) {
    const char *builtin = quote(c->arena, call->span);
    if (!is_in_main(c) || !is_unconditional(c) || c->run.source) {
        reject(c, call->span, E_MISPLACED_REGISTRATION,
               say(c, "'%s' must stand directly in the main block, before 'nes.run'", builtin),
               "register one procedure there, and let it choose what to do with 'if' or 'case'");
    } else if (name->source) {
        reject(c, call->span, second_code, say(c, "'%s' was already called, on line %d", builtin, span_line(*name)),
               "register one procedure that calls both");
    } else {
        *name = node_extent(call->arguments.items[0]);
        *callback = check_callback(c, call->arguments.items[0]);
        if (*callback && c->program->update == c->program->vblank) {
            reject(c, c->vblank_name, E_SAME_CALLBACK, say(c, "'%s' cannot be both callbacks", (*callback)->name),
                   "give each callback a procedure of its own");
            c->program->vblank = NULL;
        }
    }
    return NULL;
}

static Expr *check_on_update(Checker *c, const Call *call) {
    return check_registration(c, call, &c->program->update, &c->update_name, E_SECOND_UPDATE);
}

static Expr *check_on_vblank(Checker *c, const Call *call) {
    return check_registration(c, call, &c->program->vblank, &c->vblank_name, E_SECOND_VBLANK);
}

static void reject_unknown_asset(Checker *c, const Node *node) {
    Suggestion suggestion = {.wrong = node->name->text};
    FOR_EACH (const Scope *, asset, c->assets)
        offer_spelling(&suggestion, asset->name->text);
    const char *fix = c->assets.count ? say(c, "an asset has the name that its file gives it, such as '%s'",
                                            c->assets.items[0]->name->text)
                                      : "load its file with --metasprite, or a line like {$metasprite 'hero.json'}";
    if (!c->has_broken_assets)
        reject(c, node->span, E_IMPORT, say(c, "no metasprite asset is called '%s'", quote_node(c, node)),
               suggestion_or(c->arena, &suggestion, fix));
    node->name->is_doubted = true;
}

static Expr *check_import(Checker *c, const Call *call) {
    const Node *node = call->arguments.items[0];
    Scope *asset = node->kind == NODE_NAME ? find_asset(c, node->name) : NULL;
    if ((!is_in_main(c) && !c->at.notes->is_unit_block) || !is_unconditional(c) || c->run.source)
        reject(c, call->span, E_IMPORT, "an import must stand directly in the main block, before 'nes.run'",
               "move it there, or remove it; an asset's names are visible without it");
    else if (node->kind != NODE_NAME)
        reject(c, node->span, E_IMPORT, "expected the plain name of an asset", "write it like 'hero'");
    else if (!asset)
        reject_unknown_asset(c, node);
    else if (asset->is_imported)
        reject(c, node->span, E_SECOND_IMPORT, say(c, "'%s' is already imported", quote_node(c, node)),
               "remove this import");
    else
        asset->is_imported = true;
    return NULL;
}

/* ---- Create sites ---- */

/* The site's number, or -1 after an error. `frame` is NULL for sprites. */
static int add_site(Checker *c, const Call *call, int count, Node *frame) {
    CreateSite site = {call->span, frame != NULL, count, 0};
    if (frame) {
        Expr *value = coerce(c, check_operand(c, frame, c->types.frame), c->types.frame, E_FRAME);
        if (!is_poison(value) && (value->kind != EXPR_CONSTANT || value->value >= c->program->assets->frames.count))
            value = reject(c, value->span, E_FRAME, "a metasprite's first frame must be a constant frame of an asset",
                           "create it with a frame like 'hero.walk_0', then call nes.metasprite_set_frame");
        if (is_poison(value))
            return -1;
        site.frame = value->value;
        if (c->metasprite_count > UINT8_MAX + 1)
            return -1;
        c->metasprite_count += count;
        if (c->metasprite_count > UINT8_MAX + 1)
            reject(c, call->span, E_FRAME, "the program creates more than 256 metasprites", "reuse some of them");
    }
    PUSH(c->arena, c->program->create_sites, site);
    return c->program->create_sites.count - 1;
}

static Expr *check_create(Checker *c, const Call *call) {
    Node *frame = call->arguments.count ? call->arguments.items[0] : NULL;
    int site = add_site(c, call, 1, frame);
    if (site < 0)
        return poison(c, call->span);
    Expr *expr = new_expr(c, EXPR_CREATE, call->span, frame ? c->types.metasprite : c->types.sprite, NULL, NULL);
    expr->value = site;
    return expr;
}

static Expr *check_create_all(Checker *c, const Call *call) {
    Node *frame = call->arguments.count > 1 ? call->arguments.items[1] : NULL;
    const Type *handle = frame ? c->types.metasprite : c->types.sprite;
    Expr *array = check_target(c, call->arguments.items[0], E_MISMATCH);
    const Type *element = array->type;
    while (element->kind == TYPE_ARRAY)
        element = element->element;
    if (element != handle || array->type == handle)
        array = reject_type(c, array, say(c, "an array of %s", handle->name), E_MISMATCH,
                            say(c, "declare it like 'array[0..7] of %s'", handle->name));
    int site = add_site(c, call, array->type->size, frame);
    note_main_thread_use(c, call->span, call->name->text);
    Stmt *statement = emit(c, STMT_CREATE_ALL, call->span);
    statement->target = array;
    statement->site = site;
    return NULL;
}

/* A frame or an animation that is applied straight to a create call must be of that call's asset. */
void check_builtin_arguments(Checker *c, const Expr *call) {
    if (call->arguments.count != 2)
        return;
    const Expr *handle = call->arguments.items[0], *symbol = call->arguments.items[1];
    const Assets *assets = c->program->assets;
    bool is_frame = symbol->type == c->types.frame && symbol->value < assets->frames.count;
    bool is_animation = symbol->type == c->types.animation && symbol->value < assets->animations.count;
    if (handle->kind != EXPR_CREATE || symbol->kind != EXPR_CONSTANT || !(is_frame || is_animation))
        return;
    int own = assets->frames.items[c->program->create_sites.items[handle->value].frame].asset;
    int other = is_frame ? assets->frames.items[symbol->value].asset : assets->animations.items[symbol->value].asset;
    if (own != other)
        reject(c, symbol->span, is_frame ? E_FOREIGN_FRAME : E_ANIMATION,
               say(c, "this belongs to '%s', but the metasprite is made from '%s'",
                   assets->metasprites.items[other].name, assets->metasprites.items[own].name),
               "use a frame or an animation of the metasprite's own asset");
}

/* ---- Constants ---- */

static double parse_real(Span span) {
    double digits = 0, scale = 1;
    bool is_fraction = false;
    for (int i = 0; i < span.length && scale < 1e18; i++) {
        char character = span.source->text[span.offset + i];
        if (character != '.') {
            digits = digits * 10 + (character - '0');
            scale *= is_fraction ? 10 : 1;
        }
        is_fraction |= character == '.';
    }
    return digits / scale;
}

static bool evaluate_real(Checker *c, Node *node, double *value) {
    double right = 0;
    bool is_arithmetic =
        node->kind == NODE_BINARY &&
        (node->operation == EXPR_ADD || node->operation == EXPR_SUBTRACT || node->operation == EXPR_MULTIPLY);
    if (node->kind == NODE_REAL) {
        *value = parse_real(node->span);
    } else if (node->kind == NODE_PLUS || (node->kind == NODE_UNARY && node->operation == EXPR_NEGATE)) {
        if (!evaluate_real(c, node->left, value))
            return false;
        *value = node->kind == NODE_PLUS ? *value : -*value;
    } else if (is_arithmetic || node->kind == NODE_SLASH) {
        if (!evaluate_real(c, node->left, value) || !evaluate_real(c, node->right, &right))
            return false;
        *value = node->operation == EXPR_ADD        ? *value + right
                 : node->operation == EXPR_SUBTRACT ? *value - right
                 : node->operation == EXPR_MULTIPLY ? *value * right
                 : right != 0                       ? *value / right
                                                    : INFINITY;
    } else {
        int whole;
        if (!check_number(c, node, "the argument of 'nes.fixed'", &whole))
            return false;
        *value = whole;
    }
    return true;
}

static Expr *check_fixed(Checker *c, const Call *call) {
    double value;
    if (!evaluate_real(c, call->arguments.items[0], &value))
        return poison(c, call->span);
    value = round(value * 256);
    if (value >= INT16_MIN && value <= UINT16_MAX)
        return new_constant(c, call->span, c->loose.exact, (int)value);
    return reject(c, call->arguments.items[0]->span, E_RANGE, "this does not fit in 8.8 fixed point",
                  "keep a speed from -128 to 127.99");
}

/* A path keeps its UTF-8, so a literal is read from its text and not as tile codes. */
static bool check_asset_argument(Checker *c, Node *node, AssetArgument *argument) {
    *argument = (AssetArgument){ARGUMENT_TEXT, .span = node_extent(node)};
    if (node->kind == NODE_STRING) {
        argument->text = unquote(c->arena, node->span);
        return true;
    }
    Expr *value = require_constant(c, check_operand(c, node, NULL), "this argument");
    Bytes text;
    if (constant_text(c, value, &text)) {
        argument->text = text.count ? arena_string(c->arena, (const char *)text.items, text.count) : "";
    } else if (value->type == c->loose.set) {
        argument->kind = ARGUMENT_SET;
        argument->set = value->ranges;
    } else {
        value = value->type->kind == TYPE_ENUM ? value : require_integer(c, value);
        argument->kind = ARGUMENT_NUMBER;
        argument->number = value->value;
    }
    return !is_poison(value);
}

static Expr *check_asset_constant(Checker *c, const Call *call) {
    AssetCall request = {c->arena, c->diag, c->program->assets, &c->types, call->name->text, .span = call->span};
    bool is_good = c->diag->error_count <= MAX_ERRORS;
    FOR_EACH (Node *, node, call->arguments) {
        AssetArgument argument;
        is_good &= check_asset_argument(c, node, &argument);
        PUSH(c->arena, request.arguments, argument);
    }
    AssetConstant constant = is_good ? read_asset_constant(&request) : (AssetConstant){0};
    if (!constant.type)
        return poison(c, call->span);
    if (!is_aggregate(constant.type))
        return new_constant(c, call->span, constant.type, read_scalar(constant.data, constant.type));
    Variable *table = new_variable(c, call->name->text, call->span, constant.type, STORAGE_CONSTANT);
    table->initial = constant.data;
    return variable_place(c, call->span, table);
}

/* ---- The scopes ---- */

static void declare_asset_symbol(Checker *c, int asset, const char *name, const Type *type, int value) {
    Symbol *symbol = add_symbol(c, c->assets.items[asset], intern_string(&c->names, name), SYMBOL_CONSTANT);
    symbol->value = new_constant(c, (Span){0}, type, value);
}

static void declare_assets(Checker *c) {
    const Assets *assets = c->program->assets;
    FOR_EACH (MetaspriteAsset, asset, assets->metasprites) {
        Scope *scope = new_scope(c, NULL);
        Name *name = intern_string(&c->names, asset.name);
        scope->name = name;
        table_put(c->arena, &c->assets_by_name, &name->id, sizeof name->id, scope);
        PUSH(c->arena, c->assets, scope);
    }
    /* Frames come last, to win a name that an animation has too. */
    FOR_EACH (Animation, animation, assets->animations)
        declare_asset_symbol(c, animation.asset, animation.name, c->types.animation, animation_at);
    FOR_EACH (Frame, frame, assets->frames)
        declare_asset_symbol(c, frame.asset, frame.name, c->types.frame, frame_at);
}

static const Type *runtime_type(Checker *c, const char *name) {
    const Symbol *symbol = find_symbol(c->runtime_types, intern_string(&c->names, name));
    return symbol ? symbol->type : NULL;
}

void declare_builtins(Checker *c) {
    static const Standard builtins[] = {
        {"on_update", check_on_update, false, 1, 1, E_SYNTAX},
        {"on_vblank", check_on_vblank, false, 1, 1, E_SYNTAX},
        {"import_metasprite", check_import, false, 1, 1, E_IMPORT},
        {"sprite_create", check_create, true, 0, 0, E_SPRITE_CREATE},
        {"metasprite_create", check_create, true, 1, 1, E_FRAME},
        {"sprite_create_all", check_create_all, false, 1, 1, 0},
        {"metasprite_create_all", check_create_all, false, 2, 2, 0},
        {"fixed", check_fixed, true, 1, 1, 0},
    };
    static const Standard asset_constant = {"", check_asset_constant, true, 0, MAX_OPERATORS, 0};
    declare_standards(c, c->builtins, builtins, COUNT_OF(builtins));
    for (const char *const *name = asset_constant_names; *name; name++)
        add_symbol(c, c->builtins, intern_string(&c->names, *name), SYMBOL_STANDARD)->standard = &asset_constant;
    FOR_EACH (Symbol *, symbol, c->runtime->symbols)
        if (find_attribute(&symbol->declaration->attributes, "public"))
            share_symbol(c, symbol->kind == SYMBOL_TYPE ? c->runtime_types : c->builtins, symbol);
    c->types.metatile = runtime_type(c, "nes_metatile");
    c->types.object = runtime_type(c, "nes_object");
    declare_assets(c);
}
