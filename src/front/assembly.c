/* Resolves the labels and names of an `asm` block, and reduces each operand to a sum. */
#include "front/checker.h"

/* A label that starts with `@` belongs to the stretch after the last plain label, as in ca65. */
typedef struct {
    int name, stretch;
} LabelKey;

typedef struct {
    LabelKey key;
    int number;
} Label;

typedef struct {
    Checker *c;
    Stmt *statement;
    AsmCode *code;
    Table labels;
    int stretch;
    IntList unnamed;
    int unnamed_passed;
    int here; /* the label for `*` on the current line, or -1 */
    bool has_failed;
} Assembler;

enum { ANY_STRETCH = -1 };
static const AsmLine no_operand = {.defines_label = -1, .label = -1, .symbol = -1};

static AsmLine fail(Assembler *a, Span span, const char *message, const char *fix) {
    if (!a->has_failed)
        reject(a->c, span, E_ASSEMBLY, message, fix);
    a->has_failed = true;
    return no_operand;
}

static Label *find_label(const Assembler *a, const Name *name, int stretch) {
    LabelKey key = {name->id, name->text[0] == '@' ? stretch : ANY_STRETCH};
    return table_get(&a->labels, &key, sizeof key);
}

static void add_label(Assembler *a, const Name *name, int stretch, int number) {
    Label *label = NEW(a->c->arena, Label);
    *label = (Label){{name->id, stretch}, number};
    table_put(a->c->arena, &a->labels, &label->key, sizeof label->key, label);
}

static void number_labels(Assembler *a, const Node *block) {
    int stretch = 0;
    FOR_EACH (const Node *, node, block->list) {
        if (node->kind != NODE_LABEL)
            continue;
        int number = a->code->label_count++;
        if (!node->name) {
            PUSH(a->c->arena, a->unnamed, number);
            continue;
        }
        if (find_label(a, node->name, stretch))
            reject(a->c, node->span, E_DUPLICATE,
                   say(a->c, "the label '%s' is already defined", quote_node(a->c, node)), "rename one of them");
        if (node->name->text[0] == '@')
            add_label(a, node->name, stretch, number);
        else
            stretch++;
        if (!find_label(a, node->name, ANY_STRETCH))
            add_label(a, node->name, ANY_STRETCH, number);
    }
}

static AsmLine symbol_operand(Assembler *a, AsmName name, int offset) {
    AsmLine operand = no_operand;
    operand.number = offset;
    operand.symbol = 0;
    FOR_EACH (AsmName, known, a->statement->symbols) {
        if (known.variable == name.variable && known.routine == name.routine)
            return operand;
        operand.symbol++;
    }
    PUSH(a->c->arena, a->statement->symbols, name);
    return operand;
}

static AsmLine number_operand(int number) {
    AsmLine operand = no_operand;
    operand.number = number;
    return operand;
}

static AsmLine place_operand(Assembler *a, const Expr *place) {
    Variable *variable = root_variable(place);
    int offset = 0;
    if (!place_offset(place, &offset))
        return fail(a, place->span, "an index here must be a constant", "load it into a register, and write 'Name,x'");
    if (variable->storage == STORAGE_ABSOLUTE)
        return number_operand(variable->address + offset);
    if (variable->storage == STORAGE_REFERENCE)
        return fail(a, place->span, "what a 'var' or 'const' parameter or a 'with' stands for has no fixed address",
                    "copy it to a local variable, and name that");
    variable->is_named_by_asm = true;
    variable->is_assigned |= !variable->is_read_only;
    return symbol_operand(a, (AsmName){.variable = variable}, offset);
}

static AsmLine name_operand(Assembler *a, Node *node) {
    Checker *c = a->c;
    if (node->kind == NODE_NAME) {
        const Label *label = find_label(a, node->name, a->stretch);
        label = label ? label : find_label(a, node->name, ANY_STRETCH);
        AsmLine operand = no_operand;
        operand.label = label ? label->number : -1;
        if (label)
            return operand;
    }
    const Symbol *symbol = is_name(c, node) ? lookup_node(c, node) : NULL;
    if (symbol && symbol->kind == SYMBOL_ROUTINE && !result_named_by(c, symbol)) {
        if (symbol->routine->is_runtime && !in_runtime(node->span))
            return fail(a, node_extent(node), "assembly cannot call a builtin",
                        "call it from a procedure, and name that");
        note_callee(c, symbol->routine, node->span);
        return symbol_operand(a, (AsmName){.routine = symbol->routine}, 0);
    }
    c->at.keeps_places = true;
    Expr *value = character_as_number(c, check_operand(c, node, NULL));
    c->at.keeps_places = false;
    a->has_failed |= is_poison(value);
    if (root_variable(value))
        return place_operand(a, value);
    if (value->kind != EXPR_CONSTANT || value->type->kind == TYPE_STRING || value->type == c->loose.set)
        return fail(a, value->span, "this is neither a number nor an address", "name a variable, constant or routine");
    return number_operand(value->value);
}

static AsmLine near_operand(Assembler *a, const Node *node) {
    AsmLine operand = no_operand;
    int index = a->unnamed_passed + node->value - (node->value > 0);
    if (node->value == 0)
        operand.label = a->here = a->here >= 0 ? a->here : a->code->label_count++;
    else if (index >= 0 && index < a->unnamed.count)
        operand.label = a->unnamed.items[index];
    else
        return fail(a, node->span, "there is no such unnamed label", "put ':' at the start of the line to go to");
    return operand;
}

static bool is_number(AsmLine operand) { return operand.label < 0 && operand.symbol < 0; }

static AsmLine evaluate(Assembler *a, Node *node);

static AsmLine operator_operand(Assembler *a, const Node *node) {
    Checker *c = a->c;
    AsmLine left = evaluate(a, node->left), right = node->right ? evaluate(a, node->right) : no_operand;
    bool is_sum = node->operation == EXPR_ADD && (is_number(left) || is_number(right));
    bool is_difference = node->operation == EXPR_SUBTRACT && is_number(right);
    AsmLine result = is_number(left) ? right : left;
    if (!is_number(result) && (!(is_sum || is_difference) || result.part == PART_HIGH))
        return fail(a, node->span, "an address can only have a number added or taken away",
                    "write it like 'Name + 1', or '>(Name + 1)'");
    if (a->has_failed)
        return no_operand;
    Expr *first = new_constant(c, node->left->span, c->loose.exact, left.number);
    Expr *value = node->right ? integer_binary(c, node->operation, node->span, first,
                                               new_constant(c, node->right->span, c->loose.exact, right.number))
                              : integer_unary(c, node->operation, node->span, first);
    a->has_failed |= is_poison(value);
    result.number = value->value;
    return result;
}

static AsmLine part_operand(Assembler *a, const Node *node) {
    AsmLine operand = evaluate(a, node->left);
    if (is_number(operand))
        return number_operand((int)((unsigned)operand.number >> (node->value == PART_HIGH ? 8 : 0) & UINT8_MAX));
    if (operand.part != PART_WHOLE)
        return fail(a, node->span, "this is already one byte of an address", "remove one of the two signs");
    operand.part = (AsmPart)node->value;
    return operand;
}

static AsmLine evaluate(Assembler *a, Node *node) {
    switch (node->kind) {
    case NODE_NEAR_LABEL: return near_operand(a, node);
    case NODE_PART: return part_operand(a, node);
    case NODE_UNARY:
    case NODE_BINARY: return operator_operand(a, node);
    default: return name_operand(a, node);
    }
}

static void add_line(Assembler *a, const Node *node, const char *mnemonic, AsmSyntax syntax, AsmLine line) {
    line.span = node_extent(node);
    line.mnemonic = mnemonic;
    line.syntax = syntax;
    line.defines_label = a->here;
    a->here = -1;
    PUSH(a->c->arena, a->code->lines, line);
}

/* A negative number or a complement is written as its low bits. */
static AsmLine fit(Assembler *a, const Node *node, AsmLine operand, int size) {
    int limit = 1 << 8 * size;
    if (is_number(operand) ? operand.number < -limit || operand.number >= limit : abs(operand.number) > UINT16_MAX)
        return fail(a, node_extent(node),
                    say(a->c, "%d does not fit in %s", operand.number, size == 1 ? "a byte" : "16 bits"),
                    "take its low byte with '<', or its high byte with '>'");
    if (is_number(operand))
        operand.number &= limit - 1;
    return operand;
}

static void add_data(Assembler *a, const Node *node) {
    Bytes text;
    if (node->left->kind == NODE_STRING && node->value == 1) {
        if (constant_text(a->c, check_string(a->c, node->left), &text))
            FOR_EACH (uint8_t, code, text)
                add_line(a, node, ".byte", SYNTAX_IMMEDIATE, number_operand(code));
        return;
    }
    AsmLine low = fit(a, node->left, evaluate(a, node->left), node->value), high = low;
    if (node->value == 2 && is_number(low)) {
        low.number &= UINT8_MAX;
        high.number >>= 8;
    } else if (node->value == 2) {
        high = low.part == PART_WHOLE ? high : no_operand;
        high.part = low.part == PART_WHOLE ? PART_HIGH : PART_WHOLE;
        low.part = low.part == PART_WHOLE ? PART_LOW : low.part;
    }
    add_line(a, node, ".byte", SYNTAX_IMMEDIATE, low);
    if (node->value == 2)
        add_line(a, node, ".byte", SYNTAX_IMMEDIATE, high);
}

void check_assembly(Checker *c, const Node *node) {
    Assembler a = {c, emit(c, STMT_ASM, node->span), NEW(c->arena, AsmCode), .here = -1};
    a.statement->assembly = a.code;
    number_labels(&a, node);
    int next_label = 0;
    FOR_EACH (const Node *, line, node->list) {
        a.has_failed = false;
        if (line->kind == NODE_LABEL) {
            a.here = next_label++;
            a.unnamed_passed += !line->name;
            a.stretch += line->name && line->name->text[0] != '@';
            add_line(&a, line, NULL, SYNTAX_NONE, no_operand);
        } else if (line->kind == NODE_DATA) {
            add_data(&a, line);
        } else {
            int size = line->value == SYNTAX_IMMEDIATE ? 1 : 2;
            AsmLine operand = line->left ? fit(&a, line->left, evaluate(&a, line->left), size) : no_operand;
            add_line(&a, line, line->name->text, (AsmSyntax)line->value, operand);
        }
    }
}
